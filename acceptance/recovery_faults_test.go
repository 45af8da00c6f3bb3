//go:build lab

package acceptance

import (
	"os"
	"strings"
	"testing"

	"terraform-provider-cargoship/lab"
)

// TestRestoreUnderStrain has the restores that are harder than their plain kind.
func TestRestoreUnderStrain(t *testing.T) {
	soakOnly(t)
	t.Parallel()
	for _, e := range sample() {
		t.Run(e.distro, func(t *testing.T) {
			t.Parallel()
			d := newDisaster(t, e, "strain", lab.Options{Controllers: 2, Workers: 1}, "c1", "c2")
			d.create(t)
			for _, stage := range []struct {
				name string
				run  func(*testing.T)
			}{
				{"minor version undone, killed at each step", d.undoesUpgrade},
				{"survivor that is behind is refused, and the other rejoins it", d.comparesSurvivors},
				{"rebuild without state, killed at each step", d.rebuildsWithoutState},
			} {
				if !t.Run(stage.name, stage.run) {
					return
				}
			}
		})
	}
}

// killedAt kills the provider as each of these steps begins, every time in a new apply, and then lets one finish.
func (d *disaster) killedAt(t *testing.T, points ...string) {
	t.Helper()
	for _, point := range points {
		r := d.ws.start(t, d.applied)
		for !strings.Contains(r.progress(t), ": "+point+" started") {
			if !r.goesOn() {
				t.Fatalf("the apply ended before %s: %s", point, r.wait())
			}
		}
		if !r.freeze() {
			t.Fatalf("the provider had gone at %s: %s", point, r.wait())
		}
		host, step, _ := strings.Cut(point, ": ")
		t.Logf("killed at %s, which was under way: %t", point, inStep(r.progress(t), host, step))
		must(t, r.provider.Kill())
		r.wait()
		for _, host := range d.members {
			d.sh(t, host, "rm -f /run/lock/ctl") // it would lapse by itself
		}
	}
	d.ws.apply(t, d.applied)
}

func (d *disaster) undoesUpgrade(t *testing.T) {
	old := d.node(t, "c1").Status.NodeInfo.KubeletVersion
	d.update(t, func(c *config) { c.Cluster.Package = d.release(t, "new") })
	d.write(t, "after")
	d.backup = d.listed(t)[0]
	d.applied.Cluster.Package, d.applied.Cluster.Restore = d.pkg, &restoreBlock{From: d.backup}
	d.killedAt(t, "c1: stage", "c1: fetch", "c1: halt", "c1: set_aside", "c1: load", "c1: revive", "c1: clear", "c1: manifests", "c2: rejoin",
		"w1: label", "w1: await", "c2: restored")
	d.mustBeRestored(t, "c1 c2 w1")
	equal(t, "a write from after the upgrade", d.configMapValue(t, "after"), "")
	for _, host := range d.members {
		equal(t, "version of "+host, d.node(t, host).Status.NodeInfo.KubeletVersion, old)
	}
	mustSay(t, "the API server's version", d.kubectl(t, "get", "--raw", "/version"), strings.Split(old, "+")[0])
	d.sh(t, "c1", `grep -rq /configmaps/default/after /var/lib/cargoship/snapshots/before-restore-*`)
}

// comparesSurvivors gives c2 its database of a moment ago, as if it had fallen behind before both stopped.
func (d *disaster) comparesSurvivors(t *testing.T) {
	const database = `db=$(ls /var/lib/etcd/member/snap/db /var/lib/rancher/*/server/db/etcd/member/snap/db 2>/dev/null || :); `
	d.sh(t, "c2", database+`cp "$db" /root/db`)
	d.write(t, "latest")
	for _, host := range d.controllers {
		d.sh(t, host, `sleep 1; systemctl stop "$1"; ! command -v rke2-killall.sh || rke2-killall.sh; pkill -9 -x etcd || :`, d.unit(host))
	}
	d.sh(t, "c2", database+`cp /root/db "$db"`)
	d.refused(t, func(c *clusterBlock) { c.Restore = &restoreBlock{FromHost: "c2"} }, `Host c1: it has applied \d+ more entries than c2`)
	d.applied.Cluster.Restore = &restoreBlock{FromHost: "c1"}
	d.killedAt(t, "c1: set_aside", "c1: load")
	d.mustBeRestored(t, "c1 c2 w1")
	equal(t, "the last write", d.configMapValue(t, "latest"), "written")
}

func (d *disaster) rebuildsWithoutState(t *testing.T) {
	for _, host := range d.controllers {
		must(t, d.lab.Rebuild(d.ctx, host))
	}
	must(t, os.Remove(d.ws.statePath()))
	d.applied.Cluster.Restore = &restoreBlock{From: d.backup}
	d.killedAt(t, "c1: configure", "c1: load", "c1: revive", "c2: join", "c1: snapshot")
	d.mustBeRestored(t, "c1 c2 w1")
	equal(t, "id in state", d.ws.stored(t).ID, d.uid)
}

// TestRebuildAtAnotherAddress has no load balancer, so the worker must be told where the API has gone.
func TestRebuildAtAnotherAddress(t *testing.T) {
	soakOnly(t)
	t.Parallel()
	for _, e := range sample() {
		t.Run(e.distro, func(t *testing.T) {
			t.Parallel()
			e.addOns = e.distro == kubeadm.distro
			d := newDisaster(t, e, "moved", lab.Options{Controllers: 2, Workers: 1}, "c1")
			d.applied.Cluster.LoadBalancer = ""
			d.lab.LoadBalancer = d.lab.Hosts["c1"].Address
			d.create(t)
			d.backup = d.backUp(t, d.path("backups"))
			must(t, d.lab.Stop(d.ctx, "c1"))
			d.lab.LoadBalancer = d.lab.Hosts["c2"].Address
			d.restore(t, "c2 w1", func(c *clusterBlock) {
				c.Hosts["c1"].State, c.Hosts["c2"], c.Restore = "lost", d.host("c2"), &restoreBlock{From: d.backup}
			})
			if e.addOns {
				mustSay(t, "kube-proxy's settings", d.kubectl(t, "-n", "kube-system", "get", "configmap/kube-proxy", "-o", "yaml"), d.endpoint())
			}
		})
	}
}
