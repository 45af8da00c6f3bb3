package receipt

import (
	"time"

	"terraform-provider-cargoship/internal/step"
)

func (b builder) phase(batch step.Batch) Phase {
	p := Phase{Code: batch.Phase, Title: batch.Title, Disposition: Planned, Declared: true, HostsDeclared: true}
	var began, ended time.Time
	for _, s := range batch.Steps {
		span := b.Timeline.of(batch.Phase, s.On().Host)
		p.Hosts = append(p.Hosts, b.step(s, span))
		p.Changed = p.Changed || p.Hosts[len(p.Hosts)-1].Changed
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
}

func (b builder) step(s step.Step, span span) PhaseHost {
	// A step that was cut short may have changed anything that it was to change.
	entry := PhaseHost{Host: b.addresses[s.On().Host], Step: s.Kind(), Effects: s.Effects(), Changed: span.started() && !s.Traits().Waits}
	if reason := span.shortfall(); reason != "" {
		entry.Details = append(entry.Details, Detail{Reason: reason})
	}
	entry.Details = append(entry.Details, Detail{Reason: b.mask(s.Note())})
	for _, f := range s.Traits().Files {
		entry.Details = append(entry.Details, Detail{Path: b.mask(f.Path), Reason: string(f.Reason), Diff: b.mask(f.Diff)})
	}
	return entry
}
