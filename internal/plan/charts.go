package plan

import (
	"slices"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/collection"
	"terraform-provider-cargoship/internal/step"
)

// awaitCharts comes after the wait for the Nodes, since Helm runs in pods.
func awaitCharts(f *Fleet, h *Host) step.Step {
	s := step.Charts{Charts: f.awaitedCharts(h)}
	if len(s.Charts) == 0 {
		return nil
	}
	for _, text := range f.Spec.SecretManifests {
		objects, _ := cluster.Objects([]byte(text)) // it has been validated
		s.Secret = append(s.Secret, cluster.ChartsOf(objects)...)
	}
	for _, m := range h.Want.Manifests {
		if m.Packaged && len(f.Spec.SecretValues) > 0 {
			s.Secret = append(s.Secret, cluster.ChartsOf(m.Objects)...)
		}
	}
	s.Target = f.target(h)
	return s
}

// awaitedCharts are the HelmCharts that a controller changes in this plan, or has changed and not seen installed.
// An upgrade of the engine runs all their Jobs again.
func (f *Fleet) awaitedCharts(h *Host) (charts []cluster.Object) {
	if !f.Spec.WaitForNodeReady || !observed(h) || !h.Joined && !f.initialises(h) {
		return nil
	}
	added, changed := h.unapplied()
	owed := h.recordOrEmpty().AwaitsCharts
	for _, m := range h.Want.Manifests {
		for _, chart := range cluster.ChartsOf(m.Objects) {
			if h.Work.Upgrade || slices.Contains(added, m.File) || slices.Contains(changed, m.File) || slices.Contains(owed, chart) {
				charts = append(charts, chart)
			}
		}
	}
	return collection.Unique(charts)
}
