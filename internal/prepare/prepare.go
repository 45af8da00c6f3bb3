// Package prepare defines the tasks that make a machine fit for a cluster, and
// has those for its kernel, environment, hosts file and accounts.
//
// A task keeps on the host, under /var/lib/cargoship/prepared/<name>, what it
// last did and what was there before. Its part of the probe compares the host
// with that, and it is undone from that, whatever the configuration says by
// then. Undoing it removes the directory.
package prepare

import (
	"context"
	"fmt"
	"strings"

	"terraform-provider-cargoship/internal/bundle"
	"terraform-provider-cargoship/internal/distro"
	"terraform-provider-cargoship/internal/host"
	"terraform-provider-cargoship/internal/problem"
	"terraform-provider-cargoship/internal/survey"
)

// Task is one way in which a host is prepared: a host.Task, and its plan.
type Task struct {
	name, probe, actions string
	plan                 func(Target) Need
	undo                 func(context.Context, host.Session) error
}

// NewTask returns a task that is undone by the function undo_<name> of its actions.
func NewTask(name, probe, actions string, plan func(Target) Need) Task {
	return Task{name, probe, actions, plan, func(ctx context.Context, s host.Session) error { return s.Do(ctx, "undo_"+name) }}
}

// UndoneBy is the task with another way to undo it.
func (t Task) UndoneBy(undo func(context.Context, host.Session) error) Task {
	t.undo = undo
	return t
}

// Name implements host.Task.
func (t Task) Name() string { return t.name }

// Probe implements host.Task.
func (t Task) Probe() string { return t.probe }

// Actions implements host.Task.
func (t Task) Actions() string { return t.actions }

// Undo implements host.Task.
func (t Task) Undo(ctx context.Context, s host.Session) error { return t.undo(ctx, s) }

// Plan says what a target asks of the task. It does no I/O.
func (t Task) Plan(target Target) Need { return t.plan(target) }

// Target is a host with all that decides how it is prepared. Its Facts are nil
// when it was not observed, and have no reports in a plan without hosts.
type Target struct {
	distro.Node
	Needs distro.Needs
	// Peers include this host.
	Peers Peers
}

// OS is the package's host settings.
func (t Target) OS() bundle.OS {
	if t.Package == nil {
		return bundle.OS{}
	}
	return t.Package.Definition.Spec.Config.OS
}

// Report is what the probe found for the named task, and is empty if there was none.
func (t Target) Report(task string) survey.Report {
	if t.Facts == nil {
		return survey.Report{}
	}
	return t.Facts.Reports[task]
}

// Need is what a target asks of a task.
type Need struct {
	// Digest identifies what is asked for, and takes nothing from facts. It is
	// empty when nothing is, and the task is then undone.
	Digest string
	// Unknown is set when that cannot be told, as without a package. The host is
	// then left as it is.
	Unknown bool
	// Note says in a few words what Apply does. It takes nothing from facts or peers.
	// Like the problems below it quotes no value of the configuration, which may be sensitive.
	Note string
	// Observed is set when only facts show that the host has this need. What a plan
	// says of a new host takes nothing from facts, so there the Note is left out.
	Observed bool
	// Title names what the task looks after, as in "undo its firewall rules".
	Title string
	// FollowsPeers is set when the task must run again as hosts join and leave.
	FollowsPeers bool
	// Change holds all that it takes to meet the need, and no Target. It is set when Digest is.
	Change   host.Change
	Problems problem.List
}

// some names a few items, and counts the rest.
func some(items []string) string {
	if len(items) > 4 {
		return fmt.Sprintf("%s and %d more", strings.Join(items[:3], ", "), len(items)-3)
	}
	return strings.Join(items, ", ")
}
