package engine

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"terraform-provider-cargoship/internal/plan"
	"terraform-provider-cargoship/internal/survey"
)

// awaitMoved gives the same machine at a new address time to boot, since the apply that is planning again may just have restarted it.
func awaitMoved(ctx context.Context, s survey.Surveyor, in plan.Input) {
	const bootTime = 2 * time.Minute
	known, group := in.Memory.Recall(in.Spec.Hosts), s.Group()
	for _, h := range in.Spec.Hosts {
		if r := known[h.Key]; r != nil && r.InstanceID != nil && h.IsPresent() && h.Dialable() && !h.Replaced && r.Place != h.Place() {
			group.Go(func() error { return s.Pool.Await(ctx, h.Key, h.Target, min(bootTime, in.Spec.Timeout)) })
		}
	}
	_ = group.Wait() // the probe finds the same
}

// stillSeen is what a plan takes over from the refresh. A joined host that
// the refresh missed stays unobserved, as the reviewer saw it.
func stillSeen(in plan.Input, kept Kept, refreshed survey.Snapshot) survey.Snapshot {
	seen, known := survey.Snapshot{}, in.Memory.Recall(in.Spec.Hosts)
	for _, h := range in.Spec.Hosts {
		key := survey.KeyOf(h.Target)
		if was, ok := kept.Fingerprints[key]; ok && !was.Observed && known[h.Key] != nil {
			seen[key] = survey.Observation{Err: errors.New("it did not answer at the last refresh")}
		}
	}
	maps.Copy(seen, refreshed)
	for _, h := range in.Spec.Hosts {
		if h.Replaced { // the refresh insisted on the old machine's key
			delete(seen, survey.KeyOf(h.Target))
		}
	}
	return seen
}

// withBudgets is seen with the disruption budgets as the refresh found them. They
// come and go, and the plan that is made again at apply must store the same warnings.
func withBudgets(seen survey.Snapshot, kept Kept) survey.Snapshot {
	for key, o := range seen {
		if o.Cluster != nil && len(kept.Fingerprints) > 0 {
			o.Cluster = new(*o.Cluster)
			o.Cluster.BlockingBudgets, seen[key] = kept.Budgets, o
		}
	}
	return seen
}

// asReviewed takes out of what was seen the changes since the refresh that no step depends on: an
// engine that has come up, and the silence of a worker that needs nothing. It names those workers.
func asReviewed(in plan.Input, refreshed map[survey.Key]survey.Fingerprint) (_ survey.Snapshot, quiet []string) {
	for key, o := range in.Seen {
		in.Seen[key] = o.Rewound(refreshed[key])
	}
	quiet = plan.Quiet(in, refreshed)
	for _, h := range in.Spec.Hosts {
		if slices.Contains(quiet, h.Key) {
			in.Seen[survey.KeyOf(h.Target)] = survey.Observation{}
		}
	}
	return in.Seen, quiet
}
