package phase

import (
	"terraform-provider-cargoship/internal/step"
)

// recordHosts finishes a create, adopts members that are new to the
// configuration, and carries a new cluster name to the hosts.
func recordHosts(role func(*Host) bool) func(*View) []step.Step {
	return func(v *View) []step.Step {
		var steps []step.Step
		for _, h := range v.Hosts.Where(role, present) {
			note := ""
			switch r := h.Record(); {
			case v.Creating():
				note = "mark the cluster as created"
			case h.Joined && h.IsNew():
				note = "adopt"
				if v.Package != nil && h.Facts.Adopting() {
					note += "; the next plan compares it with the package"
				}
			case h.Joined && r != nil && (r.ClusterName != v.Spec.Name || !r.Created):
				note = "record the cluster's name"
			default:
				continue
			}
			steps = append(steps, step.Step{Kind: step.Record, Host: h.Key, Note: note})
		}
		return steps
	}
}
