package selinux

import (
	"os/exec"
	"strings"
	"testing"

	"terraform-provider-cargoship/internal/bundle"
	"terraform-provider-cargoship/internal/host"
	"terraform-provider-cargoship/internal/prepare"
	"terraform-provider-cargoship/internal/survey"
)

func TestOnlyAToolThatIsNeededIsInsistedOn(t *testing.T) {
	if !Task().Plan(prepare.Target{}).Unknown {
		t.Error("without a package the need must be unknown")
	}
	var target prepare.Target
	target.Package = &bundle.Package{}
	target.Package.Definition.Spec.Config.OS.SELinux.Modules = []bundle.SELinuxModule{{Name: "a", CIL: "x"}}
	unseen := Task().Plan(target)
	for report, want := range map[string]string{
		"": "", "lacks semanage\n": "", "lacks semodule\n": "policycoreutils there", "lacks semanage\nuses semanage\n": "policycoreutils-python-utils",
	} {
		target.Facts = &survey.Host{Reports: map[string]survey.Report{"selinux": {Text: report}}}
		need := Task().Plan(target)
		if got := need.Problems.Error(); (need.Problems.Err() == nil) != (want == "") || !strings.Contains(got, want) {
			t.Errorf("%q: refused with %q, want %q", report, got, want)
		}
		if need.Digest == "" || need.Digest != unseen.Digest || need.Note != unseen.Note {
			t.Errorf("%q: the need is %v, and without facts %v", report, need, unseen)
		}
	}
}

func TestSettingsChangeFromTheLedgerAndTheStore(t *testing.T) {
	on := map[string]bundle.Flag{"a": true}
	contexts := []bundle.SELinuxContext{{Path: "/a", Type: "a_t"}, {Path: "/b", Type: "b_t", FileType: "dir"}}
	for name, c := range map[string]struct {
		store    string
		want     bundle.SELinux
		commands string
		live     bool
	}{
		"all is in place": {"boolean a=1\ncontext /a u:r:a_t\ncontext /b -d u:r:b_t", bundle.SELinux{Booleans: on, FileContexts: contexts}, "", true},
		"a former name":   {"alias a b", bundle.SELinux{Booleans: on}, "boolean -m -1 b\n", false},
		"the last match wins, so order counts": {
			"context /b -d u:r:b_t\ncontext /a u:r:a_t", bundle.SELinux{FileContexts: contexts}, "fcontext -d -f d /b\nfcontext -a -f d -t b_t /b\n", false,
		},
		"no local setting again, and the running value": {
			"boolean a=0\nboolean z=1\nlive a:0 0\n" + `ledger {"booleans": {"a": {"live": true}}}`, bundle.SELinux{}, "boolean -D\nboolean -m -1 z\n", true,
		},
		"the site's context returns whole": {
			"context /a u:r:a_t:s0\n" + `ledger {"contexts": [{"pattern": "/a", "files": "a", ` +
				`"before": {"pattern": "/a", "files": "a", "type": "z_t", "user": "z_u", "range": "s0:c1"}}]}`,
			bundle.SELinux{}, "fcontext -m -f a -t z_t -s z_u -r s0:c1 /a\n", false,
		},
	} {
		s, err := parseStore(c.store)
		if err != nil {
			t.Fatal(err)
		}
		s.ledger.hold(s, c.want)
		to, live := s.ledger.wanted(s, c.want)
		if got, _ := commands(s.settings, to, nil); got != c.commands || live["a"] != c.live {
			t.Errorf("%s: %q with a running as %t, want %q and %t", name, got, live["a"], c.commands, c.live)
		}
	}
}

func TestAnEarlierValueIsTakenOnce(t *testing.T) {
	for _, earlier := range []string{`ledger {"booleans": {"a": {"before": false}}}`, `cli {"booleans": {"a": false}}`, `cli {"booleans": {"a": "off"}}`} {
		s, err := parseStore("boolean a=1\n" + earlier)
		if err != nil {
			t.Fatal(err)
		}
		s.ledger.hold(s, bundle.SELinux{Booleans: map[string]bundle.Flag{"a": true}})
		if before := s.ledger.Booleans["a"].Before; before == nil || *before {
			t.Errorf("%s: the earlier value is lost", earlier)
		}
	}
}

func TestRelabellingSearchesNoWiderThanItMust(t *testing.T) {
	for pattern, want := range map[string]string{
		`/var/lib/app(/.*)?`: "/var/lib/app", `/opt/a\.b/.*`: "/opt/a.b", `/opt/apps?`: "/opt/app", `/opt/a|/srv/b`: "/", `/opt/(?!a)`: "/",
	} {
		if got := stem(pattern); got != want {
			t.Errorf("%s: got %s, want %s", pattern, got, want)
		}
	}
}

func TestShellActsOnTheKernelOnlyWhereSELinuxIsEnabled(t *testing.T) {
	const sandbox = `
selinux_etc=$PWD/etc selinux_fs=$PWD/fs selinux_home=$PWD home=$PWD recorded='"task": "selinux"'
mkdir -p bin etc/p/policy fs/booleans store/p/active prepared/selinux/p
printf 'SELINUXTYPE="p"' >etc/config; echo "store-root = $PWD/store" >etc/semanage.conf
for tool in semodule semanage restorecon; do printf '#!/bin/sh\necho %s "$@"\n' $tool >bin/$tool; chmod +x bin/$tool; done
PATH=$PWD/bin:$PATH
job() { "$@"; }
private_dir() { mkdir -p "$1"; }
write_private() { cat >"$1"; }
change() { touch a1 a2; (change_modules -r m); change_settings; relabel a 'a[1]'; }
`
	for name, c := range map[string]struct{ script, want string }{
		"disabled": {`change`, "semodule -n -r m\nsemanage import -N\n"},
		"enabled":  {`touch fs/enforce; change`, "semodule -r m\nsemanage import\nrestorecon -i -- a1\n"},
		"absent":   {`rm etc/config; PATH=; report_selinux; read_store`, ""},
		"gained":   {`report_selinux`, "drifted its SELinux policy\n"},
		"a running value": {
			`echo a=1 >store/p/active/booleans.local; echo boolean a 1 >prepared/selinux/p/expected; printf '0 0' >fs/booleans/a; report_selinux`,
			"uses semanage\ndrifted SELinux boolean a\n",
		},
	} {
		cmd := exec.Command("sh", "-c", survey.Library+host.TaskLibrary+probe+actions+sandbox+c.script)
		cmd.Dir = t.TempDir()
		if out, err := cmd.CombinedOutput(); err != nil || string(out) != c.want {
			t.Errorf("%s: %q, %v; want %q", name, out, err, c.want)
		}
	}
}

func TestOnlyContextsThatChangeAreRelabelled(t *testing.T) {
	entry := func(pattern, label string) fileContext {
		return fileContext{contextKey: contextKey{pattern, "a"}, Type: label}
	}
	from := settings{contexts: []fileContext{entry("/same", "a_t"), entry("/dropped", "a_t"), entry("/changed", "a_t")}}
	to := settings{contexts: []fileContext{entry("/same", "a_t"), entry("/changed", "b_t"), entry("/added", "a_t")}}
	if _, patterns := commands(from, to, nil); strings.Join(patterns, " ") != "/dropped /changed /added" {
		t.Errorf("got %q", patterns)
	}
}
