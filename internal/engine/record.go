package engine

import (
	"context"
	"fmt"
	"time"

	"terraform-provider-cargoship/internal/phase"
	"terraform-provider-cargoship/internal/record"
)

// recordGrace and releaseTimeout together keep an interrupted run within five seconds.
const recordGrace = 1500 * time.Millisecond

// recordOf is the record that a run keeps for h: the one it has, or one made
// from what was observed. Nothing is written until a step changes the host.
func (r *run) recordOf(h *phase.Host) *record.Record {
	rec := &record.Record{Format: record.Format, Distro: r.Distro.Name(), State: record.Installing, Created: !r.Creating(), Inherited: r.NodeOf(h).Inherited()}
	switch {
	case h.Record() != nil:
		rec = h.Record().Clone()
	case h.Joined:
		rec.Adopted, rec.State, rec.EngineVersion = true, record.Joined, h.Facts.Engine.Version.String()
		rec.Directories = r.Distro.Directories(r.NodeOf(h)).Own
	}
	rec.ClusterName, rec.NodeName, rec.PrivateAddress, rec.Role = r.Spec.Name, h.NodeName, h.Address, h.Role
	return rec
}

// save writes the host's record.
func (r *run) save(ctx context.Context, m *machine) error {
	m.record.ClusterUID = r.uid
	data, err := m.record.Marshal()
	if err == nil {
		err = r.bounded(ctx, func(ctx context.Context) error { return m.sh.Feed(ctx, data, "write_record") })
	}
	if err != nil {
		return fmt.Errorf("writing %s: %w", record.Path, err)
	}
	return nil
}

// markCreated sees its write through an interruption or a dropped connection.
// One that landed and counted as failed would leave a finished cluster with no
// state, which no create resumes.
func (r *run) markCreated(ctx context.Context, m *machine) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	lasting, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(recordGrace, cancel) })()
	m.record.Created = true
	if err := r.save(lasting, m); err == nil || lasting.Err() != nil {
		return err
	}
	return r.save(lasting, m)
}

// enter records that the host has reached a state.
func (r *run) enter(ctx context.Context, m *machine, state record.State) error {
	m.record.State = state
	return r.save(ctx, m)
}
