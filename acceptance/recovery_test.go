//go:build lab

package acceptance

import (
	"slices"
	"strings"
	"testing"
)

// TestRecovery follows the recovery guide on three controllers.
func TestRecovery(t *testing.T) {
	soakOnly(t)
	t.Parallel()
	for _, e := range sample() {
		t.Run(e.distro, func(t *testing.T) {
			t.Parallel()
			e.controllers = []string{"c1", "c2", "c3"}
			y := newYears(t, e)
			if t.Run("lost quorum", y.lostQuorum) {
				t.Run("minor version undone from the snapshot", y.undoneUpgrade)
			}
		})
	}
}

func (y *years) write(t *testing.T, name string) {
	t.Helper()
	y.kubectl(t, "create", "configmap", name, "--from-literal", "value=written")
}

func (y *years) lostQuorum(t *testing.T) {
	y.write(t, "before-the-loss")
	y.witness = "c2"
	y.eventually(t, func() error { // the survivor has it
		_, err := y.kubectlOn(t, "c2", "get", "configmap", "before-the-loss")
		return err
	})
	for _, host := range []string{"c1", "c3"} {
		must(t, y.lab.Stop(y.ctx, host))
	}
	y.refused(t, func(c *clusterBlock) { c.Hosts["c1"].State, c.Hosts["c3"].State = "lost", "lost" }, "recovery")

	y.live.manual.reset(y, t, "c2")
	y.leave(t, "lost", "c1", "c3")
	for _, host := range []string{"c1", "c3"} {
		must(t, y.lab.Rebuild(y.ctx, host))
	}
	y.rejoin(t, "c1", "c3")
	equal(t, "a write from before the loss", y.configMapValue(t, "before-the-loss"), "written")
}

func (y *years) undoneUpgrade(t *testing.T) {
	y.witness = "c1"
	old := y.node(t, "c1").Status.NodeInfo.KubeletVersion
	kept := []string{"c1", "w1"}
	for _, host := range kept {
		y.sh(t, host, `tar -C / -cf /root/programs.tar usr/local`)
	}
	y.write(t, "before-the-upgrade")
	y.update(t, func(c *config) { c.Cluster.Package, c.Cluster.Hosts["w2"].HoldVersion = y.release(t, "new"), true })
	y.write(t, "after-the-upgrade")

	for _, host := range y.controllers {
		y.live.manual.halt(y, t, host)
	}
	y.sh(t, "w1", `systemctl stop "$1"`, y.unit("w1"))
	for _, host := range kept {
		y.sh(t, host, `tar -C / -xf /root/programs.tar`)
	}
	y.live.manual.restore(y, t, "c1", y.sh(t, "c1", `ls -d "$1"/* | tail -n 1`, y.live.snapshots))

	y.applied.Cluster.Package = y.pkg
	y.leave(t, "absent", "c2", "c3")
	y.rejoin(t, "c2", "c3")
	equal(t, "a write from before the snapshot", y.configMapValue(t, "before-the-upgrade"), "written")
	equal(t, "a write from after it", y.configMapValue(t, "after-the-upgrade"), "")
	for _, host := range y.members {
		equal(t, "version of "+host, y.node(t, host).Status.NodeInfo.KubeletVersion, old)
	}
	mustSay(t, "the API server's version", y.kubectl(t, "get", "--raw", "/version"), strings.Split(old, "+")[0])
}

// leave gives a state to the controllers that etcd was cut off from, once their Nodes are not Ready.
func (y *years) leave(t *testing.T, state string, hosts ...string) {
	t.Helper()
	for _, host := range hosts {
		y.kubectl(t, "wait", "node/"+host, "--for", "condition=Ready=Unknown", "--timeout", "4m")
		y.drop(host)
	}
	y.update(t, func(c *config) {
		for _, host := range hosts {
			c.Cluster.Hosts[host].State = state
		}
	})
	y.whole(t)
}

func (y *years) rejoin(t *testing.T, hosts ...string) {
	t.Helper()
	y.update(t, func(c *config) {
		for _, host := range hosts {
			c.Cluster.Hosts[host] = y.host(host)
		}
	})
	y.members = slices.Sorted(slices.Values(slices.Concat(y.members, hosts)))
	y.controllers = slices.Sorted(slices.Values(slices.Concat(y.controllers, hosts)))
	y.whole(t)
	y.settled(t)
}
