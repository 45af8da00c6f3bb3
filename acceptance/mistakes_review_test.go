//go:build lab

package acceptance

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"
)

// gated reports whether a gate stops the saved plan.
func (w *workspace) gated(t *testing.T, gate string) bool {
	t.Helper()
	cmd := exec.CommandContext(w.site.ctx, providerBinary, "plan-summary", "--fail-on", gate)
	cmd.Stdin = strings.NewReader(w.run("show", "-json", planFile).mustSucceed(t).stdout)
	out, err := cmd.CombinedOutput()
	if err != nil && cmd.ProcessState.ExitCode() != 3 {
		t.Fatalf("plan-summary: %v\n%s", err, out)
	}
	return err != nil
}

func (y *years) reviewerSees(t *testing.T) {
	y.ws.plan(t, y.applied.with(t, func(c *config) {
		c.Provider.DriftDetection, c.Cluster.EngineConfig = "manifest", fmt.Sprintf(y.live.maxPods, 61)
		c.Cluster.Manifests["first"] = configMap("first", "two") + "---\n" + configMap("second", "x")
	}))
	key := strings.TrimPrefix(y.live.podsKey, "kubelet.")
	mustSay(t, "the summary", y.ws.summary(t), ".yaml ("+key+")", "create ConfigMap default/second; update ConfigMap default/first", "Hosts were not compared")

	y.ws.plan(t, y.applied.with(t, func(c *config) { c.Cluster.OnDestroy = "uninstall" })).mustWarn(t, "A destroy will wipe the cluster")
	mustSay(t, "the summary", y.ws.summary(t), "🔴")
	equal(t, "on_destroy stops at the removal gate", y.ws.gated(t, "removal"), true)

	y.ws.plan(t, y.applied.with(t, func(c *config) {
		c.Cluster.Profiles = map[string]nodeBlock{"gpu": {Taints: []string{"gpu=true:NoSchedule"}}}
		c.Cluster.Hosts["w1"].Profile, c.Cluster.Hosts["w1"].Taints = "gpu", []string{}
	})).mustWarn(t, `Host w1: node_taints = \[\] cancels those of the profile "gpu"`)
	mustSay(t, "the summary", y.ws.summary(t), "cancels a setting of its profile")
}

func (y *years) unknownAddress(t *testing.T) {
	first := y.lab.Hosts["w1"].Address
	y.sh(t, "w1", `ip address add "${1}0/24" dev eth0`, first)
	for i, c := range []struct{ address, label, changed string }{
		{first, "", ""}, {first + "0", "", ""}, {first, "a", "c1 w1"},
	} {
		y.applied = y.applied.with(t, func(to *config) {
			to.Extra = fmt.Sprintf("resource \"terraform_data\" \"vm\" {\n  input = [%q, %d]\n}\n", c.address, i)
			if to.Cluster.Hosts["w1"].Address = "${terraform_data.vm.output[0]}"; c.label != "" {
				to.Cluster.Hosts["w1"].Labels, to.Cluster.Hosts["c1"].Labels = map[string]string{"rack": c.label}, map[string]string{"rack": c.label}
			}
		})
		equal(t, "hosts that change", y.ws.plan(t, y.applied).after(t).changedHosts(), c.changed)
		equal(t, "it stops at the removal gate", y.ws.gated(t, "removal"), false)
		y.ws.run("apply", planFile).mustSucceed(t)
		y.settled(t)
	}
	equal(t, "label", y.node(t, "w1").Metadata.Labels["rack"], "a")
	y.sh(t, "w1", `ip address delete "${1}0/24" dev eth0`, first)
}
