package plan

import (
	"slices"

	"terraform-provider-cargoship/internal/problem"
	"terraform-provider-cargoship/internal/step"
)

// slot is a step's place in a plan.
type slot struct {
	phase step.Phase
	host  string
}

// deferring is p without the work that goes beyond a review made without the
// hosts. A step that another depends on is never left out: it stays if it disrupts
// nothing, and otherwise the run is refused. The steps that are left are then planned and checked as any are.
func (p Plan) deferring() Plan {
	f, whole := *p.Fleet, steps(p.Fleet, applyPhases)
	hosts, reviewed := f.Hosts.byKey(), f.Review.byHost()
	f.deferred, p.Problems = map[slot]step.Step{}, slices.Clone(p.Problems)
	covered := func(s step.Step) bool {
		now := step.Review(s)
		if s.Traits().Gives == step.GivesSnapshot { // on whichever controller leads
			return slices.ContainsFunc(f.Review.Steps, func(r step.Reviewed) bool { return r.Kind == now.Kind })
		}
		if s.Traits().Waits && len(reviewed[now.Host]) > 0 {
			return true
		}
		return hosts[now.Host].IsNew() && len(now.Deletes) == 0 || slices.ContainsFunc(reviewed[now.Host], func(r step.Reviewed) bool { return r.Covers(now) })
	}
	kept := slices.DeleteFunc(whole.Steps(), func(s step.Step) bool { return !covered(s) })
	for _, b := range slices.Backward(whole.Batches) {
		for _, s := range slices.DeleteFunc(b.Steps, covered) {
			key, deletes := s.On().Host, s.Effects().Has(step.EffectDeleteObjects)
			stages := s.Traits().Gives == step.GivesUploads
			needed := slices.ContainsFunc(kept, func(other step.Step) bool { return f.dependsOn(other, hosts[other.On().Host], s, hosts[key]) })
			switch {
			case deletes && len(reviewed[key]) > 0, needed && s.Effects().Disrupts():
				p.Problems.Add(problem.UnreviewedDependency.On(key, "it also needs: %s.", s.Note()))
			case needed && stages:
			case needed:
				kept = append(kept, s)
				p.Problems.Add(problem.StepAdded.On(key, "the planned steps depend on this one, which disrupts nothing: %s.", s.Note()))
			default:
				if f.deferred[slot{b.Phase, key}] = s; !stages {
					p.Problems.Add(problem.DriftLeft.On(key, "not repaired: %s.", s.Note()))
				}
			}
		}
	}
	p.Fleet = &f
	return p
}

// unfinished reports whether a host has not got all that was reviewed for it, since drift there had to wait.
func (f *Fleet) unfinished(h *Host) bool {
	for place, s := range f.deferred {
		if gives := s.Traits().Gives; gives != step.GivesUploads && gives != step.GivesObjects && place.host == h.Key {
			return slices.ContainsFunc(f.Review.Steps, func(r step.Reviewed) bool { return r.Host == h.Key })
		}
	}
	return false
}

// dependsOn reports whether the step other, on o, was planned on the ground that s runs on h.
func (f *Fleet) dependsOn(other step.Step, o *Host, s step.Step, h *Host) bool {
	has := other.Effects().Has
	joins, restarts := has(step.EffectJoin), other.Effects().Interrupts()
	leaves := controller(o) && !joins && has(step.EffectWipe, step.EffectDeleteNode)
	risksQuorum := leaves || controller(o) && (joins || restarts)
	switch s.Traits().Gives {
	case step.GivesUploads:
		return o == h && len(other.Traits().Files) > 0
	case step.GivesPreparation:
		return joins || o == h && restarts
	case step.GivesSnapshot:
		return leaves || controller(o) && restarts
	case step.GivesVacancy:
		return o == h || controller(h) && risksQuorum
	case step.GivesMembership:
		return o == h || controller(h) && leaves
	case step.GivesFiles:
		return controller(h) && leaves
	case step.GivesService:
		needsNode := other.Traits().Gives == step.GivesObjects
		revives := controller(h) && (!h.memberUp() || !h.Facts.Engine.APIReady)
		return revives && (risksQuorum || !f.serving() && throughAPI(other)) || controller(h) && h.Work.Upgrade && (joins || has(step.EffectUpgrade)) ||
			leaves && h.Work.OwnServer.Leaving || o == h && h.Node == nil && needsNode
	case step.GivesNothing, step.GivesObjects:
		return false
	}
	return true
}
