package engine

import (
	"cmp"
	"context"
	"fmt"
	"sync"
	"time"

	"terraform-provider-cargoship/internal/step"
)

const progressEvery = 5 * time.Second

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
