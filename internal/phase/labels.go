package phase

import (
	"cmp"
	"slices"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/drift"
	"terraform-provider-cargoship/internal/facts"
	"terraform-provider-cargoship/internal/step"
)

// labelNodes keeps labels and taints through the API, which restarts nothing.
func labelNodes(v *View) []step.Step {
	var steps []step.Step
	for _, h := range v.Hosts.Where(present) {
		node := &facts.Node{}
		if h.Joined {
			if h.Facts == nil || v.Cluster.Nodes == nil || h.Node == nil && !h.Work.Restart {
				continue
			}
			node = cmp.Or(h.Node, node)
		}
		if changes := drift.CompareLabels(h.Settings, node).Changes; len(changes) > 0 {
			steps = append(steps, step.Step{Kind: step.Label, Host: h.Key, Note: list(changes)})
		}
	}
	return steps
}

// claimsMarks reports whether h declares a label or taint that we have not set.
// Only then can its plan depend on those that others set.
func (h *Host) claimsMarks() bool {
	labels, taints := cmp.Or(h.Node, &facts.Node{}).Marks(facts.Ours)
	for key := range h.Labels {
		if _, ours := labels[key]; !ours {
			return true
		}
	}
	return slices.ContainsFunc(h.Taints, func(want cluster.Taint) bool {
		return !slices.ContainsFunc(taints, func(t cluster.Taint) bool { return t.ID() == want.ID() })
	})
}
