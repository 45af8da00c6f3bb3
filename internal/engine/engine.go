// Package engine is the one door to a cluster. Each call surveys the hosts, hands
// what it saw to the planner, and the plan to the runner or back to its caller.
// Creating, updating, resuming and repairing a cluster are the same call.
package engine

import (
	"context"
	"sync"
	"time"

	"terraform-provider-cargoship/internal/backup"
	"terraform-provider-cargoship/internal/bundle"
	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/plan"
	"terraform-provider-cargoship/internal/problem"
	"terraform-provider-cargoship/internal/remote"
	"terraform-provider-cargoship/internal/step"
	"terraform-provider-cargoship/internal/survey"
	"terraform-provider-cargoship/internal/wait"
)

// Engine holds the settings that all clusters of a provider share. One can drive several at once.
type Engine struct {
	SSH remote.Options
	// Concurrency bounds the hosts contacted at once; 0 does not.
	Concurrency int
	// Identity opens backups.
	Identity string
	// ManifestMode is set when refreshes and plans must contact no host.
	ManifestMode bool
	// Unconfigured is set while the settings are not known. No host is dialled then.
	Unconfigured bool

	// Handovers is shared by all the engines of a process.
	Handovers *Handovers

	// refreshed hands a refresh's facts to the plan that follows it, by
	// cluster UID, so that a plan costs one probe.
	refreshed sync.Map
}

// Request is a cluster, as its configuration and its state have it.
type Request struct {
	Spec   *cluster.Spec
	Memory cluster.Memory
	// Package is nil when the configuration names none.
	Package *bundle.Package
	Kept    Kept
	// Events is called for the progress of each step, from many goroutines.
	Events func(step.Event)
	// Begins is given the plan of an apply or a destroy before any of it runs.
	Begins func(plan.Plan)
}

// input picks the package's engine, or else the one that the cluster runs.
func (req Request) input() (plan.Input, error) {
	in := plan.Input{Spec: req.Spec, Memory: req.Memory, LastApplied: req.Kept.Applied, Package: req.Package, Tasks: tasks(), Now: time.Now()}
	name := in.Memory.Distro
	if in.Package != nil {
		name = in.Package.Distro
	}
	if in.Distro = distroNamed(name); in.Distro == nil && name != "" {
		return in, unknownEngine(name)
	}
	return in, nil
}

// surveyor has dialled nothing yet. Its caller closes its pool.
func (e *Engine) surveyor() survey.Surveyor {
	return survey.Surveyor{Prober: prober(), Pool: remote.NewPool(e.SSH), Concurrency: e.Concurrency}
}

func (e *Engine) observe(ctx context.Context, hosts []cluster.Host, seen survey.Snapshot) survey.Snapshot {
	s := e.surveyor()
	defer s.Pool.Close()
	return s.Observe(ctx, hosts, seen)
}

// thorough plans, and does so again with the answers if that has brought up questions.
func (e *Engine) thorough(ctx context.Context, s survey.Surveyor, in plan.Input) plan.Plan {
	if plan.NeedsBackup(in) {
		// An apply checks it whole as it sends it, before anything stops.
		whole := !in.Final && (!in.Unrefreshed || !in.Memory.Exists())
		in.Backup, in.BackupErr = backup.Inspect(ctx, in.Spec.Restore.From, e.Identity, whole)
	}
	p := plan.Apply(in)
	if q := p.Questions(); q.Any() {
		in.Seen = s.Answer(ctx, in.Spec.Hosts, in.Seen, q)
		p = plan.Apply(in)
	}
	if p.BacksUp() && (in.Final || !in.ManifestMode) {
		// A plan may run with fewer credentials than its apply.
		if err := wait.AtMost(ctx, time.Minute, func(ctx context.Context) error { return backup.Reach(ctx, in.Spec.Backup.To) }); err != nil {
			p.Problems.Add(problem.BackupPlaceUnreachable.Because("", err).WarningIf(!in.Final))
		}
	}
	return p
}
