package step

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"terraform-provider-cargoship/internal/host"
)

// Rollback is how a restart is taken back.
type Rollback struct {
	// Paths are the files to keep a copy of first.
	Paths []string
	// Continues is set when an interrupted run began the restart, so that the copies it kept are the ones that count.
	Continues bool
	// WasReady is unset if the change may be what mends the Node. It then stays, however long that takes.
	WasReady bool `json:"-"`
	Start    host.Action
}

// Explained is a failure with what the engine's logs say of it, and what was done about it.
type Explained struct {
	Failure                 error
	Cause, Outcome, Journal string
}

// Error has the cause in its first line.
func (e Explained) Error() string {
	lines := []string{e.Cause, e.Outcome, e.Failure.Error(), e.Journal}
	if e.Cause == "" {
		lines = []string{e.Failure.Error(), e.Outcome, e.Journal}
	}
	return strings.Join(slices.DeleteFunc(lines, func(line string) bool { return line == "" }), "\n")
}

func (e Explained) Unwrap() error { return e.Failure }

// keepPrevious comes before any file moves. Copies that no longer fit the host's files are dropped.
func (r Restart) keepPrevious(ctx context.Context, s Session) error {
	switch {
	case r.Rollback != nil:
		return s.KeepPrevious(ctx, r.Rollback.Paths, r.Rollback.Continues)
	case s.Record.Pending != "":
		return s.DropPrevious(ctx)
	}
	return nil
}

// rollBack leads with the cause of a failure, and brings the host back with the files that it had.
func (r Restart) rollBack(ctx context.Context, s Session, back Comeback, failure error) error {
	if ctx.Err() != nil {
		return failure
	}
	e := Explained{Failure: failure}
	r.staysDrained = false
	if e.Cause, e.Journal = s.Diagnose(ctx); r.Rollback == nil {
		return e
	}
	restored, err := s.RestorePrevious(ctx)
	if restored && err == nil {
		err = inOrder(ctx, func(ctx context.Context) error { return r.Rollback.Start.Run(ctx, s.Machine) }, back.awaited(s, r.Target), s.doing(r.conclude))
	}
	switch {
	case restored && err == nil:
		e.Outcome = "The change was taken back: the host has its previous files, and is running again."
	case restored:
		e.Outcome = fmt.Sprintf("It has its previous files again, but did not come back with those either: %v", err)
	case err != nil:
		e.Outcome = fmt.Sprintf("The change could not be taken back: %v", err)
	}
	return e
}
