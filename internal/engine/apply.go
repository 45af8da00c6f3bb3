package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"terraform-provider-cargoship/internal/bundle"
	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/distro"
	"terraform-provider-cargoship/internal/facts"
	"terraform-provider-cargoship/internal/phase"
	"terraform-provider-cargoship/internal/step"
)

// Request asks for a run.
type Request struct {
	Spec    *cluster.Spec
	Memory  cluster.Memory
	Package *bundle.Package
	// Reviewed bounds what is done to hosts that have joined.
	Reviewed []step.Step
	// Blind is set when that plan was made without the hosts. Other steps are then
	// left out with a warning, where they would otherwise stop the run.
	Blind bool
	// Skip names joined hosts that the reviewed plan did not observe.
	Skip []string
	// Events is called for the progress of each step, from many goroutines.
	Events func(step.Event)
}

// Result is what a run leaves. It is filled as far as the run came.
type Result struct {
	// Plan is what the run set out to do or was refused, or nil if none was made.
	Plan *phase.Plan
	// View is the cluster after the run, or nil if the run never began.
	View *phase.View
	// Credentials are the administrator's, for the cluster's endpoint.
	Credentials distro.Credentials
	Warnings    cluster.Problems
	// Unfinished names the hosts that a blind plan's steps were not carried out on.
	Unfinished []string
}

// Apply brings a cluster to its configuration. Whatever stops it, calling it
// again goes on from what the hosts have.
func (e Engine) Apply(ctx context.Context, req Request) (Result, error) {
	needed := func(h cluster.Host) bool {
		return h.Role.IsController() || slices.ContainsFunc(req.Reviewed, func(s step.Step) bool { return s.Host == h.Key })
	}
	var result Result
	err := e.locked(ctx, req, needed, true, func(ctx context.Context, links *links, in phase.Input) error {
		plan, err := phase.Apply(in)
		if err == nil && req.Blind {
			result.Unfinished, err = plan.Trim(req.Reviewed)
		} else if err == nil {
			err = plan.Within(req.Reviewed)
		}
		result.Plan, result.Warnings = plan, plan.Warnings
		if err != nil {
			return err
		}
		r := e.newRun(plan, links, req.Events)
		// Once the records say that a create has finished, it cannot be run again,
		// so nothing that can fail comes after them.
		last := slices.IndexFunc(plan.Batches, func(b step.Batch) bool { return b.Steps[0].Kind == step.Record })
		if last < 0 {
			last = len(plan.Batches)
		}
		err = r.execute(ctx, plan.Batches[:last])
		if err == nil && r.leader != nil {
			result.Credentials, err = r.credentials(ctx)
		}
		if err == nil {
			err = r.execute(ctx, plan.Batches[last:])
		}
		result.View, result.Warnings = r.review(ctx), slices.Concat(result.Warnings, r.warnings)
		return err
	})
	return result, err
}

// Destroy uninstalls every host that proves to be part of the cluster.
func (e Engine) Destroy(ctx context.Context, req Request) (Result, error) {
	var result Result
	all := func(cluster.Host) bool { return true }
	err := e.locked(ctx, req, all, false, func(ctx context.Context, links *links, in phase.Input) error {
		plan, err := phase.Reset(in)
		result.Plan, result.Warnings = plan, plan.Warnings
		if err != nil {
			return err
		}
		result.View = plan.View
		r := e.newRun(plan, links, req.Events)
		err = r.execute(ctx, plan.Batches)
		result.Warnings = slices.Concat(result.Warnings, r.warnings)
		return err
	})
	return result, err
}

type lockedFunc func(context.Context, *links, phase.Input) error

// locked connects, locks the needed hosts and any new ones, observes, and calls run.
func (e Engine) locked(ctx context.Context, req Request, needed func(cluster.Host) bool, awaitNew bool, run lockedFunc) error {
	in, err := withDistro(phase.Input{Spec: req.Spec, Memory: req.Memory, Package: req.Package, Seen: facts.Snapshot{}, Final: true, Now: time.Now()})
	if err != nil {
		return err
	}
	links := e.newLinks()
	defer links.close()
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	locks := newLocks(stop)
	defer locks.release()

	known := req.Memory.Recall(req.Spec.Hosts)
	isNew := func(h cluster.Host) bool { return h.IsPresent() && (known[h.Key] == nil || h.Replaced) }
	var mu sync.Mutex
	var busy cluster.Problems
	// attempt does something with the hosts that have not failed yet.
	attempt := func(hosts []cluster.Host, do func(cluster.Host) error) {
		var group errgroup.Group
		group.SetLimit(e.limit())
		for _, h := range keep(hosts, func(h cluster.Host) bool { return h.Dialable() && in.Seen[facts.KeyOf(h.Target)].Err == nil }) {
			group.Go(func() error {
				err := do(h)
				mu.Lock()
				defer mu.Unlock()
				if errors.Is(err, errLocked) {
					busy.Addf(h.Key, "Cluster is locked", "%v. Nothing was changed. Wait for that run to end, and plan again.", err)
				} else if err != nil {
					in.Seen[facts.KeyOf(h.Target)] = facts.Observation{Err: err}
				}
				return nil
			})
		}
		_ = group.Wait() // failures are in Seen and busy
	}
	attempt(req.Spec.Hosts, func(h cluster.Host) error {
		switch {
		case slices.Contains(req.Skip, h.Key):
			return errors.New("it did not answer when the plan was made")
		case isNew(h) && awaitNew:
			return links.await(ctx, h, req.Spec.Timeout)
		}
		_, err := links.get(ctx, h)
		return err
	})
	toLock := slices.DeleteFunc(slices.Clone(req.Spec.Hosts), func(h cluster.Host) bool {
		return links.open(h.Key) == nil || (!isNew(h) && !needed(h))
	})
	// One host first, so that of two runs that start together, one gets them all.
	first := min(1, len(toLock))
	for _, hosts := range [][]cluster.Host{toLock[:first], toLock[first:]} {
		attempt(hosts, func(h cluster.Host) error { return locks.acquire(ctx, h.Key, links.open(h.Key), req.Spec.Timeout) })
		if len(busy) > 0 {
			return busy
		}
	}

	in.Seen = e.observe(ctx, links, req.Spec.Hosts, in.Seen)
	in.Seen = e.awaitReplaced(ctx, links, in)
	in.Seen = e.examine(ctx, links, in)
	if ctx.Err() != nil {
		return fmt.Errorf("stopped before any host was changed: %w", context.Cause(ctx))
	}
	return run(ctx, links, in)
}
