package plan

import (
	"slices"

	"terraform-provider-cargoship/internal/problem"
	"terraform-provider-cargoship/internal/step"
)

// Review is a plan as it was shown.
type Review struct {
	Steps []step.Reviewed
	// ManifestMode is set when it was made without the hosts. Other steps are then
	// left for later with a warning, where they would otherwise stop the run.
	ManifestMode bool
}

func (r *Review) byHost() map[string][]step.Reviewed {
	steps := map[string][]step.Reviewed{}
	for _, s := range r.Steps {
		steps[s.Host] = append(steps[s.Host], s)
	}
	return steps
}

// snapshotsOn reports whether the reviewed snapshot is taken on h. It stays there when an earlier controller comes back.
func (r *Review) snapshotsOn(h *Host) bool {
	return r != nil && slices.ContainsFunc(r.Steps, func(s step.Reviewed) bool { return s.Host == h.Key && s.Effects.Has(step.EffectSnapshot) })
}

// checkStillSeen refuses a plan that has lost sight of a host with reviewed steps. It comes before
// the checks that would blame what follows from leaving that host as it is.
func checkStillSeen(f *Fleet) (found problem.List) {
	if f.Review == nil || f.Review.ManifestMode {
		return nil
	}
	reviewed := f.Review.byHost()
	for _, h := range f.Hosts.Where(not((*Host).IsNew), not(observed), (*Host).Dialable) {
		if len(reviewed[h.Key]) > 0 {
			found.Add(problem.HostChanged.Because(h.Key, h.Err))
		}
	}
	return found
}

// checkReviewed refuses a plan that would do more to a joined host than was reviewed.
func checkReviewed(f *Fleet, p step.Plan) (found problem.List) {
	if f.Review == nil || f.Review.ManifestMode {
		return nil
	}
	reviewed := f.Review.byHost()
	// What an interrupted run has left running goes on between plan and apply, so there the step's kind and effects are the bound.
	resumed := f.Hosts.Where(func(h *Host) bool { return h.pending() != "" }).byKey()
	for _, s := range p.Steps() {
		now := step.Review(s)
		allows := func(r step.Reviewed) bool { return r.Is(now) || resumed[now.Host] != nil && r.Covers(now) }
		if _, isNew := p.Arrivals[now.Host]; !isNew && !slices.ContainsFunc(reviewed[now.Host], allows) {
			found.Add(problem.HostChanged.On(s.On().Host, "it now needs a step that was not in the plan (%s).", s.Note()))
		}
	}
	return found
}
