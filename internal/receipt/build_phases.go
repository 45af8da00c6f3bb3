package receipt

import (
	"time"

	"terraform-provider-cargoship/internal/drift"
	"terraform-provider-cargoship/internal/phase"
	"terraform-provider-cargoship/internal/record"
	"terraform-provider-cargoship/internal/step"
)

// phases are in the plan's order, which puts those that ran first.
func (b builder) phases() []Phase {
	if b.Plan == nil || b.Plan.View == nil {
		return []Phase{}
	}
	hosts, installed := map[string]*phase.Host{}, map[string]bool{}
	for _, h := range b.Plan.View.Hosts {
		hosts[h.Key] = h
	}
	return each(b.Plan.Batches, func(batch step.Batch) Phase {
		p := Phase{Title: batch.Title, Disposition: Planned, Declared: true, HostsDeclared: true}
		var began, ended time.Time
		for _, s := range batch.Steps {
			span, h := b.Timeline.of(s), hosts[s.Host]
			// A step that was cut short may have changed anything that it was to change.
			entry := PhaseHost{Host: b.addresses[s.Host], Changed: span.started() && s.Kind != step.Await}
			if reason := span.shortfall(); reason != "" {
				entry.Details = append(entry.Details, Detail{Reason: reason})
			}
			entry.Details = append(entry.Details, Detail{Reason: b.mask(s.Note)})
			switch {
			case installs(s, h):
				installed[h.Key] = true
				entry.Details = append(entry.Details, each(h.Files, b.file)...)
			case s.Kind == step.Manifests:
				entry.Details = append(entry.Details, b.manifests(h, installed[h.Key])...)
			}
			p.Hosts, p.Changed = append(p.Hosts, entry), p.Changed || entry.Changed
			if span.started() && (began.IsZero() || span.began.Before(began)) {
				began = span.began
			}
			if span.ended.After(ended) {
				ended = span.ended
			}
		}
		if !began.IsZero() {
			p.Disposition, p.Duration = Ran, duration(began, ended)
		}
		return p
	})
}

// installs reports whether a step puts all of its host's files in place.
func installs(s step.Step, h *phase.Host) bool {
	syncs := s.Kind == step.Sync || s.Kind == step.Upgrade || s.Kind == step.Start && s.Restarts
	return s.Kind == step.Configure || syncs && h.Work.Install
}

// manifests lists those that are dropped and, unless an earlier step has
// placed them, those that differ.
func (b builder) manifests(h *phase.Host, placed bool) []Detail {
	var details []Detail
	for _, f := range h.Files {
		if f.Want.Kind == record.KindManifest && !placed {
			details = append(details, b.file(f))
		}
	}
	for _, m := range b.Plan.View.Dropped(h) {
		details = append(details, Detail{Path: b.mask(m.File), Reason: string(drift.Stale)})
	}
	return details
}

func (b builder) file(f drift.File) Detail {
	return Detail{Path: b.mask(f.Want.Path), Reason: string(f.Reason), Diff: b.mask(f.Diff())}
}
