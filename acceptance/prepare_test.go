//go:build lab

package acceptance

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"terraform-provider-cargoship/lab"
)

// Only the network's sysctls are a lab host's own, and it cannot load a module.
const hostSettings = `      sysctl: {net.core.somaxconn: 3210, net/ipv4/ip_local_port_range: "20000  60000", net.ipv4.no_such_key: 1}
      kernel: [no_such_module]
      env: {FROM_PACKAGE: "yes"}
`

// awkward must arrive as it is.
const awkward = "a \"b\" $(touch /ran) `touch /ran` $HOME \\n"

// packageWith is the stand-in's package with more settings under os.
func (s *site) packageWith(t *testing.T, name, settings string) string {
	t.Helper()
	dir := s.path(name)
	must(t, os.MkdirAll(dir, 0o755))
	must(t, lab.Definition(s.ctx, s.engine.packaged(), "old", dir))
	file := filepath.Join(dir, "distro.yaml")
	writeFile(t, file, readFile(t, file)+settings, 0o644)
	s.runHere(t, providerBinary, "package", "create", dir, "-o", dir+".tar")
	return dir + ".tar"
}

func TestHardenedHostsArePreparedAndRestored(t *testing.T) {
	soakOnly(t)
	t.Parallel()
	s, hosts := newSite(t, rancher("rke2"), "prepare", lab.Options{Controllers: 1, Workers: 2}), []string{"c1", "w1"}
	s.sh(t, "w1", `cp /etc/hosts /var/hosts; printf '192.0.2.1 theirs' >>/var/hosts; mount --bind /var/hosts /etc/hosts`)
	const files = `cat /etc/hosts /etc/environment /proc/sys/net/core/somaxconn; ls /etc/sysctl.d /etc/modules-load.d; getent passwd etcd || :`
	was := map[string]string{"c1": s.sh(t, "c1", files), "w1": s.sh(t, "w1", files)}
	c := s.config(hosts...).with(t, func(c *config) {
		c.Cluster.Package, c.Cluster.OnDestroy, c.Cluster.ModifyHosts = s.packageWith(t, "package", hostSettings), "uninstall", true
		c.Cluster.EngineConfig = "{profile: cis, kubelet-arg: [fail-swap-on=true]}"
		// Nothing listens there, so the provider's own commands must not use it.
		c.Cluster.Hosts["c1"].Environment = map[string]string{"HTTPS_PROXY": "http://127.0.0.1:9", "NO_PROXY": s.lab.Subnet.String(), "AWKWARD": awkward}
	})
	ws := s.workspace(t, "main", c)
	ws.tryPlan(t, c.with(t, func(c *config) { c.Cluster.Hosts["w1"].Environment = map[string]string{"A": "b\nc"} })).mustRefuse(t, "line break")
	s.sh(t, "w1", `printf 'Filename Type\n/swapfile file\n' >/run/swaps; mount --bind /run/swaps /proc/swaps`)
	ws.tryPlan(t, c).mustRefuse(t, `w1: swap is on \(/swapfile\)`)
	s.sh(t, "w1", "umount /proc/swaps")

	ws.apply(t, c).mustWarn(t, "Hosts (c1, w1|w1, c1): its kernel does not have.*no_such_module, net.ipv4.no_such_key")
	resolves := func(on, name string) string { return s.sh(t, on, `getent hosts "$1" | cut -d' ' -f1`, name) }
	holds := func() {
		t.Helper()
		for _, host := range hosts {
			equal(t, "sysctls on "+host, s.sh(t, host, "cd /proc/sys; echo $(cat net/core/somaxconn net/ipv4/ip_local_port_range net/ipv4/ip_forward kernel/panic)"), "3210 20000 60000 1 10")
		}
		equal(t, "c1 as w1 has it", resolves("w1", "c1"), s.lab.Hosts["c1"].Address)
		mustSay(t, "the engine's environment", s.sh(t, "c1", `tr '\0' '\n' </proc/$(systemctl show -P MainPID rke2-server)/environ`), "AWKWARD="+awkward, "FROM_PACKAGE=yes")
		equal(t, "a shell's reading of /etc/environment", s.sh(t, "c1", `. /etc/environment; test ! -e /ran; id -gn etcd; printf %s "$AWKWARD"`), "etcd\n"+awkward)
		if again := ws.tryPlan(t, c, "-detailed-exitcode").mustSucceed(t); strings.Contains(again.stdout, "no_such") {
			t.Errorf("what the kernel lacks is named again in %s", again)
		}
	}
	s.onlyReads(t, hosts, holds)
	blind := c.with(t, func(c *config) { c.Provider.DriftDetection = "manifest" })
	ws.tryPlan(t, blind, "-detailed-exitcode").mustSucceed(t)

	s.sh(t, "c1", `echo 99 >/proc/sys/net/core/somaxconn; sed -i /AWKWARD/d /etc/environment`)
	s.sh(t, "w1", `rm /etc/sysctl.d/*cargoship*; grep -v ' c1' /etc/hosts | head -c -1 >/run/edited; cat /run/edited >/etc/hosts`)
	planned := ws.plan(t, c).after(t)
	equal(t, "changes", toJSON(t, planned.Changes)+toJSON(t, planned.Disrupted),
		`{"c1":"restore net.core.somaxconn; restore /etc/environment","w1":"restore /etc/sysctl.d/99-zz-cargoship.conf; restore /etc/hosts"}[]`)
	ws.run("apply", planFile).mustSucceed(t)

	must(t, s.lab.Stop(s.ctx, "c1"))
	must(t, s.lab.Start(s.ctx, "c1"))
	s.kubectl(t, "get", "--raw", "/readyz")
	s.sh(t, "c1", "systemctl start rke2-server")
	holds()

	c = c.with(t, func(c *config) {
		c.Cluster.Hosts["w2"], c.Cluster.Hosts["w1"].State, c.LateAddress = s.host("w2"), "absent", "w2"
	})
	ws.apply(t, c)
	equal(t, "w1 and w2 as c1 has them", resolves("c1", "w1")+resolves("c1", "w2"), s.lab.Hosts["w2"].Address)
	equal(t, "w1 after its removal", s.sh(t, "w1", files), was["w1"])
	ws.emptyPlan(t, c)
	ws.run("destroy", "-auto-approve").mustSucceed(t)
	equal(t, "c1 after the destroy", s.sh(t, "c1", files), was["c1"])
}
