package engine

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/plan"
	"terraform-provider-cargoship/internal/problem"
	"terraform-provider-cargoship/internal/run"
	"terraform-provider-cargoship/internal/step"
	"terraform-provider-cargoship/internal/survey"
	"terraform-provider-cargoship/internal/wait"
)

// silenceNoticed is well beyond the 50 seconds after which Kubernetes gives a silent Node up.
const silenceNoticed = 90 * time.Second

// session is a cluster whose hosts are connected, locked and observed.
type session struct {
	// ctx ends if a lock is lost.
	ctx context.Context
	survey.Surveyor
	in plan.Input
	// masked are kept out of every error.
	masked   []string
	identity string
	locks    *run.Locks
	events   func(step.Event)
	end      func()
}

// scope says which hosts a run locks, beside the new ones, and whether it waits for those to boot.
type scope struct {
	needed    func(cluster.Host) bool
	awaitsNew bool
}

func (e *Engine) begin(ctx context.Context, req Request, scope scope) (*session, error) {
	in, err := req.input()
	if err != nil {
		return nil, err
	}
	in = in.Unremoved(req.Kept.Returned)
	in.Seen, in.Final = survey.Snapshot{}, true
	ctx, stop := context.WithCancelCause(ctx)
	s := &session{ctx: ctx, Surveyor: e.surveyor(), in: in, identity: e.Identity, locks: run.NewLocks(stop), events: req.Events}
	s.masked = append(req.Spec.Secrets(), e.SSH.Secrets()...)
	s.end = func() {
		s.locks.Release()
		stop(nil)
		s.Pool.Close()
	}
	if err = s.lock(req.Kept.Skip, scope); err == nil {
		s.in.Seen = s.Observe(ctx, in.Spec.Hosts, s.in.Seen)
		s.awaitReplaced()
	}
	if err == nil && ctx.Err() != nil {
		err = problem.Interrupted.Because("", context.Cause(ctx))
	}
	if err != nil {
		s.end()
		return nil, err
	}
	return s, nil
}

// lock connects to every host, and locks those in scope.
func (s *session) lock(skip []string, scope scope) error {
	spec := s.in.Spec
	known := s.in.Memory.Recall(spec.Hosts)
	isNew := func(h cluster.Host) bool { return h.IsPresent() && (known[h.Key] == nil || h.Replaced) }
	s.attempt(spec.Hosts, func(h cluster.Host) error {
		switch {
		case slices.Contains(skip, h.Key):
			return errors.New("it did not answer when the plan was made")
		case isNew(h) && scope.awaitsNew:
			return s.Pool.Await(s.ctx, h.Key, h.Target, spec.Timeout)
		}
		_, err := s.Pool.Get(s.ctx, h.Key, h.Target)
		return err
	})
	toLock := slices.DeleteFunc(slices.Clone(spec.Hosts), func(h cluster.Host) bool { return s.Pool.Open(h.Key) == nil || !isNew(h) && !scope.needed(h) })
	// One host first, so that of two runs that start together, one gets them all.
	first := min(1, len(toLock))
	for _, hosts := range [][]cluster.Host{toLock[:first], toLock[first:]} {
		s.attempt(hosts, func(h cluster.Host) error { return s.locks.Acquire(s.ctx, h.Key, s.Pool.Open(h.Key), spec.Timeout) })
		var busy problem.List
		for _, h := range hosts {
			if err := s.in.Seen[survey.KeyOf(h.Target)].Err; errors.Is(err, run.ErrLocked) {
				busy.Add(problem.ClusterLocked.On(h.Key, "%v.", err))
			}
		}
		if len(busy) > 0 {
			return busy
		}
	}
	return nil
}

// attempt does something with each host that has not failed yet, and notes those that do.
func (s *session) attempt(hosts []cluster.Host, do func(cluster.Host) error) {
	failures, group := make([]error, len(hosts)), s.Group()
	for i, h := range hosts {
		if h.Dialable() && s.in.Seen[survey.KeyOf(h.Target)].Err == nil {
			group.Go(func() error { failures[i] = do(h); return nil })
		}
	}
	_ = group.Wait() // failures has them
	for i, err := range failures {
		if err != nil {
			s.in.Seen[survey.KeyOf(hosts[i].Target)] = survey.Observation{Err: err}
		}
	}
}

// awaitReplaced gives the cluster time to notice that a machine is gone, which the same apply may have destroyed a moment ago.
func (s *session) awaitReplaced() {
	// The plan refuses one that stays.
	_ = wait.Until(s.ctx, min(silenceNoticed, s.in.Spec.Timeout), func(context.Context) error {
		if !plan.Outlived(s.in) {
			return nil
		}
		maps.DeleteFunc(s.in.Seen, func(_ survey.Key, o survey.Observation) bool { return o.Cluster != nil })
		s.in.Seen = s.Observe(s.ctx, s.in.Spec.Hosts, s.in.Seen)
		return errors.New("a replaced machine looks alive")
	})
}

// after looks at the hosts again. One that no longer answers is taken to be as it was.
func (s *session) after(before *plan.Fleet, ran run.Result) *plan.Fleet {
	spec, seen := before.Without(ran.Done), maps.Clone(before.Seen)
	if s.ctx.Err() == nil {
		unseen := maps.Clone(seen)
		maps.DeleteFunc(unseen, func(_ survey.Key, o survey.Observation) bool { return o.Host != nil })
		seen = s.Observe(s.ctx, spec.Hosts, unseen)
	}
	for key, o := range seen {
		if o.Host == nil {
			seen[key] = before.Seen[key]
		}
	}
	return before.After(spec, seen, ran.UID)
}
