//go:build lab

package acceptance

import (
	"fmt"
	"path/filepath"
	"strings"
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
	generated := g.generating(t)
	generated.generate(t)
	generated.run("apply", planFile).mustSucceed(t)
	generated.run("plan", "-detailed-exitcode").mustSucceed(t)
	file := filepath.Join(generated.dir, generatedFile)
	writeFile(t, file, strings.Replace(readFile(t, file), `"30004"`, `"30005"`, 1), 0o644)
	generated.run("plan").mustSucceed(t).mustWarn(t, "removes 1 of its ports", "update its firewall")

	g.refusesForgotten(t)
	g.ws.apply(t, g.applied)
	equal(t, "hosts changed by the original configuration", g.ws.stored(t).changedHosts(), "")
	g.mustBePublished(t, "w4", admittedPorts)
}

// generating is a workspace with an import block and no resource.
func (g *guarded) generating(t *testing.T) *workspace {
	t.Helper()
	w := &workspace{site: g.site, dir: g.path("generated"), cli: g.launcher(t, "tofu", g.path("generated"))}
	writeFile(t, filepath.Join(w.dir, "main.tf"), fmt.Sprintf(importRoot, providerSource, g.lab.KeyPath, "null"), 0o644)
	writeFile(t, filepath.Join(w.dir, importFile), fmt.Sprintf("import {\n  to = %s\n  id = %q\n}\n", clusterAddress, "ssh://"+g.ipv4("c1")), 0o644)
	w.run("init").mustSucceed(t)
	return w
}

// refusesForgotten imports the cluster into a new state, under a configuration that lacks some settings.
func (g *guarded) refusesForgotten(t *testing.T) {
	t.Helper()
	g.ws = g.workspace(t, "recovered", g.applied)
	g.ws.run("import", clusterAddress, "ssh://"+g.ipv4("c1")).mustSucceed(t)
	g.ws.tryApply(t, g.applied.with(t, func(c *config) {
		c.Cluster.TrustedSources = c.Cluster.TrustedSources[:1]
		c.Cluster.Hosts["w1"].Ports = nil
		c.Cluster.Hosts["w2"].Rules = c.Cluster.Hosts["w2"].Rules[1:]
	})).mustRefuse(t, "left out after the import", "3 of its ports", "1 of its firewall_rules", "1 of its trusted_sources")
}
