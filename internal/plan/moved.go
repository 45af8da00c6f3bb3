package plan

import (
	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/problem"
	"terraform-provider-cargoship/internal/survey"
)

// Fingerprints sums up each host, by how it is reached.
func (f *Fleet) Fingerprints() map[survey.Key]survey.Fingerprint {
	prints := map[survey.Key]survey.Fingerprint{}
	for _, h := range f.Hosts.Where((*Host).Dialable) {
		prints[survey.KeyOf(h.Target)] = f.fingerprint(h)
	}
	return prints
}

func (f *Fleet) fingerprint(h *Host) survey.Fingerprint {
	sum := survey.FingerprintOf(h.Facts, h.Node)
	if h.Key == f.witness {
		sum.Missing = cluster.NamesOf(f.missing)
	}
	return sum
}

// Moved refuses a plan whose facts are no longer those of the refresh it was
// reviewed against. Only hosts that the plan depends on count: controllers,
// those with steps, and those that may have had steps then.
func (p Plan) Moved(refreshed map[survey.Key]survey.Fingerprint) (problems problem.List) {
	if p.Fleet.restoration != nil { // a cluster in trouble does not hold still, and the review bounds the steps
		return nil
	}
	effects := p.Effects()
	for _, h := range p.Fleet.Hosts.Where((*Host).Dialable, not((*Host).IsNew), not(leftover), func(h *Host) bool { return observed(h) || h.Err != nil }) {
		was, ok := refreshed[survey.KeyOf(h.Target)]
		now := p.Fleet.fingerprint(h)
		if !h.claimsMarks() {
			now.Theirs = was.Theirs
		}
		relabelled := len(h.Labels)+len(h.Taints) > 0 && (was.Node != now.Node || was.Theirs != now.Theirs)
		if _, changes := effects[h.Key]; !ok || (worker(h) && h.Facts != nil && !changes && was.Settled && !relabelled) {
			continue
		}
		if moved := was.Moved(now); moved != "" {
			problems.Add(problem.HostChanged.On(h.Key, "%s changed since the last refresh; plan again, without -refresh=false.", moved).Advising(""))
		}
	}
	return problems
}
