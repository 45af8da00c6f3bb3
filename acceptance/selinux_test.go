//go:build lab

package acceptance

import (
	"fmt"
	"strings"
	"testing"

	"terraform-provider-cargoship/lab"
)

// sitePolicy is what the host's owner and the cargoship CLI did before us.
const sitePolicy = `cd "$(mktemp -d)"
echo '(type site_t)' >shared.cil && semodule -n -i shared.cil -d shared && rm -r "$PWD" && cd /
semanage import -N <<-END
	boolean -m -1 site_set
	boolean -m -1 untouched
	boolean -m -1 cli_set
	fcontext -a -t etc_t -s site_u -r s0:c0 /srv/site(/.*)?
END
mkdir -p /var/lib/cargoship/selinux
printf '{\n\t"booleans": {"cli_set": false}\n}' >/var/lib/cargoship/selinux/cargoship-state.json
echo 'allow perm=any all : dir=/srv/site/' >/etc/fapolicyd/rules.d/31-cargoship.rules`

const (
	listStore = `cd /var/lib/selinux/lab/active; semodule -lfull -m; grep -hv '^#' booleans.local | sort; grep -hv '^#' file_contexts.local`
	listRules = `cd /etc/fapolicyd; find . -type f | sort | xargs sha256sum`
	appModule = `(type %[1]s) (roletype object_r %[1]s) (typeattributeset file_type (%[1]s))`
	oddPath   = "/srv/$(id)`id`;\\.x"
)

func TestPackagePolicyIsInstalledRepairedAndWithdrawn(t *testing.T) {
	soakOnly(t)
	t.Parallel()
	for _, e := range sample("k3s") {
		if e.distro == "k3s" {
			packagePolicy(t, newSite(t, e, "selinux", lab.Options{Controllers: 1}))
		}
	}
}

func packagePolicy(t *testing.T, s *site) {
	key, _ := signingKey(t)
	c := s.config("c1").with(t, func(c *config) { c.Cluster.OnDestroy = "uninstall" })
	use := func(name, settings string) {
		pkg := &handmade{header: "apiVersion: colonel-byte.dev/v1alpha1\nkind: Distro", values: "{}", entries: map[string]string{}, key: key, os: settings}
		c.Cluster.Package = pkg.write(t, s, name)
	}
	holds := func(script string, want bool, texts ...string) {
		t.Helper()
		got := strings.Join(strings.Fields(s.sh(t, "c1", script)), " ")
		for _, text := range texts {
			equal(t, fmt.Sprintf("%q is in %q", text, got), strings.Contains(got, text), want)
		}
	}
	use("full", fmt.Sprintf(`fapolicyd: "allow perm=any all : dir=/opt/$(id)/", selinux: {
      modules: [{name: app, priority: 50, cil: %q}, {name: shared, cil: "(type ours_t)"}],
      booleans: {plain: true, site_set: false, cli_set: true, app_on: true},
      fileContexts: [{path: "/srv/site(/.*)?", type: app_t}, {path: "/var(/.*)?", type: app_t}, {path: %q, type: app_t, fileType: dir}]}`,
		fmt.Sprintf(appModule, "app_t")+" (boolean app_on false)", oddPath))
	ws := s.workspace(t, "main", c)

	// A host with neither is left alone, and is drift once it has them.
	ws.apply(t, c)
	s.sh(t, "c1", `test ! -e /etc/fapolicyd -a ! -e /var/lib/selinux -a ! -e /var/lib/cargoship/prepared/selinux`)
	must(t, s.lab.Harden(s.ctx, "c1"))
	s.sh(t, "c1", sitePolicy)
	store, rules := s.sh(t, "c1", listStore), s.sh(t, "c1", listRules)
	s.sh(t, "c1", `mv /usr/sbin/semanage /root`)
	ws.tryPlan(t, c).mustRefuse(t, "no semanage.*policycoreutils-python-utils")
	s.sh(t, "c1", `mv /root/semanage /usr/sbin`)

	ws.apply(t, c)
	holds(listStore, true, "050 app cil", "app_on=1 cli_set=1 plain=1 site_set=0 untouched=1",
		"/srv/site(/.*)? site_u:object_r:app_t:s0:c0", "/var(/.*)? system_u:object_r:app_t:s0", oddPath+" -d system_u:object_r:app_t:s0")
	holds(listStore, false, "disabled")
	holds("fapolicyd-cli --list", true, "dir=/opt/$(id)/", "path=/usr/local/bin/k3s", "dir=/var/lib/rancher/")
	holds("fagenrules --check", true, "No change")
	s.onlyReads(t, []string{"c1"}, func() { ws.tryPlan(t, c, "-detailed-exitcode").mustSucceed(t) })

	installed, allowed := s.sh(t, "c1", listStore), s.sh(t, "c1", "fapolicyd-cli --list")
	s.sh(t, "c1", `semodule -n -r shared; printf 'boolean -m -0 plain\nfcontext -m -t etc_t /var(/.*)?\n' | semanage import -N
		rm /etc/fapolicyd/rules.d/32-*; fagenrules`)
	repaired := ws.apply(t, c)
	repaired.mustMatch(t, repaired.stdout, []string{"SELinux module shared", "SELinux boolean plain", "SELinux context /var", "32-cargoship-executable.rules"})
	equal(t, "repaired store", s.sh(t, "c1", listStore), installed)
	equal(t, "repaired rules", s.sh(t, "c1", "fapolicyd-cli --list"), allowed)

	use("bad", `selinux: {modules: [{name: app, priority: 50, cil: "(allow missing_t self (file (read)))"}]}`)
	ws.tryApply(t, c).mustRefuse(t, "Failed to resolve")
	equal(t, "store after a bad module", s.sh(t, "c1", listStore), installed)

	// The module loses the type and the boolean that settings named.
	use("less", fmt.Sprintf(`selinux: {modules: [{name: app, priority: 50, cil: %q}], booleans: {site_set: false},
      fileContexts: [{path: "/srv/site(/.*)?", type: next_t}]}`, fmt.Sprintf(appModule, "next_t")))
	ws.apply(t, c)
	holds(listStore, true, "cli_set=0 site_set=0 untouched=1", "next_t", "disabled")
	holds(listStore, false, "app_on", "plain", "app_t")
	holds("fapolicyd-cli --list", true, "dir=/srv/site/", "path=/usr/local/bin/k3s")
	holds("fapolicyd-cli --list", false, "/opt/$(id)/")
	ws.tryPlan(t, c, "-detailed-exitcode").mustSucceed(t)
	holds("cat /var/lib/cargoship/selinux/*", true, `{ "booleans": {"cli_set": false} }`)

	ws.run("destroy", "-auto-approve").mustSucceed(t)
	equal(t, "store after destroy", s.sh(t, "c1", listStore), strings.Replace(store, "cli_set=1", "cli_set=0", 1))
	equal(t, "rules after destroy", s.sh(t, "c1", listRules), rules)
	s.sh(t, "c1", `test ! -e /var/lib/cargoship/prepared`)
}
