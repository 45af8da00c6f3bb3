package phase

import (
	"terraform-provider-cargoship/internal/drift"
	"terraform-provider-cargoship/internal/step"
)

// applyManifests brings the manifests on each running controller up to date.
// It comes before the joins, which may need the network or address they provide.
func applyManifests(v *View) []step.Step {
	var steps []step.Step
	for _, h := range v.Hosts.Where(controller, present, func(h *Host) bool { return h.Joined || h == v.initialiser() }) {
		switch {
		case h.Facts != nil:
			if names := drift.Manifests(h.Want, h.Files, h.Record(), v.Dropped(h)); len(names) > 0 {
				steps = append(steps, step.Step{Kind: step.Manifests, Host: h.Key, Note: "manifests " + list(names)})
			}
		case !h.Joined && len(v.Spec.Manifests)+len(v.Package.Manifests)+len(v.Package.AddOns) > 0:
			steps = append(steps, step.Step{Kind: step.Manifests, Host: h.Key, Note: "all manifests"})
		}
	}
	return steps
}
