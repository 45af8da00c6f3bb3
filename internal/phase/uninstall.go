package phase

import (
	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/step"
)

// checkResettable names the machines that a destroy leaves alone. Their
// addresses come from state, and may belong to other machines by now.
func checkResettable(v *View) {
	const summary = "Host left alone"
	problems := &v.warnings
	advice := "If it still exists, the engine is still installed on it."
	if len(v.Hosts.Where(observed)) == 0 {
		problems = &v.refusals
		advice = "No host answered, so the cluster stays in state. Destroy again once they do, or apply on_destroy = \"forget\" first if they are gone."
	}
	for _, h := range v.Hosts {
		switch {
		case h.Removed, h.State == cluster.Lost:
		case h.State == cluster.Paused:
			problems.Addf(h.Key, summary, "it is paused, so it is not contacted.\n\n%s", advice)
		case h.Facts == nil:
			problems.Addf(h.Key, summary, "%v\n\n%s", h.Err, advice)
		case !v.Owns(h) && (h.Record() != nil || holdsCluster(h)):
			v.warnings.Addf(h.Key, summary, "the machine at %s is part of %s, not of the one being destroyed.", h.Target.Address, whose(h))
		}
	}
}

// uninstall wipes the machines that prove to be part of the cluster.
func uninstall(role func(*Host) bool) func(*View) []step.Step {
	return func(v *View) []step.Step {
		var steps []step.Step
		for _, h := range v.Hosts.Where(role, v.Owns) {
			steps = append(steps, step.Step{Kind: step.Uninstall, Host: h.Key, Note: h.named("uninstall"), Disrupts: true})
		}
		return steps
	}
}
