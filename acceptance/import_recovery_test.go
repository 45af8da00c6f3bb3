//go:build lab

package acceptance

import (
	"fmt"
	"path/filepath"
	"testing"
)

// The imported keys are node names, so the original configuration also renames one.
func (l *life) recoversLostState(t *testing.T) {
	w := l.workspace(t, "recovered", l.applied)
	l.restartsNothing(t, l.members, func() {
		l.onlyReads(t, l.members, func() {
			w.run("import", clusterAddress, "ssh://"+l.lab.Hosts["c1"].Address).mustSucceed(t)
		})
		l.leavesAlone(t, l.members, func() { w.apply(t, l.applied) })
	})
	w.emptyPlan(t, l.applied)
	equal(t, "id in the recovered state", w.stored(t).ID, l.uid)
	l.mustBeWhole(t)
}

// survivesLostState leaves the cluster in a state that was imported.
func (g *guarded) survivesLostState(t *testing.T) {
	id := "ssh://" + g.ipv4("c1")
	generated := &workspace{site: g.site, dir: g.path("generated"), cli: g.launcher(t, "tofu", g.path("generated"))}
	writeFile(t, filepath.Join(generated.dir, "main.tf"), fmt.Sprintf(importRoot, providerSource, g.lab.KeyPath, "null"), 0o644)
	writeFile(t, filepath.Join(generated.dir, importFile), fmt.Sprintf("import {\n  to = %s\n  id = %q\n}\n", clusterAddress, id), 0o644)
	generated.run("init").mustSucceed(t)
	generated.run("plan", "-generate-config-out", generatedFile, "-out", planFile).mustSucceed(t).mustWarn(t, "Firewalls are as configured")
	generated.run("apply", planFile).mustSucceed(t)
	equal(t, "hosts changed by a generated configuration", generated.stored(t).changedHosts(), "")
	generated.run("plan", "-detailed-exitcode").mustSucceed(t)

	g.ws = g.workspace(t, "recovered", g.applied)
	g.ws.run("import", clusterAddress, id).mustSucceed(t)
	g.ws.tryApply(t, g.applied.with(t, func(c *config) {
		c.Cluster.TrustedSources = c.Cluster.TrustedSources[:1]
		c.Cluster.Hosts["w1"].Ports = nil
		c.Cluster.Hosts["w2"].Rules = c.Cluster.Hosts["w2"].Rules[1:]
	})).mustRefuse(t, "left out after the import", "3 of its ports", "1 of its firewall_rules", "1 of its trusted_sources")
	g.ws.apply(t, g.applied)
	equal(t, "hosts changed by the original configuration", g.ws.stored(t).changedHosts(), "")
	g.mustBePublished(t, "w4", admittedPorts)
}
