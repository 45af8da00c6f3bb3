//go:build lab

package acceptance

import (
	"context"
	"fmt"
	"net"
	"os/exec"
	"strconv"
	"strings"
	"testing"
)

func (y *years) upgrade(t *testing.T) {
	y.mustRunDeployment(t)
	y.kubectl(t, "create", "pdb", "workload", "--selector", "app=workload", "--min-available", "1")
	version := func(host string) string { return y.node(t, host).Status.NodeInfo.KubeletVersion }
	old, newer := version("w1"), y.release(t, "new")
	y.sh(t, "w1", `cp "$1" /var/log/old-binary`, y.live.binary)

	y.sh(t, "c1", `mkdir -p "$1"; cd "$1"; for n in 1 2 3 4 5 6; do echo old >"$2$n"; done`, y.live.snapshots, y.live.oldSnapshot)

	// w2 is held back at first.
	tr := y.startTraffic(t, "workload")
	first := y.members[:len(y.members)-1]
	y.restarts(t, 1, y.members, func() {
		_, planned := y.change(t, first, func(c *config) { c.Cluster.Package, c.Cluster.Hosts["w2"].HoldVersion = newer, true })
		mustSay(t, "c1's change", planned.Changes["c1"], "snapshot", old+" -> ", "drain, restart")
		equal(t, "version of the held host", version("w2"), old)
		if y.engine.distro == kubeadm.distro {
			y.mustHaveTakenTurns(t)
		}
		y.change(t, []string{"w2"}, func(c *config) { c.Cluster.Hosts["w2"].HoldVersion = false })
	})
	y.mustKeep(t, tr)
	equal(t, fmt.Sprintf("the fewest available pods (%d) are within the budget", tr.fewest), tr.fewest == 1 || tr.fewest == 2, true)
	now := version("c1")
	equal(t, "the version moved", now != old, true)
	for _, host := range y.members {
		equal(t, "version of "+host, version(host), now)
		equal(t, host+" is cordoned", y.node(t, host).Spec.Unschedulable, false)
		equal(t, "old archives on "+host, y.sh(t, host, `ls /etc/kubernetes/images /var/lib/rancher/*/agent/images 2>/dev/null | grep -F "$1" || :`, old), "")
	}
	mustSay(t, "the API server's version", y.kubectl(t, "get", "--raw", "/version"), strings.Split(now, "+")[0])
	y.whole(t)
	y.refused(t, func(c *clusterBlock) { c.Package = y.pkg }, "[Dd]owngrade")

	t.Run("snapshot restores", func(t *testing.T) {
		file := y.sh(t, "c1", `ls -d "$1"/* | tail -n 1`, y.live.snapshots)
		equal(t, "snapshots kept", y.sh(t, "c1", `ls "$1" | wc -l`, y.live.snapshots), "5")
		equal(t, "the newest is "+file, strings.Contains(file, y.live.oldSnapshot), false)
		if y.engine.distro == kubeadm.distro { // the stand-in's are not etcd's
			y.mustRestore(t, file)
		}
	})
	t.Run("replaced binary is drift", func(t *testing.T) {
		y.sh(t, "w1", `mv /var/log/old-binary "$1"`, y.live.binary)
		_, planned := y.change(t, []string{"w1"}, asIs)
		mustSay(t, "the change", planned.Changes["w1"], old+" -> "+now)
		mustSay(t, "the binary's version", y.sh(t, "w1", `"$1" --version`, y.live.binary), now)
	})
	y.kubectl(t, "delete", "pdb/workload", "deployment/workload")
}

// mustHaveTakenTurns checks that each control plane had started for the last
// time before the next host was touched. The hosts share one kernel's clock.
func (y *years) mustHaveTakenTurns(t *testing.T) {
	started := func(host, program string) int {
		ticks, err := strconv.Atoi(y.sh(t, host, `pid=$(pgrep -nx "$1"); cut -d " " -f 22 "/proc/$pid/stat"`, program))
		must(t, err)
		return ticks
	}
	for i, host := range y.controllers {
		next := y.members[i+1]
		for _, program := range []string{"etcd", "kube-apiserver"} {
			equal(t, fmt.Sprintf("%s on %s started before containerd on %s", program, host, next), started(host, program) < started(next, "containerd"), true)
		}
	}
}

// mustRestore starts an etcd on loopback from c1's snapshot, and reads the cluster from it.
func (y *years) mustRestore(t *testing.T, file string) {
	content, err := y.lab.Exec(y.ctx, "c1", nil, "cat", file)
	must(t, err)
	y.runHere(t, y.tool(t, "etcdctl"), "snapshot", "restore", writeFile(t, y.path("snapshot.db"), content, 0o600), "--data-dir", y.path("restored"))
	var urls [2]string
	for i := range urls {
		l, err := net.Listen("tcp", "127.0.0.1:0")
		must(t, err)
		urls[i] = "http://" + l.Addr().String()
		must(t, l.Close())
	}
	ctx, cancel := context.WithCancel(y.ctx)
	etcd := exec.CommandContext(ctx, y.tool(t, "etcd"), "--data-dir", y.path("restored"),
		"--listen-client-urls", urls[0], "--advertise-client-urls", urls[0], "--listen-peer-urls", urls[1])
	must(t, etcd.Start())
	defer func() { cancel(); _ = etcd.Wait() }() // it is killed, so it fails
	var out []byte
	y.eventually(t, func() (err error) {
		out, err = exec.CommandContext(ctx, y.tool(t, "etcdctl"), "--endpoints", urls[0], "get", "/registry/namespaces/kube-system").Output()
		return err
	})
	equal(t, "the restored cluster has our UID", strings.Contains(string(out), y.uid), true)
}
