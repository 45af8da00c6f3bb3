package engine

import (
	"context"
	"errors"
	"maps"
	"time"

	"terraform-provider-cargoship/internal/facts"
	"terraform-provider-cargoship/internal/phase"
)

// silenceNoticed is well beyond the 50 seconds after which Kubernetes gives a silent Node up.
const silenceNoticed = 90 * time.Second

// awaitReplaced gives the cluster time to notice that a machine is gone, which
// the same apply may have destroyed a moment ago. It returns what was seen last.
func (e Engine) awaitReplaced(ctx context.Context, links *links, in phase.Input) facts.Snapshot {
	// The plan refuses one that stays.
	_ = poll(ctx, min(silenceNoticed, in.Spec.Timeout), func(context.Context) error {
		if !phase.Outlived(in) {
			return nil
		}
		maps.DeleteFunc(in.Seen, func(_ facts.Key, o facts.Observation) bool { return o.Cluster != nil })
		in.Seen = e.observe(ctx, links, in.Spec.Hosts, in.Seen)
		return errors.New("a replaced machine looks alive")
	})
	return in.Seen
}
