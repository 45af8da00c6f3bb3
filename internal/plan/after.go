package plan

import (
	"slices"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/step"
	"terraform-provider-cargoship/internal/survey"
)

// Without is the configuration once these steps have taken hosts out of the cluster.
func (f *Fleet) Without(done []step.Step) *cluster.Spec {
	gone := Departures(done)
	return withRemoved(*f.Spec, func(h cluster.Host) bool { return h.Removed || h.Leaving() && gone[h.Key] })
}

func withRemoved(spec cluster.Spec, removed func(cluster.Host) bool) *cluster.Spec {
	spec.Hosts = slices.Clone(spec.Hosts)
	for i, h := range spec.Hosts {
		spec.Hosts[i].Removed = removed(h)
	}
	return &spec
}

// Departures has the keys of the hosts that these steps take out of the cluster.
func Departures(steps []step.Step) map[string]bool {
	gone := map[string]bool{}
	for _, s := range steps {
		gone[s.On().Host] = gone[s.On().Host] || s.Traits().Departs
	}
	return gone
}

// After is the fleet as a run has left it. spec says which hosts are removed by now.
func (f *Fleet) After(spec *cluster.Spec, seen survey.Snapshot, uid string) *Fleet {
	in := f.Input
	in.Spec, in.Seen = spec, seen
	after := Identify(in)
	after.Version, after.UID, after.deferred = f.Version, uid, f.deferred
	return after
}
