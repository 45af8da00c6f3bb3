package fapolicyd

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"terraform-provider-cargoship/internal/bundle"
	"terraform-provider-cargoship/internal/host"
	"terraform-provider-cargoship/internal/prepare"
	"terraform-provider-cargoship/internal/survey"
)

func TestAHostWithoutFapolicydHearsOfItOnlyFromAPackageWithRules(t *testing.T) {
	const rule = "allow perm=any all : all"
	for _, c := range []struct {
		rules, report      string
		unknown            bool
		refusals, warnings int
	}{
		{unknown: true},
		{report: "installed\n"},
		{report: "unusable\n", unknown: true, warnings: 1},
		{rules: rule},
		{rules: rule, report: "unusable\n", refusals: 1},
	} {
		var target prepare.Target
		target.Package = &bundle.Package{}
		target.Package.Definition.Spec.Config.OS.Fapolicyd = c.rules
		unseen := Task().Plan(target)
		target.Facts = &survey.Host{Reports: map[string]survey.Report{"fapolicyd": {Text: c.report}}}
		need := Task().Plan(target)
		warnings := len(need.Problems.Warnings())
		if need.Unknown != c.unknown || need.Observed != (c.rules == "") || len(need.Problems)-warnings != c.refusals || warnings != c.warnings ||
			need.Digest != unseen.Digest || need.Note != unseen.Note {
			t.Errorf("%+v: got %+v", c, need)
		}
	}
}

func TestAllowRulesNameOnlyWhatARuleCan(t *testing.T) {
	rules, unnamed := allowRules([]string{"/bin/a", "/bin/a b", "/bin/a,/bin/sh"}, []string{"/data", "/data/k3s"})
	if rules != "allow perm=any all : dir=/data/\nallow perm=any all : path=/bin/a\n" || !slices.Equal(unnamed, []string{"/bin/a b", "/bin/a,/bin/sh"}) {
		t.Errorf("got %q, without %q", rules, unnamed)
	}
}

func TestRulesStayOnlyIfFapolicydTakesThem(t *testing.T) {
	// The stand-in checker refuses "wrong", and the stand-in service stops on "fatal".
	const sandbox = `
home=$PWD fapolicyd_etc=$PWD/etc fapolicyd_state=$PWD/prepared/fapolicyd recorded='"task": "fapolicyd"'
mkdir -p bin etc/rules.d; echo site | tee etc/compiled.rules >etc/rules.d/90.rules
printf '#!/bin/sh\ncase $1 in --help) echo --check-rules ;; *) ! grep -q wrong "$2" ;; esac\n' >bin/fapolicyd-cli; chmod +x bin/*
PATH=$PWD/bin:$PATH
fapolicyd() { :; }; journalctl() { :; }; restorecon() { :; }; sleep() { :; }; sync() { :; }; make_dir() { :; }
fagenrules() { awk 1 etc/rules.d/*.rules >etc/compiled.rules; }
systemctl() { case $1 in -q) [ -e running ] && ! grep -q fatal etc/compiled.rules ;; restart) echo restart ;; esac; }
job() { ("$@") || echo failed; }
fail() { exit 1; }
private_dir() { mkdir -p "$1"; }
write_private() { cat >"$1"; }
show() { ls etc/rules.d | cut -c1-2; cat etc/compiled.rules; }
`
	for name, c := range map[string]struct{ script, want string }{
		"stopped stays stopped":  {`apply_fapolicyd a b; show; report_fapolicyd`, "31 32 90 a b site installed"},
		"restarted for a change": {`touch running; apply_fapolicyd a b; apply_fapolicyd a b`, "restart"},
		"the checker refuses":    {`apply_fapolicyd a b; touch running; apply_fapolicyd wrong c; show`, "failed 31 32 90 a b site"},
		"the daemon refuses":     {`touch running; apply_fapolicyd fatal b; show`, "restart restart failed 90 site"},
		"a replaced file returns": {`echo old >etc/rules.d/31-cargoship.rules; apply_fapolicyd a b; apply_fapolicyd c b; undo_fapolicyd; show`,
			"31 90 old site"},
		"rules were not compiled":  {`apply_fapolicyd x y; echo site >etc/compiled.rules; report_fapolicyd | cut -d/ -f1`, "installed drifted"},
		"ours are never all rules": {`rm etc/rules.d/90.rules; apply_fapolicyd a b; show; report_fapolicyd`, "site unusable"},
	} {
		cmd := exec.Command("sh", "-c", survey.Library+host.TaskLibrary+probe+actions+sandbox+c.script)
		cmd.Dir = t.TempDir()
		if out, err := cmd.CombinedOutput(); err != nil || strings.Join(strings.Fields(string(out)), " ") != c.want {
			t.Errorf("%s: %q, %v; want %q", name, out, err, c.want)
		}
	}
}
