// Package run carries a plan out, under a lock on its hosts. It knows steps,
// connections and secrets, and nothing of how the steps were chosen.
package run

import (
	"context"
	"fmt"
	"io"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"terraform-provider-cargoship/internal/host"
	"terraform-provider-cargoship/internal/problem"
	"terraform-provider-cargoship/internal/remote"
	"terraform-provider-cargoship/internal/step"
	"terraform-provider-cargoship/internal/survey"
	"terraform-provider-cargoship/internal/wait"
)

const progressEvery = 5 * time.Second

// Connections are those that are open, by host key.
type Connections interface {
	Open(key string) remote.Conn
	Reconnect(ctx context.Context, key string) error
}

// Secrets are what steps leave out.
type Secrets struct {
	// Open gives the content of a host's file.
	Open func(ctx context.Context, host, path string) (io.ReadCloser, error)
	// Identity opens backups.
	Identity string
	// Masked are kept out of every error.
	Masked []string
}

// Options are all that a run has beside its plan.
type Options struct {
	Connections Connections
	// Locks are those that the run holds, if any.
	Locks   *Locks
	Secrets Secrets
	Engine  host.Engine
	Prober  survey.Prober
	// Dialled are the addresses that hosts are reached at, by key. Errors that differ only in those are one.
	Dialled map[string]string
	// Concurrency bounds the hosts contacted at once; 0 does not.
	Concurrency int
	// Events is called for the progress of each step, from many goroutines.
	Events func(step.Event)
	// Kubeconfig takes the administrator's, if a controller gives access.
	Kubeconfig func([]byte) error
}

// Result is what a run leaves. It is filled as far as the run came.
type Result struct {
	// UID is the cluster's, once it exists.
	UID  string
	Done []step.Step
	// Warnings are those that only doing the steps brings out.
	Warnings problem.List
}

type runner struct {
	Options
	cluster  *host.Cluster
	leader   string
	machines map[string]*host.Machine

	mu     sync.Mutex
	result Result
}

// Run carries out a plan, batch by batch, and stops after the first that fails.
func Run(ctx context.Context, p step.Plan, o Options) (Result, error) {
	r := &runner{Options: o, cluster: &host.Cluster{Timeout: p.Timeout, Engine: o.Engine, Prober: o.Prober}, machines: map[string]*host.Machine{}}
	r.leader = p.Leader.Host
	r.cluster.SetUID(p.UID)
	r.cluster.Leader = r.connect(p.Leader)
	for _, s := range p.Steps() {
		r.connect(s.On())
	}
	// Once the records say that a create has finished, it cannot be run again,
	// so nothing that can fail comes after them.
	last := slices.IndexFunc(p.Batches, func(b step.Batch) bool { return b.Steps[0].Traits().Concludes })
	if last < 0 {
		last = len(p.Batches)
	}
	err := r.runBatches(ctx, p.Batches[:last])
	if err == nil && r.cluster.Leader != nil {
		err = r.readKubeconfig(ctx)
	}
	if err == nil {
		err = r.runBatches(ctx, p.Batches[last:])
	}
	r.result.UID = r.cluster.UID()
	return r.result, err
}

// connect returns the machine of a target, or nil if it is not contacted.
func (r *runner) connect(t step.Target) *host.Machine {
	if t.Record != nil && r.machines[t.Host] == nil {
		m := r.cluster.Machine(t.Host, r.Connections.Open(t.Host), t.Record)
		m.Reconnect = func(ctx context.Context) error { return r.Connections.Reconnect(ctx, t.Host) }
		m.Away = func(ctx context.Context, reboot func(context.Context) error) error {
			return r.Locks.across(ctx, t.Host, reboot)
		}
		r.machines[t.Host] = m
	}
	return r.machines[t.Host]
}

func (r *runner) readKubeconfig(ctx context.Context) error {
	err := wait.Within(ctx, r.cluster.Timeout, func(ctx context.Context) error {
		text, err := r.cluster.Leader.AdminKubeconfig(ctx)
		if err != nil {
			return err
		}
		return r.Kubeconfig(text)
	})
	if err != nil {
		return fmt.Errorf("reading the admin kubeconfig on %s: %w", r.cluster.Leader.Key, err)
	}
	return nil
}

func (r *runner) runBatches(ctx context.Context, batches []step.Batch) error {
	for len(batches) > 0 {
		var lanes []*lane
		for len(batches) > 0 && (len(lanes) == 0 || batches[0].After != step.AfterAll) {
			lanes, batches = append(lanes, newLane(batches[0])), batches[1:]
		}
		schedule(lanes, r.leader, r.Concurrency, func(phase step.Phase, s step.Step, endTurn func()) error {
			err := r.runStep(ctx, phase, s, endTurn)
			r.mu.Lock()
			defer r.mu.Unlock()
			if err == nil {
				r.result.Done = append(r.result.Done, s)
			}
			return err
		})
		var problems problem.List
		for _, l := range lanes {
			problems.Add(r.failures(ctx, l.Batch, l.failed)...)
		}
		if err := problems.Err(); err != nil {
			return err
		}
	}
	return nil
}

func (r *runner) session(key string) step.Session {
	return step.Session{
		Machine: r.machines[key], Cluster: r.cluster, Identity: r.Secrets.Identity,
		Open: func(ctx context.Context, path string) (io.ReadCloser, error) { return r.Secrets.Open(ctx, key, path) },
		Warn: func(p problem.Problem) {
			r.mu.Lock()
			defer r.mu.Unlock()
			p.Hosts = []string{key}
			r.result.Warnings.Add(p)
		},
	}
}

func (r *runner) runStep(ctx context.Context, phase step.Phase, s step.Step, endTurn func()) error {
	session, began, sent := r.session(s.On().Host), time.Now(), new(atomic.Int64)
	if session.EndTurn = endTurn; session.Machine != nil {
		sent = &session.Sent
		sent.Store(0)
	}
	report := func(status step.Status) {
		if r.Events != nil {
			r.Events(step.Event{Step: s, Phase: phase, Status: status, Elapsed: time.Since(began), Uploaded: sent.Load()})
		}
	}
	report(step.Started)
	done := make(chan error, 1)
	go func() { done <- s.Run(ctx, session) }()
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
