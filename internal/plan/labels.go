package plan

import (
	"cmp"
	"slices"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/problem"
	"terraform-provider-cargoship/internal/step"
	"terraform-provider-cargoship/internal/survey"
)

// label keeps labels and taints through the API, which restarts nothing.
func label(f *Fleet, h *Host) step.Step {
	node := &survey.Node{}
	if f.restoration != nil && (observed(h) || !h.Joined) { // its Node is as the data has it
		return step.Label{Target: f.target(h), Labels: h.Labels, Taints: h.Taints, Differs: node.Remark(h.Labels, h.Taints)}
	}
	if h.Joined {
		if h.Facts == nil || f.Cluster.Nodes == nil || h.Node == nil && !h.Work.Restart {
			return nil
		}
		node = cmp.Or(h.Node, node)
	}
	if differs := node.Remark(h.Labels, h.Taints); differs.Any() {
		return step.Label{Target: f.target(h), Labels: h.Labels, Taints: h.Taints, Differs: differs}
	}
	return nil
}

// claimsMarks reports whether h declares a label or taint that we have not set.
// Only then can its plan depend on those that others set.
func (h *Host) claimsMarks() bool {
	labels, taints := cmp.Or(h.Node, &survey.Node{}).Marks(survey.Ours)
	for key := range h.Labels {
		if _, ours := labels[key]; !ours {
			return true
		}
	}
	return slices.ContainsFunc(h.Taints, func(want cluster.Taint) bool {
		return !slices.ContainsFunc(taints, func(t cluster.Taint) bool { return t.ID() == want.ID() })
	})
}

// checkProfiles names an empty list that cancels a profile's, which is what a module's default of [] does unasked.
func checkProfiles(f *Fleet) (found problem.List) {
	for _, h := range f.Hosts.Where((*Host).IsPresent) {
		for _, attribute := range h.Cancelled {
			found.Add(problem.ProfileCancelled.On(h.Key, "%s = [] cancels those of the profile %q.", attribute, h.Profile))
		}
	}
	return found
}
