//go:build lab

package acceptance

import (
	"os"
	"strings"
	"testing"
)

func (l *life) deletedHost(t *testing.T) {
	const refusal = `Node "` + firstNode + `" \(worker, [\d.]+\) matches no entry in hosts`
	c := l.applied.with(t, func(c *config) {
		delete(c.Cluster.Hosts, "w1")
		c.Cluster.Manifests["early"] = configMap("early", "applied")
	})
	l.onlyReads(t, l.members, func() { l.ws.tryPlan(t, c).mustRefuse(t, refusal, "allow_unmanaged_nodes") })

	t.Run("at apply when hosts is unknown at plan", func(t *testing.T) {
		c.LateHosts = true
		l.leavesAlone(t, l.members, func() {
			l.ws.tryPlan(t, c, "-out", planFile).mustSucceed(t)
			defer l.ws.apply(t, l.applied) // drops the source of hosts from state
			l.ws.run("apply", planFile).mustRefuse(t, refusal)
			equal(t, "manifest of the refused apply", l.configMapValue(t, "early"), "")
		})
	})
	l.mustBeWhole(t)
}

func (l *life) handJoinedNode(t *testing.T) {
	defer func() {
		must(t, l.lab.Stop(l.ctx, "w3"))
		l.kubectl(t, "delete", "node", "w3", "--ignore-not-found")
	}()
	l.engine.joinByHand(t, l.site, "c1", "w2", "w3")
	l.node(t, "w3")

	const named = `Node "w3" \(worker, [^)]+\) matches no entry in hosts`
	l.ws.tryPlan(t, l.applied).mustRefuse(t, named)
	l.ws.apply(t, l.applied.with(t, func(c *config) { c.Cluster.AllowUnmanagedNodes = true })).mustWarn(t, named)
	equal(t, "unmanaged node", l.kubectl(t, "get", "node", "w3", "--ignore-not-found", "-o", "name"), "node/w3")
}

func (l *life) stalePlan(t *testing.T) {
	c := l.applied.with(t, func(c *config) { c.Cluster.Hosts["w2"].Labels = map[string]string{"plan": "stale"} })
	equal(t, "hosts in changes", l.ws.plan(t, c).after(t).changedHosts(), "w2")

	l.sh(t, "w2", `systemctl disable "$1"`, l.engine.workerUnit)
	defer l.sh(t, "w2", `systemctl enable "$1"`, l.engine.workerUnit)
	l.leavesAlone(t, l.members, func() {
		l.ws.run("apply", planFile).mustRefuse(t, `\bw2\b`, "changed since the last refresh; plan again")
	})
	equal(t, "label of the refused plan", l.node(t, "w2").Metadata.Labels["plan"], "")
}

func (l *life) secondWorkspace(t *testing.T) {
	second := l.workspace(t, "second", l.applied)
	l.onlyReads(t, l.members, func() { second.tryApply(t, l.applied).mustRefuse(t, "Cluster already exists", "import") })
	equal(t, "id in the second state", second.stored(t).ID, "")
}

// mustPlanBlind fails unless a plan names exactly the silent hosts, and keeps the cluster.
func (l *life) mustPlanBlind(t *testing.T, silent ...string) {
	t.Helper()
	p := l.ws.plan(t, l.applied)
	for _, host := range silent {
		p.mustWarn(t, `could not be observed.*\b`+host+`\b`)
	}
	if action := p.action(t, clusterAddress); action != "no-op" && action != "update" {
		t.Errorf("the plan would %s the cluster", action)
	}
	planned := p.after(t)
	equal(t, "id", planned.ID, l.uid)
	equal(t, "unreachable_hosts", strings.Join(planned.Unreachable, " "), strings.Join(silent, " "))
	l.ws.run("apply", planFile).mustSucceed(t)
	equal(t, "id in state", l.ws.stored(t).ID, l.uid)
}

func (l *life) movedKey(t *testing.T) {
	key := l.applied.Provider.SSH.KeyPath
	must(t, os.Rename(key, key+".moved"))
	defer func() { must(t, os.Rename(key+".moved", key)) }()
	l.mustPlanBlind(t, l.members...)
}

func (l *life) silentHost(t *testing.T) {
	must(t, l.lab.Stop(l.ctx, "w2"))
	defer func() {
		must(t, l.lab.Start(l.ctx, "w2"))
		l.sh(t, "w2", "systemctl is-system-running --wait || :")
		l.kubectl(t, "wait", "node/w2", "--for", "condition=Ready")
	}()
	l.mustPlanBlind(t, "w2")
}
