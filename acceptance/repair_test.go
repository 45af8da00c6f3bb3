//go:build lab

package acceptance

import (
	"path"
	"testing"

	"terraform-provider-cargoship/internal/record"
)

// repairs deletes a file on the only controller, with its engine stopped, and applies once.
func (y *years) repairs(t *testing.T, file string, beforeApply func()) {
	t.Helper()
	y.sh(t, "c1", `systemctl stop $2; pkill -9 -x 'etcd|kube-apiserver|kube-scheduler|kube-controller' || :; rm "$1"; systemctl daemon-reload`,
		file, map[bool]string{true: "kubelet containerd", false: y.live.serverUnit}[y.isKubeadm()])
	beforeApply()
	c := y.applied.with(t, func(c *config) { c.Extra += keptKubeconfig })
	y.ws.apply(t, c)
	y.serves(t)
	y.sh(t, "c1", `test -e "$1"`, file)
	y.ws.tryPlan(t, c, "-detailed-exitcode").mustSucceed(t)
}

func (y *years) deletedProgram(t *testing.T) {
	y.repairs(t, y.live.binary, func() {
		y.refused(t, func(c *clusterBlock) { c.Package = y.release(t, "new") }, "it is stopped, and lacks "+y.live.binary, "Apply a package of the version that it has")
	})
	equal(t, "cluster UID", y.clusterUID(t), y.uid)
}

func TestOneApplyRepairsEachFile(t *testing.T) {
	t.Parallel()
	soakOnly(t)
	for _, e := range engines {
		t.Run(e.distro, func(t *testing.T) {
			t.Parallel()
			y := newPair(t, e, "repairs")
			r, err := record.Parse([]byte(y.sh(t, "c1", "cat "+record.Path)))
			must(t, err)
			etc := path.Dir(e.configFile)
			files := []string{etc + "/token", etc + "/agent-token"}
			if y.isKubeadm() {
				files = []string{y.live.podsFile, etc + "/manifests/etcd.yaml", etc + "/manifests/kube-apiserver.yaml", etc + "/manifests/kube-scheduler.yaml"}
			}
			for _, f := range r.Files {
				files = append(files, f.Path)
			}
			for _, file := range files {
				if !t.Run(path.Base(file), func(t *testing.T) { y.repairs(t, file, func() {}) }) {
					t.FailNow()
				}
			}
			y.whole(t)
		})
	}
}

// Each wait of an upgrade is shorter than this timeout, and all of them together are not.
func TestTimeoutBoundsEachWaitOfAKubeadmUpgrade(t *testing.T) {
	t.Parallel()
	soakOnly(t)
	y := newPair(t, kubeadm, "timeout")
	upgrade := y.applied.with(t, func(c *config) { c.Cluster.Package, c.Cluster.Timeout = y.release(t, "new"), "75s" })
	y.ws.apply(t, upgrade)
	y.applied = upgrade
	y.settled(t)

	// As when a run is cut off while it waits for the controller's last pod.
	server := func() string { return y.sh(t, "c1", "pgrep -x kube-apiserver") }
	before := server()
	y.sh(t, "c1", `sed -i 's/^  "state": "joined",/&\n  "pending": "upgrade",/' "$1"`, record.Path)
	y.change(t, []string{"c1"}, asIs)
	equal(t, "the API server's process", server(), before)

	y.ws.tryApply(t, y.applied.with(t, func(c *config) { c.Cluster.Timeout, c.Cluster.EngineConfig = "3s", y.live.eventTTL })).mustRefuse(t, "timed out after")
}
