package host

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"terraform-provider-cargoship/internal/remote"
	"terraform-provider-cargoship/internal/wait"
)

// keepsFailing is how started_at exits when waiting is pointless.
const keepsFailing = 3

const journalTimeout = 10 * time.Second

// StartEngine starts and enables the engine's units, and does not wait for them.
func (m *Machine) StartEngine(ctx context.Context) error {
	return m.do(ctx, "starting the engine", plain("start_services"))
}

// PauseEngine stops an engine that reads its files only as it starts.
func (m *Machine) PauseEngine(ctx context.Context) error {
	return m.do(ctx, "stopping the engine", plain("pause_engine"))
}

// HoldEngine keeps the engine from coming back once it exits.
func (m *Machine) HoldEngine(ctx context.Context) error {
	return m.do(ctx, "holding the engine", plain("hold_engine"))
}

// StopEngine ends the engine and its pods for good. A host that was only sent files has none.
func (m *Machine) StopEngine(ctx context.Context) error {
	return m.doEach(ctx, "stopping the engine", job("stop_engine"), m.Record.Directories)
}

// StartedAt is when the engine's process began. It fails until the unit is up.
func (m *Machine) StartedAt(ctx context.Context) (time.Time, error) {
	out, err := m.Output(ctx, "started_at")
	if exit, ok := errors.AsType[*remote.ExitError](err); ok && exit.Status == keepsFailing {
		return time.Time{}, wait.Final(err)
	} else if err != nil {
		return time.Time{}, err
	}
	seconds, err := strconv.ParseInt(strings.TrimSpace(string(out)), 10, 64)
	if err != nil {
		return time.Time{}, wait.Final(fmt.Errorf("reading when its engine started: %w", err))
	}
	return time.Unix(seconds, 0), nil
}

// Diagnose gives the line of the engine's logs that says why it does not run, and the end of its
// journal under a heading. Either is empty if it cannot be had in a moment.
func (m *Machine) Diagnose(ctx context.Context) (cause, journal string) {
	ctx, cancel := context.WithTimeout(ctx, journalTimeout)
	defer cancel()
	out, _ := m.Output(ctx, "diagnose") // what it was for has failed already
	if cause, journal, _ = strings.Cut(string(out), "\n"); journal != "" {
		journal = "\nThe end of its engine's journal:\n" + journal
	}
	return cause, journal
}
