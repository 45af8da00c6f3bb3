package engine

import (
	"context"
	"fmt"
	"slices"

	"terraform-provider-cargoship/internal/distro"
	"terraform-provider-cargoship/internal/phase"
	"terraform-provider-cargoship/internal/prepare"
	"terraform-provider-cargoship/internal/record"
	"terraform-provider-cargoship/internal/remote"
)

func (r *run) session(m *machine, task prepare.Task) prepare.Session {
	return prepare.Session{
		Shell: distro.NewShell(m.conn, r.Distro, prepare.Library, task.Probe(), task.Actions()),
		Reconnect: func(ctx context.Context) error {
			// A dialer of its own, or it would share the connections that are open.
			dialer, target := remote.NewDialer(r.engine.SSH), m.Target
			defer dialer.Close()
			target.SeenKey, target.SeenBastionKey = m.conn.HostKey(), m.conn.BastionKey()
			conn, err := dialer.Dial(ctx, target)
			if err == nil {
				_, err = remote.Output(ctx, conn, "true", nil)
			}
			return err
		},
		Warn: func(summary, detail string) { r.warn(m, summary, detail) },
	}
}

// prepare runs tasks on a host. Each is in the record from before it begins, so
// that it is finished or undone wherever a run stops.
func (r *run) prepare(ctx context.Context, m *machine, work []phase.Preparation) error {
	for _, p := range work {
		if m.record.Preparation(p.Task.Name()) == nil {
			m.record.Prepared = append(m.record.Prepared, record.Preparation{Task: p.Task.Name()})
		}
		m.record.Preparation(p.Task.Name()).Digest = ""
	}
	if err := r.save(ctx, m); err != nil {
		return err
	}
	for _, p := range work {
		var err error
		if p.Digest == "" {
			err = r.undo(ctx, m, p.Task)
		} else {
			err = r.bounded(ctx, func(ctx context.Context) error { return p.Task.Apply(ctx, r.session(m, p.Task), p.Target) })
		}
		if err != nil {
			return fmt.Errorf("%s: %w", p.Note, err)
		} else if p.Digest != "" {
			m.record.Preparation(p.Task.Name()).Digest = p.Digest
		}
	}
	return r.save(ctx, m)
}

// undo takes a task off a host. The caller saves the record.
func (r *run) undo(ctx context.Context, m *machine, task prepare.Task) error {
	if err := r.bounded(ctx, func(ctx context.Context) error { return task.Undo(ctx, r.session(m, task)) }); err != nil {
		return err
	}
	m.record.Prepared = slices.DeleteFunc(m.record.Prepared, func(p record.Preparation) bool { return p.Task == task.Name() })
	return nil
}

// unprepare undoes every task in a host's record.
func (r *run) unprepare(ctx context.Context, m *machine) error {
	for _, task := range slices.Backward(r.Tasks) {
		if m.record.Preparation(task.Name()) == nil {
			continue
		}
		if err := r.undo(ctx, m, task); err != nil {
			return fmt.Errorf("undoing its preparation (%s): %w", task.Name(), err)
		}
	}
	return nil
}
