//go:build lab

package acceptance

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"terraform-provider-cargoship/lab"
)

// TestFleetStaysUp has three controllers with no load balancer but virtual_ip, and takes them through maintenance.
func TestFleetStaysUp(t *testing.T) {
	t.Parallel()
	for _, e := range sample("k3s") {
		t.Run(e.distro, func(t *testing.T) {
			t.Parallel()
			e.addOns = e.distro == kubeadm.distro
			s := newSite(t, e, "fleet", lab.Options{Controllers: 3, Workers: 2})
			y := &years{life: &life{site: s, members: []string{"c1", "c2", "c3", "w1", "w2"}}, live: e.live, controllers: []string{"c1", "c2", "c3"}}
			for _, stage := range []struct {
				name string
				run  func(*testing.T)
			}{
				{"an address that cannot be held is refused", y.refusesAddresses},
				{"create", y.createsWithAddress},
				{"the address leaves a holder that fails", y.addressMoves},
				{"a failing command stops the rollout", y.commandFails},
				{"maintenance with reboots, killed midway", y.maintains},
				{"import and uninstall know the address", y.addressEnds},
			} {
				if !t.Run(stage.name, stage.run) {
					return
				}
			}
		})
	}
}

func (y *years) refusesAddresses(t *testing.T) {
	taken := y.lab.LoadBalancer
	y.lab.LoadBalancer = y.lab.FreeAddress()
	y.applied = y.config("c1", "c2", "c3", "w1").with(t, func(c *config) {
		c.Provider.Progress = y.path("progress.log")
		c.Cluster.LoadBalancer, c.Cluster.VirtualIP, c.Cluster.Timeout, c.Cluster.OnDestroy = "", y.lab.LoadBalancer, "6m", "uninstall"
		c.Cluster.Maintenance = &maintenanceBlock{ID: "first", Command: "touch /var/tmp/first"}
	})
	y.ws = y.workspace(t, "main", y.applied)
	y.refused(t, func(c *clusterBlock) { c.VirtualIP = y.lab.Hosts["w1"].Address }, "Host w1: it is an address of this host")
	y.sh(t, "c2", "mv /usr/sbin/keepalived /root")
	y.refused(t, func(c *clusterBlock) { c.VirtualIP = "127.0.0.9" }, "on none of this controller's networks", "Host c2: it has none")
	y.sh(t, "c2", "mv /root/keepalived /usr/sbin")
	y.ws.tryApply(t, y.applied.with(t, func(c *config) { c.Cluster.VirtualIP = taken })).mustRefuse(t, "another machine answers for "+taken)
}

func (y *years) holders(t *testing.T, among ...string) []string {
	t.Helper()
	return slices.DeleteFunc(slices.Clone(among), func(host string) bool { return y.sh(t, host, `ip -o address show to "$1"`, y.lab.LoadBalancer) == "" })
}

// holder waits until the API answers at the address, and just one of these hosts has it.
func (y *years) holder(t *testing.T, among ...string) (holder string) {
	t.Helper()
	y.eventually(t, func() error {
		holders := y.holders(t, among...)
		if len(holders) != 1 {
			return fmt.Errorf("of %s, the address is on %q", among, holders)
		}
		holder = holders[0]
		return nil
	})
	y.witness = holder
	y.kubectl(t, "get", "--raw", "/readyz", "--request-timeout=2s")
	return holder
}

func (y *years) createsWithAddress(t *testing.T) {
	y.ws.apply(t, y.applied)
	mustSay(t, "the address", y.sh(t, y.holder(t, y.controllers...), `ip -o address show to "$1"`, y.lab.LoadBalancer), "dynamic")
	y.uid = y.clusterUID(t)
	y.update(t, func(c *config) { c.Cluster.Hosts["w2"] = y.host("w2") })
	y.whole(t)
	y.ws.emptyPlan(t, y.applied)
	for _, host := range y.members {
		y.sh(t, host, "[ ! -e /var/tmp/first ]") // none had joined when it was stated
	}
	y.sh(t, "c3", "systemctl stop cargoship-address")
	y.change(t, []string{"c3"}, asIs)
}

