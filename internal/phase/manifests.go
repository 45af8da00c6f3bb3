package phase

import (
	"slices"
	"strings"

	"terraform-provider-cargoship/internal/cluster"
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
				steps = append(steps, v.manifestStep(h, names))
			}
		case !h.Joined && len(v.Spec.Manifests)+len(v.Spec.SecretManifests)+len(v.Package.Manifests)+len(v.Package.AddOns) > 0:
			steps = append(steps, step.Step{Kind: step.Manifests, Host: h.Key, Note: "all manifests"})
		}
	}
	return steps
}

func (v *View) manifestStep(h *Host, names []string) step.Step {
	deleted, kept := v.Undeclared(h)
	s := step.Step{Kind: step.Manifests, Host: h.Key, Note: "manifests " + list(names), Deletes: strings.Join(objectNames(deleted), "\n")}
	if len(deleted) > 0 {
		s.Note += "; delete " + list(objectNames(deleted))
	}
	if len(kept) > 0 {
		s.Note += "; keep " + list(objectNames(kept))
	}
	return s
}

func objectNames(objects []cluster.Object) []string {
	names := make([]string, len(objects))
	for i, o := range objects {
		names[i] = o.String()
	}
	return names
}

// Undeclared lists the objects that a controller has applied and that no
// manifest declares any more: those to delete, and those that stay for their data.
func (v *View) Undeclared(h *Host) (deleted, kept []cluster.Object) {
	if h.Record() == nil {
		return nil, nil
	}
	var had, wanted []cluster.Object
	for _, m := range h.Want.Manifests {
		wanted = append(wanted, m.Objects...)
	}
	for _, m := range h.Record().Manifests {
		if v.spared(m) && h.Want.File(m.File) == nil {
			wanted = append(wanted, m.Objects...)
		} else {
			had = slices.Concat(had, cluster.Without(m.Objects, had))
		}
	}
	for _, o := range cluster.Without(had, wanted) {
		if o.HoldsData() {
			kept = append(kept, o)
		} else {
			deleted = append(deleted, o)
		}
	}
	return deleted, kept
}
