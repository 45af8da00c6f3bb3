//go:build lab

package acceptance

import (
	"strings"
	"testing"

	"terraform-provider-cargoship/lab"
)

const (
	chosenSnapshots = "/var/backups/etcd snapshots"
	handedOver      = "/var/lib/cargoship/snapshots/from-"
)

// keeping is a cluster whose Secrets, server token and snapshots must outlast what is done to it.
type keeping struct {
	*site
	ws      *workspace
	applied config
}

func TestSafekeeping(t *testing.T) {
	t.Parallel()
	for _, e := range sample("k3s") {
		t.Run(e.distro, func(t *testing.T) {
			t.Parallel()
			k := newKeeping(t, e)
			t.Run("encryption changes only by hand", k.encryption)
			if e.distro != kubeadm.distro {
				t.Run("worker does without the server token", k.workerToken)
			}
			t.Run("controller leaves after a whole snapshot, and its own stay", k.snapshots)
		})
	}
}

func newKeeping(t *testing.T, e engine) *keeping {
	k := &keeping{site: newSite(t, e, "keeping", lab.Options{Controllers: 2, Workers: 1})}
	k.applied = k.config("c1", "c2", "w1")
	if e.distro != kubeadm.distro {
		k.applied.Cluster.EngineConfig = "etcd-snapshot-compress: true\netcd-snapshot-dir: " + chosenSnapshots + "\n"
		k.applied.Cluster.EngineConfigWO = "token: ${var.secret}-token\n"
	}
	if e.distro == "k3s" {
		k.applied.Cluster.EngineConfig += "secrets-encryption: true\n"
		// So it is on a cluster that the install script has made.
		k.applied.Cluster.EngineConfigWO += "agent-token: ${var.secret}-token\n"
	}
	k.ws = k.workspace(t, "main", k.applied)
	k.ws.apply(t, k.applied)
	return k
}

func (k *keeping) encryption(t *testing.T) {
	k.kubectl(t, "create", "secret", "generic", "kept", "--from-literal", "value=kept")
	was := k.applied.Cluster.EngineConfig
	changed := map[string]string{
		"k3s":          strings.Replace(was, "secrets-encryption: true\n", "", 1),
		"rke2":         was + "kube-apiserver-arg: [encryption-provider-config=/etc/keys]\n",
		kubeadm.distro: "apiServer: {extraArgs: [{name: encryption-provider-config, value: /etc/keys}]}",
	}[k.engine.distro]
	for _, mode := range []string{"live", "manifest"} {
		c := k.applied.with(t, func(c *config) { c.Cluster.EngineConfig, c.Provider.DriftDetection = changed, mode })
		k.ws.tryPlan(t, c).mustRefuse(t, "cannot change on a live cluster", "c1, c2: .*encryption[a-z-]* would change")
	}
	equal(t, "the Secret", k.kubectl(t, "get", "secret", "kept", "-o", "jsonpath={.data.value}"), "a2VwdA==")
	if soak() && k.engine.distro != kubeadm.distro {
		k.changedByHand(t, "secrets-encryption-provider: secretbox\n")
	}
}

func (k *keeping) changedByHand(t *testing.T, line string) {
	k.applied.Cluster.EngineConfig += line
	k.ws.tryPlan(t, k.applied).mustRefuse(t, "secrets-encrypt, restart each host")
	for _, host := range []string{"c1", "c2"} {
		k.sh(t, host, `printf %s "$1" >>"$2"; timeout 120 systemctl restart "$3"`, line, k.engine.configFile, k.engine.live.serverUnit)
	}
	k.restartsNothing(t, []string{"c1", "c2"}, func() { k.ws.apply(t, k.applied) })
	k.ws.emptyPlan(t, k.applied)
}

func (k *keeping) workerToken(t *testing.T) {
	k.mustLackServerToken(t, "w1", secret+"-token")
	k.mustOutliveBootstrapToken(t, k.ws, k.applied, "w1")
	k.mustLackServerToken(t, "w1", secret+"-token")
}