func (y *years) others(host string) []string {
	return slices.DeleteFunc(slices.Clone(y.controllers), func(other string) bool { return other == host })
}

func (y *years) addressMoves(t *testing.T) {
	first := y.holder(t, y.controllers...)
	y.sh(t, first, "pkill -STOP -x 'kube-apiserver|k3s|k3s-server'")
	y.holder(t, y.others(first)...)
	equal(t, "a host without an API server has the address", len(y.holders(t, first)), 0)
	y.sh(t, first, "pkill -CONT -x 'kube-apiserver|k3s|k3s-server'")
	y.awaitAPI(t, first)

	second := y.holder(t, y.controllers...)
	must(t, y.lab.Stop(y.ctx, second))
	third := y.holder(t, y.others(second)...)
	must(t, y.lab.Start(y.ctx, second))
	y.awaitAPI(t, second)
	equal(t, "the holder once the other is back", y.holder(t, y.controllers...), third)
	y.eventually(t, func() error { return y.ws.tryPlan(t, y.applied, "-detailed-exitcode").err })
}

func (y *years) awaitAPI(t *testing.T, host string) {
	t.Helper()
	y.eventually(t, func() error {
		_, err := y.kubectlOn(t, host, "get", "--raw", "/readyz")
		return err
	})
}

// counted logs each of its runs that ends well, and has its connection and sshd go on the way.
const counted = `[ ! -e /var/tmp/broken ] || { echo "the mirror is away"; exit 7; }
pkill -9 -x sshd; systemctl restart ssh; sleep 2
echo ran >>/var/tmp/runs
[ "$(hostname)" = w2 ] || touch /run/reboot-required`

func (y *years) commandFails(t *testing.T) {
	if y.engine.addOns {
		(&networked{site: y.site}).deploy(t)
	}
	y.sh(t, "c1", "touch /var/tmp/broken")
	y.applied.Cluster.Maintenance = &maintenanceBlock{ID: "second", Command: counted}
	y.ws.tryApply(t, y.applied).mustRefuse(t, "Host c1: the command failed with status 7", "the mirror is away")
	for _, host := range y.members {
		equal(t, host+" is cordoned", y.node(t, host).Spec.Unschedulable, host == "c1")
	}
	y.sh(t, "c1", "rm /var/tmp/broken")
}

func (y *years) maintains(t *testing.T) {
	ctx, stop := context.WithCancel(y.ctx)
	var firmware sync.WaitGroup
	defer firmware.Wait()
	defer stop()
	boots := map[string]string{}
	boot := func(host string) string { return y.sh(t, host, "cat /proc/sys/kernel/random/boot_id") }
	for _, host := range y.members {
		boots[host] = boot(host)
		firmware.Go(func() {
			if err := y.lab.Reboots(ctx, host); err != nil {
				t.Error(err)
			}
		})
	}
	y.sh(t, "w1", "touch /run/reboot-required")
	facts := y.ws.plan(t, y.applied.with(t, func(c *config) {
		c.Extra = fmt.Sprintf(`data "cargoship_cluster_facts" "all" { hosts = { w1 = { address = %q }, w2 = { address = %q } } }
output "facts" { value = join(" ", [for n in data.cargoship_cluster_facts.all.nodes : "${n.kernel} ${n.reboot_required}"]) }`,
			y.lab.Hosts["w1"].Address, y.lab.Hosts["w2"].Address)
	}))
	equal(t, "facts", fmt.Sprint(facts.json.OutputChanges["facts"].After), fmt.Sprintf("%s true %[1]s false", y.sh(t, "w1", "uname -r")))
	planned := facts.after(t)
	equal(t, "effects of w1", fmt.Sprint(planned.Effects["w1"]), "[command drain reboot]")
	tr := y.startTraffic(t, "")

	r := y.ws.start(t, y.applied)
	for y.sh(t, "c2", "cat /var/tmp/runs 2>/dev/null || systemctl is-active cargoship-maintenance || :") != "active" {
		if !r.goesOn() {
			t.Fatalf("the apply ended before the command ran on c2: %s", r.wait())
		}
	}
	equal(t, "the provider is there to be killed", r.freeze(), true)
	must(t, r.provider.Kill())
	r.wait()
	y.ws.apply(t, y.applied)
	y.mustKeep(t, tr)
	for _, host := range y.members {
		equal(t, "runs on "+host, y.sh(t, host, "cat /var/tmp/runs"), "ran")
		equal(t, host+" has rebooted", boot(host) != boots[host], host != "w2")
		equal(t, host+" is cordoned", y.node(t, host).Spec.Unschedulable, false)
	}
	y.whole(t)
	y.settled(t)
	if y.engine.addOns {
		t.Logf("the longest gap in a Service's answers was %s", y.serviceGap(t, "w2"))
	}
}

