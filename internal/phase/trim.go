package phase

import (
	"slices"
	"strings"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/step"
)

// Trim drops the steps that go beyond a plan made without the hosts, and warns
// of them. A step that another depends on is never dropped: it stays if it
// disrupts nothing, and otherwise the run is refused. Trim returns the hosts
// that did not get all that was reviewed for them.
func (p *Plan) Trim(reviewed []step.Step) (unfinished []string, err error) {
	v, all := p.View, p.Steps()
	hosts, expected, stays := map[string]*Host{}, map[string]bool{}, map[step.Step]bool{}
	for _, h := range v.Hosts {
		hosts[h.Key] = h
	}
	for _, s := range reviewed {
		expected[s.Host] = true
	}
	var kept []step.Step
	for _, s := range all {
		if hosts[s.Host].IsNew() && s.Deletes == "" || slices.ContainsFunc(reviewed, func(r step.Step) bool { return covers(r, s) }) {
			kept, stays[s] = append(kept, s), true
		}
	}
	var refusals cluster.Problems
	for _, s := range slices.Backward(all) {
		switch {
		case stays[s]:
		case s.Deletes != "" && expected[s.Host], s.Disrupts && slices.ContainsFunc(kept, v.dependsOn(s, hosts)):
			refusals.Addf(s.Host, "Plan depends on a step that was not in it",
				"it also needs: %s. Nothing was changed; plan again with drift_detection = \"live\".", s.Note)
		case s.Deletes == "" && slices.ContainsFunc(kept, v.dependsOn(s, hosts)):
			kept, stays[s] = append(kept, s), true
			if s.Kind != step.Stage {
				p.Warnings.Addf(s.Host, "Step added to the plan", "the planned steps depend on this one, which disrupts nothing: %s.", s.Note)
			}
		case s.Kind != step.Stage:
			if expected[s.Host] && s.Kind != step.Label && s.Kind != step.Manifests {
				unfinished = append(unfinished, s.Host)
			}
			p.Warnings.Addf(s.Host, "Drift outside the plan", "not repaired: %s. A plan with drift_detection = \"live\" shows and repairs it.", s.Note)
		}
	}
	if len(refusals) > 0 {
		return nil, refusals
	}
	for i := range p.Batches {
		p.Batches[i].Steps = slices.DeleteFunc(p.Batches[i].Steps, func(s step.Step) bool { return !stays[s] })
	}
	p.Batches = slices.DeleteFunc(p.Batches, func(b step.Batch) bool { return len(b.Steps) == 0 })
	return unfinished, nil
}

// covers reports whether s does nothing of a kind that the reviewed step r did not.
func covers(r, s step.Step) bool {
	unreviewed := func(object string) bool { return !slices.Contains(strings.Split(r.Deletes, "\n"), object) }
	return r.Kind == s.Kind && (r.Host == s.Host || s.Kind == step.Snapshot) && (r.Disrupts || !s.Disrupts) && (r.Drains || !s.Drains) &&
		(s.Deletes == "" || !slices.ContainsFunc(strings.Split(s.Deletes, "\n"), unreviewed))
}

// dependsOn returns the test for whether a step was planned, and checked, on the ground that s runs too.
func (v *View) dependsOn(s step.Step, hosts map[string]*Host) func(step.Step) bool {
	h := hosts[s.Host]
	return func(other step.Step) bool {
		o := hosts[other.Host]
		leaves := controller(o) && (other.Kind == step.Remove || other.Kind == step.Forget)
		joins := other.Kind == step.Join
		throughAPI := !slices.Contains([]step.Kind{step.Stage, step.Prepare, step.Withdraw, step.Record}, other.Kind)
		switch s.Kind {
		case step.Stage:
			return o == h && slices.Contains([]step.Kind{step.Start, step.Sync, step.Upgrade, step.Configure, step.Manifests}, other.Kind)
		case step.Prepare:
			return joins || o == h && other.Restarts
		case step.Snapshot:
			return leaves || controller(o) && other.Restarts
		case step.Forget, step.Remove:
			return controller(h) && controller(o) && (leaves || joins || other.Restarts) || o == h
		case step.Configure, step.Join:
			return o == h || controller(h) && leaves
		case step.Start, step.Sync, step.Upgrade:
			revives := controller(h) && (!h.memberUp() || !h.Facts.Engine.APIReady)
			return revives && (controller(o) && (leaves || joins || other.Restarts) || !v.serving() && throughAPI) ||
				controller(h) && h.Work.Upgrade && (joins || other.Kind == step.Upgrade) ||
				leaves && (h.Work.Tie.Leaving || controller(h) && !s.Restarts && s.Kind == step.Sync) ||
				o == h && h.Node == nil && other.Kind == step.Label
		}
		return false
	}
}