func (s *site) mustLackServerToken(t *testing.T, worker, token string) {
	t.Helper()
	equal(t, "files on "+worker+" with the server token", s.sh(t, worker, `grep -rlsF "$1" /etc /var/lib/cargoship /var/lib/rancher /run/cargoship || :`, token), "")
}

// mustOutliveBootstrapToken fails unless a worker whose token is gone can restart, and gets its Node back from an apply.
func (s *site) mustOutliveBootstrapToken(t *testing.T, ws *workspace, c config, worker string) {
	t.Helper()
	s.kubectl(t, "-n", "kube-system", "delete", "secrets", "--field-selector", "type=bootstrap.kubernetes.io/token")
	s.sh(t, worker, `timeout 60 systemctl restart "$1"`, s.engine.workerUnit)
	s.kubectl(t, "delete", "node", worker)
	ws.apply(t, c)
	s.kubectl(t, "wait", "node/"+worker, "--for", "condition=Ready", "--timeout", "20s")
}

func (k *keeping) snapshots(t *testing.T) {
	leaving := k.applied.with(t, func(c *config) { c.Cluster.Hosts["c2"].State = "absent" })
	files := map[string]string{
		"/var/lib/cargoship/snapshots/20200101T000000Z.db": "c2/20200101T000000Z.db",
		handedOver + "c9/20190101T000000Z/state.db":        "c9/20190101T000000Z/state.db",
	}
	if k.engine.distro != kubeadm.distro {
		files[k.engine.live.snapshots+"/before-the-move"] = "c2/before-the-move"
		files[chosenSnapshots+"/etcd-snapshot-c2-1600000000.zip"] = "c2/etcd-snapshot-c2-1600000000.zip"
		k.failedSnapshot(t, leaving)
	}
	const digest = `sha256sum <"$1"`
	sums := map[string]string{}
	for file, name := range files {
		sums[name] = k.sh(t, "c2", `mkdir -p "${1%/*}"; head -c 3000000 /dev/urandom >"$1"; `+digest, file)
	}

	k.sh(t, "c1", `mkdir -p "$1"; mount -t tmpfs -o size=1m tmpfs "$1"`, handedOver+"c2")
	k.restartsNothing(t, []string{"c2"}, func() {
		k.ws.tryApply(t, leaving).mustRefuse(t, "could not be moved to c1", "needs 258 MiB free")
	})
	k.sh(t, "c1", `umount "$1"`, handedOver+"c2")

	mustSay(t, "c2's change", k.ws.plan(t, leaving).after(t).Changes["c2"], "move its snapshots")
	k.ws.run("apply", planFile).mustSucceed(t)
	k.mustHaveVoters(t, "c1")
	for name, sum := range sums {
		equal(t, name+" on c1", k.sh(t, "c1", digest, handedOver+name), sum)
	}
	equal(t, "readable by others", k.sh(t, "c1", `find "$1"* -type f -perm /077`, handedOver), "")
	equal(t, "left on c2", k.sh(t, "c2", `ls -d /var/lib/cargoship 2>/dev/null || :`), "")
}

// failedSnapshot has the engine save to a disk without room, of which its exit status says nothing.
func (k *keeping) failedSnapshot(t *testing.T, leaving config) {
	const count = `ls "$1" | wc -l`
	k.sh(t, "c1", `mkdir -p "$1"; mount -t tmpfs -o size=32k tmpfs "$1"; for n in 1 2 3 4 5 6; do echo old >"$1/cargoship-c1-100000000$n.zip"; done`, chosenSnapshots)
	k.ws.tryApply(t, leaving).mustRefuse(t, "no snapshot was taken")
	equal(t, "earlier snapshots", k.sh(t, "c1", count, chosenSnapshots), "6")
	k.mustHaveVoters(t, "c1", "c2")
	k.sh(t, "c1", `mount -o remount,size=64m "$1"`, chosenSnapshots)
	t.Cleanup(func() { equal(t, "snapshots kept", k.sh(t, "c1", count, chosenSnapshots), "5") })
}