// serviceGap is the longest that the client on a node has gone without an answer.
func (y *years) serviceGap(t *testing.T, node string) (gap time.Duration) {
	t.Helper()
	var last time.Time
	for line := range strings.Lines(y.kubectl(t, "logs", "--timestamps", (&networked{site: y.site}).clientOn(t, node))) {
		if stamp, _, answered := strings.Cut(line, " ok"); answered {
			at, err := time.Parse(time.RFC3339Nano, stamp)
			must(t, err)
			gap, last = max(gap, at.Sub(cmp.Or(last, at))), at
		}
	}
	equal(t, "the Service answers again", time.Since(last) < time.Minute, true)
	return gap
}

func (y *years) addressEnds(t *testing.T) {
	must(t, os.Remove(y.ws.statePath()))
	y.ws.run("import", clusterAddress, "ssh://"+y.lab.Hosts["c1"].Address).mustSucceed(t)
	mustSay(t, "the imported state", y.ws.run("show").mustSucceed(t).stdout, "virtual_ip", y.lab.LoadBalancer)
	equal(t, "hosts that the plan after an import changes", y.ws.plan(t, y.applied).after(t).changedHosts(), "")
	y.ws.run("apply", planFile).mustSucceed(t)
	y.ws.run("destroy", "-auto-approve").mustSucceed(t)
	equal(t, "holders", len(y.holders(t, y.controllers...)), 0)
	equal(t, "left on c2", y.sh(t, "c2", "pgrep keepalived || :; ls -d /etc/systemd/system/cargoship* /var/lib/cargoship 2>/dev/null || :"), "")
}

// TestAddressOnARunningCluster is of IPv6, behind a firewall, and has a controller come and go.
func TestAddressOnARunningCluster(t *testing.T) {
	soakOnly(t)
	t.Parallel()
	s := newSite(t, rancherEngine(t), "address", lab.Options{Controllers: 3, Workers: 1, Network: lab.Network{Family: lab.IPv6}})
	y := &years{life: &life{site: s, applied: s.config("c1", "c2", "w1")}}
	y.applied.Cluster.ModifyFirewall = true
	for _, host := range []string{"c1", "c2", "c3"} {
		y.sh(t, host, `ufw allow ssh; ufw --force enable`)
	}
	y.ws = s.workspace(t, "main", y.applied)
	y.ws.apply(t, y.applied)
	y.ws.tryApply(t, y.applied.with(t, func(c *config) { c.Cluster.VirtualIP = y.lab.LoadBalancer })).mustRefuse(t, "another machine answers")
	y.lab.LoadBalancer = y.lab.FreeAddress()
	y.update(t, func(c *config) {
		c.Cluster.VirtualIP, c.Cluster.LoadBalancer, c.Cluster.Hosts["c3"] = y.lab.LoadBalancer, "", y.host("c3")
	})
	holder := y.holder(t, "c1", "c2", "c3")
	y.update(t, func(c *config) { c.Cluster.Hosts[holder].State = "absent" })
	equal(t, "the host that left has the address", y.holder(t, "c1", "c2", "c3") == holder, false)
	y.settled(t)
}
