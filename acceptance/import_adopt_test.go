//go:build lab

package acceptance

import (
	"slices"
	"strings"
	"testing"
	"time"

	"filippo.io/age"
)

// change applies the saved plan of an edit, after which the cluster must be as it was built and plan nothing.
// Whatever the edit is meant to alter must already be in nodes and apiFlags.
func (a *adoption) change(t *testing.T, edit func(*clusterBlock)) plan {
	t.Helper()
	c := a.applied.with(t, func(c *config) { edit(&c.Cluster) })
	p := a.ws.plan(t, c)
	applied := a.ws.run("apply", planFile).mustSucceed(t)
	a.applied = c
	a.mustKeepWhatItHad(t)
	a.ws.mustHoldNo(t, []string{joinSecret}, p.String(), applied.String())
	a.ws.tryPlan(t, c, "-detailed-exitcode").mustSucceed(t)
	return p
}

// These only plan: an apply that was wrongly let through would spoil the later stages.
func (a *adoption) refusals(t *testing.T) {
	a.untouched(t, func() {
		for declared, refusal := range a.fixture.refused {
			c := a.applied.with(t, func(c *config) { c.Cluster.Package, c.Cluster.EngineConfig = a.pkg, declared })
			a.ws.tryPlan(t, c).mustRefuse(t, refusal)
		}
	})
}

func (a *adoption) firstPackage(t *testing.T) {
	if a.theirs["c1:"+cliOverride] != "" {
		// It gains the line that keeps the engine from uninstalling a failed release, and nothing else.
		a.theirs["c1:"+cliOverride] = "600 " + a.sh(t, "c1", `sed '/^spec:/a\  failurePolicy: abort' "$1" | sha256sum`, cliOverride)
	}
	a.restartsNothing(t, a.originals(), func() {
		a.nodes["w2"] = "w2"
		p := a.change(t, func(c *clusterBlock) { c.Package, c.Hosts["w2"] = a.pkg, a.host("w2") })
		equal(t, "disrupted_hosts", toJSON(t, p.after(t).Disrupted), "[]")
		if slices.Contains(a.fixture.sections, "policies.yaml") {
			p.mustWarn(t, "not switched on")
		}
	})
	if a.fixture.data != "" {
		a.mustLackServerToken(t, "w2", "server-"+joinSecret)
		a.mustOutliveBootstrapToken(t, a.ws, a.applied, "w2")
	}
}

func (a *adoption) upgrade(t *testing.T) {
	soakOnly(t)
	version := func(node string) string { return a.node(t, node).Status.NodeInfo.KubeletVersion }
	old, newer := version("c1"), a.packageOf(t, "new")
	// The CLI's account of the package is no longer an equivalent one.
	a.theirs = a.theirs.without(cliRelease)
	a.change(t, func(c *clusterBlock) { c.Package = newer })

	now := version("c1")
	equal(t, "the version moved", now != old, true)
	for _, node := range a.nodes {
		equal(t, "version of "+node, version(node), now)
		equal(t, node+" is cordoned", a.node(t, node).Spec.Unschedulable, false)
	}
	mustSay(t, "the API server's version", a.kubectl(t, "get", "--raw", "/version"), strings.Split(now, "+")[0])
	if a.engine.distro == "k3s" {
		equal(t, "datastore", a.datastore(t), "state.db")
	}
}

// datastore lists which of SQLite and etcd a k3s server has data for.
func (a *adoption) datastore(t *testing.T) string {
	t.Helper()
	return a.sh(t, "c1", `cd "$1/server/db"; ls -d state.db etcd/member 2>/dev/null || :`, a.fixture.data)
}

func (a *adoption) unitFlag(t *testing.T) {
	const key, value = "service-node-port-range", "21000-21999"
	a.apiFlags[key] = value
	a.restartsNothing(t, []string{"w1", "w2"}, func() {
		a.change(t, func(c *clusterBlock) { c.EngineConfig += key + ": " + value + "\n" }).mustMatchOutput(t, "from its unit")
	})
}

func (a *adoption) toEtcd(t *testing.T) {
	backups := func() []string {
		return strings.Fields(a.sh(t, "c1", `grep -rls '^SQLite format 3' /var/lib/cargoship/snapshots || :`))
	}
	earlier := backups()
	a.change(t, func(c *clusterBlock) { c.EngineConfig += "cluster-init: true\n" })

	equal(t, "datastore", a.datastore(t), "etcd/member")
	a.mustHaveEtcdMember(t)
	if !slices.ContainsFunc(backups(), func(file string) bool { return !slices.Contains(earlier, file) }) {
		t.Errorf("no copy of the database was added to %q", earlier)
	}
}

// mustHaveEtcdMember is mustHaveVoters for a data directory of the fixture's choice.
func (a *adoption) mustHaveEtcdMember(t *testing.T) {
	t.Helper()
	tls := a.fixture.data + "/server/tls/etcd/"
	members := a.gatewayMembers(t, "c1", []string{"k3s", "kubectl"}, "2382", tls+"server-ca.crt", tls+"client")
	if len(members) != 1 || members[0].IsLearner || !strings.HasPrefix(members[0].Name, "c1-") {
		t.Errorf("etcd members: got %+v, want c1 as the one voter", members)
	}
}

func (a *adoption) removeWorker(t *testing.T) {
	delete(a.nodes, "w1")
	a.restartsNothing(t, a.members(), func() {
		a.change(t, func(c *clusterBlock) { c.Hosts[firstNode].State = "absent" })
	})
	const left = `for path; do if [ -e "$path" ] || [ -L "$path" ]; then echo "$path"; fi; done`
	equal(t, "left on w1", a.sh(t, "w1", left, slices.Concat(a.fixture.gone, []string{"/var/lib/cargoship"})...), "")
	equal(t, "unit on w1", a.sh(t, "w1", `systemctl show -P LoadState "$1"`, a.engine.workerUnit), "not-found")
	equal(t, "running on w1", a.sh(t, "w1", `ps -C kubelet,k3s,k3s-agent,rke2 -o comm= || :`), "")
}

// rollsBack has SQLite on one fixture, and flags in the unit.
func (a *adoption) rollsBack(t *testing.T) {
	soakOnly(t)
	key, err := age.GenerateX25519Identity()
	must(t, err)
	a.ws.env = []string{"CARGOSHIP_BACKUP_IDENTITY=" + key.String()}
	d := &disaster{years: &years{life: &life{site: a.site, ws: a.ws}}, key: key}
	d.write(t, "before")
	time.Sleep(3 * time.Second) // the stand-in's SQLite is that far behind
	backup := d.backUp(t, a.path("backups"))
	d.write(t, "after")
	a.change(t, func(c *clusterBlock) { c.Restore = &restoreBlock{From: backup} })
	equal(t, "writes from before and after", a.configMapValue(t, "before")+"/"+a.configMapValue(t, "after"), "written/")
}
