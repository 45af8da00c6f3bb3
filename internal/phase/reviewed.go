package phase

import (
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
