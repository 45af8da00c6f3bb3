package host

import (
	"context"
	_ "embed"
	"slices"

	"terraform-provider-cargoship/internal/problem"
	"terraform-provider-cargoship/internal/record"
	"terraform-provider-cargoship/internal/survey"
	"terraform-provider-cargoship/internal/wait"
)

// TaskLibrary is the shell that all tasks' actions can use.
//
//go:embed task.sh
var TaskLibrary string

// Task is one way in which a host is prepared. It keeps on the host, under
// /var/lib/cargoship/prepared/<name>, what it last did and what was there before.
type Task interface {
	// The probe runs report_<name> on every host at every plan, in its own shell.
	// It calls drifted for each difference from what the task last did, which it
	// looks for only if "prepared <name>". It should start no process otherwise.
	survey.Reporter
	// Actions is the shell that its changes and Undo call. Probe's is defined too.
	Actions() string
	// Undo puts back what the task changed, also after a change that was cut short.
	Undo(ctx context.Context, s Session) error
}

// Change holds all that a task is to give one host.
type Change interface {
	// Apply does that, and takes away what the task did for anything else.
	Apply(ctx context.Context, s Session) error
}

// Session is a task's access to a host.
type Session struct {
	Shell
	Engine Engine
	// Reconnect proves that a new login to the host works.
	Reconnect func(context.Context) error
	// Warn tells the operator of something on this host that does not stop the run.
	Warn func(problem.Problem)
}

// Prepare makes a task's change, or with none undoes the task and drops it from
// the record. The caller saves the record.
func (m *Machine) Prepare(ctx context.Context, task Task, change Change, warn func(problem.Problem)) error {
	s := Session{NewShell(m.conn, m.Cluster.Engine, TaskLibrary, task.Probe(), task.Actions()), m.Cluster.Engine, m.Reconnect, warn}
	return wait.Within(ctx, m.Cluster.Timeout, func(ctx context.Context) error {
		if change != nil {
			return change.Apply(ctx, s)
		}
		err := task.Undo(ctx, s)
		if err == nil {
			m.Record.Prepared = slices.DeleteFunc(m.Record.Prepared, func(p record.Preparation) bool { return p.Task == task.Name() })
		}
		return err
	})
}
