package engine

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"terraform-provider-cargoship/internal/drift"

	"golang.org/x/sync/singleflight"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/distro"
	"terraform-provider-cargoship/internal/facts"
	"terraform-provider-cargoship/internal/phase"
	"terraform-provider-cargoship/internal/record"
	"terraform-provider-cargoship/internal/remote"
	"terraform-provider-cargoship/internal/step"
)

const progressEvery = 5 * time.Second

// run executes one plan.
type run struct {
	*phase.View
	engine   Engine
	links    *links
	events   func(step.Event)
	machines map[string]*machine
	leader   *machine
	// uid is the cluster's, once it exists.
	uid string

	nodeList singleflight.Group

	// warnings are those that only doing the steps brings out.
	warnings   cluster.Problems
	warningsMu sync.Mutex
}

// machine is a host during a run. Only one step acts on it at a time.
type machine struct {
	*phase.Host
	conn     remote.Conn
	sh       distro.Shell
	record   *record.Record
	uploaded atomic.Int64
	// version is that of the engine on its disk.
	version cluster.Version
	// removed is set once it is out of the cluster for good.
	removed bool
}

// differs reports whether the plan found a file to be not as it should.
func (m *machine) differs(path string) bool {
	return slices.ContainsFunc(m.Files, func(f drift.File) bool { return f.Want.Path == path })
}

func (e Engine) newRun(plan *phase.Plan, links *links, events func(step.Event)) *run {
	r := &run{
		View: plan.View, engine: e, links: links, events: events,
		machines: map[string]*machine{}, uid: plan.View.UID,
	}
	for _, h := range r.Hosts {
		m := &machine{Host: h}
		if h.Facts != nil {
			m.conn, m.record, m.version = links.open(h.Key), r.recordOf(h), h.Facts.Engine.Version
			m.sh = distro.NewShell(m.conn, r.Distro, filesScript, adoptScript)
		}
		r.machines[h.Key] = m
		if h == r.Leader {
			r.leader = m
		}
	}
	return r
}

func (r *run) execute(ctx context.Context, batches []step.Batch) error {
	for _, batch := range batches {
		if err := r.runBatch(ctx, batch); err != nil {
			return err
		}
	}
	return nil
}

func (r *run) runBatch(ctx context.Context, batch step.Batch) error {
	var window step.Window
	switch batch.Pace {
	case step.Together:
		window.All = r.engine.Concurrency
	case step.OneAtATime:
		window.All = 1
	case step.Sliding:
		window = batch.Window
		if limit := r.engine.Concurrency; limit > 0 {
			window.All = min(cmp.Or(window.All, limit), limit)
		}
	case step.AllAtOnce:
	}
	var mu sync.Mutex
	failed := map[string]error{}
	schedule(batch.Steps, window, func(s step.Step) bool {
		err := r.runStep(ctx, s)
		mu.Lock()
		defer mu.Unlock()
		failed[s.Host] = err
		return err == nil
	})
	return r.failures(ctx, batch, failed).Err()
}

func (r *run) runStep(ctx context.Context, s step.Step) error {
	m, began := r.machines[s.Host], time.Now()
	m.uploaded.Store(0)
	report := func(status step.Status) {
		if r.events != nil {
			r.events(step.Event{Step: s, Status: status, Elapsed: time.Since(began), Uploaded: m.uploaded.Load()})
		}
	}
	report(step.Started)
	done := make(chan error, 1)
	go func() { done <- r.do(ctx, s, m) }()
	for tick := time.Tick(progressEvery); ; {
		select {
		case <-tick:
			report(step.Running)
		case err := <-done:
			if err != nil {
				report(step.Failed)
				return err
			}
			report(step.Done)
			return nil
		}
	}
}

func (r *run) do(ctx context.Context, s step.Step, m *machine) error {
	switch s.Kind {
	case step.Stage:
		return r.stage(ctx, m)
	case step.Prepare:
		return r.prepare(ctx, m, m.Preparing)
	case step.Withdraw:
		return r.prepare(ctx, m, m.Withdrawing)
	case step.Configure:
		return r.configure(ctx, m)
	case step.Init:
		return r.initialise(ctx, m)
	case step.Manifests:
		return r.applyManifests(ctx, m)
	case step.Join:
		return r.join(ctx, m)
	case step.Label:
		return r.label(ctx, m)
	case step.Await:
		return r.awaitReady(ctx, m)
	case step.Record:
		return r.markCreated(ctx, m)
	case step.Snapshot:
		_, err := r.call(ctx, m, "job snapshot", m.NodeName)
		return err
	case step.Start, step.Sync, step.Upgrade:
		if s.Kind == step.Start && !s.Restarts {
			return r.start(ctx, m)
		}
		return r.sync(ctx, m, s)
	case step.Uncordon:
		return r.uncordon(ctx, m)
	case step.Forget:
		err := r.evict(ctx, m)
		m.removed = err == nil
		return err
	case step.Remove:
		err := r.remove(ctx, m, s)
		m.removed = err == nil && m.Leaving()
		return err
	case step.Uninstall:
		return r.uninstall(ctx, m)
	}
	return fmt.Errorf("unknown step %q", s.Kind)
}

// bounded makes one call within the cluster's timeout.
func (r *run) bounded(ctx context.Context, call func(context.Context) error) error {
	return within(ctx, r.Spec.Timeout, call)
}

// call runs one shell function on a host, within the cluster's timeout.
func (r *run) call(ctx context.Context, m *machine, function string, args ...string) (out []byte, err error) {
	err = r.bounded(ctx, func(ctx context.Context) error {
		out, err = m.sh.Output(ctx, function, args...)
		return err
	})
	return out, err
}

// review observes again the hosts that the run may have changed. One that no
// longer answers keeps the facts it had.
func (r *run) review(ctx context.Context) *phase.View {
	in, unseen, spec := r.Input, facts.Snapshot{}, *r.Spec
	in.Spec, spec.Hosts = &spec, slices.Clone(spec.Hosts)
	for i := range spec.Hosts {
		spec.Hosts[i].Removed = spec.Hosts[i].Removed || r.machines[spec.Hosts[i].Key].removed
	}
	for key, o := range in.Seen {
		if o.Host == nil {
			unseen[key] = o
		}
	}
	if ctx.Err() == nil {
		in.Seen = r.engine.observe(ctx, r.links, spec.Hosts, unseen)
	}
	for key, o := range in.Seen {
		if o.Host == nil {
			in.Seen[key] = r.Seen[key]
		}
	}
	v := phase.Survey(in)
	v.Version, v.UID = r.Version, r.uid
	return v
}

func (r *run) credentials(ctx context.Context) (distro.Credentials, error) {
	text, err := r.call(ctx, r.leader, "admin_kubeconfig")
	if err != nil {
		return distro.Credentials{}, fmt.Errorf("reading the admin kubeconfig on %s: %w", r.leader.Key, err)
	}
	c, err := distro.ParseKubeconfig(text)
	c.Server = r.Spec.Endpoint()
	return c, err
}
