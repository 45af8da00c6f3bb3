package phase

import (
	"terraform-provider-cargoship/internal/drift"
	"terraform-provider-cargoship/internal/facts"
	"terraform-provider-cargoship/internal/step"
)

// labelNodes keeps labels and taints through the API, which restarts nothing.
func labelNodes(v *View) []step.Step {
	var steps []step.Step
	for _, h := range v.Hosts {
		node := &facts.Node{}
		if h.Joined {
			if node = h.Node; node == nil || h.Facts == nil {
				continue
			}
		}
		if changes := drift.CompareLabels(h.Settings, node).Changes; len(changes) > 0 {
			steps = append(steps, step.Step{Kind: step.Label, Host: h.Key, Note: list(changes)})
		}
	}
	return steps
}
