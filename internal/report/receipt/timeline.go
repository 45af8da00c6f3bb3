package receipt

import (
	"sync"
	"time"

	"terraform-provider-cargoship/internal/step"
)

// The reasons that say how a step ended, when it did not finish.
const stepFailed, stepStopped, stepNotStarted = "failed", "interrupted", "not started"

var shortfalls = []string{stepFailed, stepStopped, stepNotStarted}

// Timeline notes when each step of a run began and how it ended. The zero
// value is ready for use, from many goroutines.
type Timeline struct {
	mu    sync.Mutex
	steps map[place]span
}

// place tells a step from the others of its run.
type place struct {
	phase step.Phase
	host  string
}

// span is zero for a step that never began.
type span struct {
	began, ended time.Time
	status       step.Status
	// interrupted is set when the run had been told to stop by the step's end.
	interrupted bool
}

// Note takes an event, and whether the run has been told to stop.
func (t *Timeline) Note(e step.Event, interrupted bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.steps == nil {
		t.steps = map[place]span{}
	}
	now := time.Now()
	t.steps[place{e.Phase, e.Step.On().Host}] = span{began: now.Add(-e.Elapsed), ended: now, status: e.Status, interrupted: interrupted}
}

func (t *Timeline) of(phase step.Phase, host string) span {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.steps[place{phase, host}]
}

func (s span) started() bool { return s.status != "" }

// shortfall says why a step is not done, and is empty if it is.
func (s span) shortfall() string {
	switch {
	case s.status == step.Done:
		return ""
	case !s.started():
		return stepNotStarted
	case s.interrupted, s.status != step.Failed:
		return stepStopped
	}
	return stepFailed
}

func duration(from, to time.Time) string { return to.Sub(from).Round(time.Millisecond).String() }
