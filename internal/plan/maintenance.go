package plan

import (
	"terraform-provider-cargoship/internal/problem"
	"terraform-provider-cargoship/internal/record"
	"terraform-provider-cargoship/internal/step"
	"terraform-provider-cargoship/internal/survey"
)

func (h *Host) maintained() record.Maintenance {
	return h.recordOrEmpty().Maintenance
}

// owesMaintenance spares a host that is new to the configuration, whose record will say so.
func (f *Fleet) owesMaintenance(h *Host) bool {
	m := f.Spec.Maintenance
	return m != nil && !h.IsNew() && f.restoration == nil && h.maintained() != record.Maintenance{ID: m.ID, Done: true}
}

// inMaintenance reports whether an earlier run left the host in the middle of one.
func inMaintenance(h *Host) bool {
	return h.Work.Maintain && h.maintained().Unfinished()
}

func (f *Fleet) maintain(h *Host) step.Maintain {
	s := step.Maintain{Target: f.target(h), Maintenance: *f.Spec.Maintenance, Vote: h.vote(), Comeback: f.comeback(h.Facts.Engine.Version)}
	if f.drainsToMaintain(h) {
		s.Drain = &f.Spec.Drain
	}
	if h.Work.Restart {
		r := f.restart(h)
		if r.Drain, s.Comeback = nil, r.Comeback; !f.startsChanged(h) {
			s.Restart = &r
		}
	}
	return s
}

// drainsToMaintain needs the API, which a controller that is down or unsteady may have to be restarted for.
func (f *Fleet) drainsToMaintain(h *Host) bool {
	return f.Spec.Drain.Enabled && h.Work.Maintain && (f.serving() || worker(h) || !h.Work.Restart)
}

// checkMaintenance refuses to take more hosts down while one has not come back.
func checkMaintenance(f *Fleet) (found problem.List) {
	if !f.Hosts.Any(func(h *Host) bool { return h.Work.Maintain }) {
		return nil
	}
	for _, h := range f.Hosts.Where(present, joined, not(observed)) {
		if h.Node != nil && (!h.Node.Ready || h.Node.Annotations[survey.OurCordon] != "") {
			found.Add(problem.NotBack.On(h.Key, "it does not answer, and its Node is drained or not Ready."))
		}
	}
	return found
}
