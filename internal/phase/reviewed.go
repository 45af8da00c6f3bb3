package phase

import (
	"slices"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/facts"
	"terraform-provider-cargoship/internal/step"
)

const changedSummary = "Host changed since the last refresh"

// Within refuses a plan that would do more to a joined host than was reviewed,
// or that has lost sight of a host with reviewed steps.
func (p *Plan) Within(reviewed []step.Step) error {
	approved, expected := map[step.Step]bool{}, map[string]bool{}
	for _, s := range reviewed {
		approved[s], expected[s.Host] = true, true
	}
	var problems cluster.Problems
	known := map[string]bool{}
	for _, h := range p.View.Hosts.Where(not((*Host).IsNew)) {
		known[h.Key] = true
		if expected[h.Key] && h.Facts == nil && h.Dialable() {
			problems.Addf(h.Key, changedSummary, "%v\n\nNothing was changed; plan again.", h.Err)
		}
	}
	for _, s := range p.Steps() {
		if known[s.Host] && !approved[s] {
			problems.Addf(s.Host, changedSummary, "it now needs a step that was not in the plan (%s). Nothing was changed; plan again.", s.Note)
		}
	}
	return problems.Err()
}

// Fingerprints sums up each host, by how it is reached.
func (v *View) Fingerprints() map[facts.Key]facts.Fingerprint {
	prints := map[facts.Key]facts.Fingerprint{}
	for _, h := range v.Hosts.Where((*Host).Dialable) {
		prints[facts.KeyOf(h.Target)] = facts.FingerprintOf(h.Facts, h.Node)
	}
	return prints
}

// Unmoved refuses a plan whose facts are no longer those of the refresh it was
// reviewed against. Only hosts that the plan depends on count: controllers,
// those with steps, and those that may have had steps then.
func (p *Plan) Unmoved(refreshed map[facts.Key]facts.Fingerprint) error {
	var problems cluster.Problems
	changes := p.Changes()
	for _, h := range p.View.Hosts.Where((*Host).Dialable, not((*Host).IsNew), func(h *Host) bool { return h.Leftover == nil }) {
		was, ok := refreshed[facts.KeyOf(h.Target)]
		now := facts.FingerprintOf(h.Facts, h.Node)
		if !h.claimsMarks() {
			now.Theirs = was.Theirs
		}
		relabelled := len(h.Labels)+len(h.Taints) > 0 && (was.Node != now.Node || was.Theirs != now.Theirs)
		if !ok || (worker(h) && h.Facts != nil && changes[h.Key] == "" && was.Settled && !relabelled) {
			continue
		}
		if moved := was.Moved(now); moved != "" {
			problems.Addf(h.Key, changedSummary, "%s changed since the last refresh; plan again, without -refresh=false. Nothing was changed.", moved)
		}
	}
	return problems.Err()
}

// Trim drops the steps that go beyond a plan made without the hosts, and warns
// of them. It returns the hosts that did not get all that was reviewed for them,
// and refuses to drop what a reviewed removal depends on.
func (p *Plan) Trim(reviewed []step.Step) (unfinished []string, err error) {
	approved := func(s step.Step) bool {
		return slices.ContainsFunc(reviewed, func(r step.Step) bool {
			return r.Kind == s.Kind && (r.Host == s.Host || s.Kind == step.Snapshot) && (r.Disrupts || !s.Disrupts) && (r.Drains || !s.Drains)
		})
	}
	var stranded cluster.Problems
	for _, h := range p.View.Hosts.Where(func(h *Host) bool { return h.Work.Tie.Leaving && !approved(p.View.change(h)) }) {
		stranded.Addf(h.Key, "Host depends on a controller that is leaving",
			"%s names that controller, and moving it takes a restart that was not in the plan. Nothing was changed; plan again with drift_detection = \"live\".", h.Work.Tie.Setting)
	}
	if len(stranded) > 0 {
		return nil, stranded
	}
	expected, isNew := map[string]bool{}, map[string]bool{}
	for _, s := range reviewed {
		expected[s.Host] = true
	}
	for _, h := range p.View.Hosts {
		isNew[h.Key] = h.IsNew()
	}
	for i := range p.Batches {
		p.Batches[i].Steps = slices.DeleteFunc(p.Batches[i].Steps, func(s step.Step) bool {
			switch {
			case isNew[s.Host], approved(s):
				return false
			case s.Kind == step.Stage: // it changes nothing, and serves whichever steps are left
				return !expected[s.Host]
			case expected[s.Host] && s.Kind != step.Label && s.Kind != step.Manifests:
				unfinished = append(unfinished, s.Host)
			}
			p.Warnings.Addf(s.Host, "Drift outside the plan", "not repaired: %s. A plan with drift_detection = \"live\" shows and repairs it.", s.Note)
			return true
		})
	}
	p.Batches = slices.DeleteFunc(p.Batches, func(b step.Batch) bool { return len(b.Steps) == 0 })
	return unfinished, nil
}
