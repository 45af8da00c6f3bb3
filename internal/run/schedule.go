package run

import (
	"slices"
	"sync/atomic"

	"terraform-provider-cargoship/internal/step"
)

// lane is a batch under way.
type lane struct {
	step.Batch
	window  step.Window
	waiting []step.Step
	running int
	byGroup map[string]int
	// unfinished has the hosts whose step has yet to end.
	unfinished map[string]bool
	failed     map[string]error
}

func newLane(b step.Batch) *lane {
	l := &lane{Batch: b, waiting: slices.Clone(b.Steps), byGroup: map[string]int{}, unfinished: map[string]bool{}, failed: map[string]error{}}
	switch b.Pace {
	case step.OneAtATime:
		l.window.All = 1
	case step.Sliding:
		l.window = b.Window
	}
	for _, s := range b.Steps {
		l.unfinished[s.On().Host] = true
	}
	return l
}

func below(n, limit int) bool { return limit <= 0 || n < limit }

// scheduler runs batches that overlap.
type scheduler struct {
	lanes  []*lane
	leader string
	// unready counts, by wave, the steps that set hosts up and have yet to end.
	unready [3]int
}

func (s *scheduler) wave(t step.Target) int {
	switch {
	case t.Host == s.leader:
		return 0
	case t.Record != nil && t.Record.Role.IsController():
		return 1
	}
	return 2
}

func (s *scheduler) setsUp(l *lane) bool {
	return len(s.lanes) > 1 && l.After != step.AfterLeader && l.Pace == step.Together
}

// take begins the first step of a lane that its window allows, and that waits for nothing.
func (s *scheduler) take(l *lane) step.Step {
	earlier := s.lanes[:slices.Index(s.lanes, l)]
	busy := func(host string) bool {
		return slices.ContainsFunc(earlier, func(e *lane) bool { return e.unfinished[host] })
	}
	if !below(l.running, l.window.All) || l.After == step.AfterLeader && busy(s.leader) {
		return nil
	}
	next := slices.IndexFunc(l.waiting, func(st step.Step) bool {
		t := st.On()
		early := s.setsUp(l) && slices.ContainsFunc(s.unready[:s.wave(t)], func(n int) bool { return n > 0 })
		return below(l.byGroup[t.Group], l.window.Groups[t.Group]) && !early && !busy(t.Host)
	})
	// Steps that go one at a time keep their order: etcd takes no learner while an earlier one is half joined.
	if next < 0 || next > 0 && l.Pace == step.OneAtATime {
		return nil
	}
	st := l.waiting[next]
	l.waiting = slices.Delete(l.waiting, next, next+1)
	l.running++
	l.byGroup[st.On().Group]++
	return st
}

// schedule runs the lanes, at most limit steps at once. A step's turn in its lane ends with it, or when
// it calls endTurn. No step starts once one has failed, and those under way finish.
func schedule(lanes []*lane, leader string, limit int, run func(phase step.Phase, s step.Step, endTurn func()) error) {
	type outcome struct {
		*lane
		on step.Target
		// turn and step say which have ended.
		turn, step bool
		err        error
	}
	s, done, running, stopped := &scheduler{lanes: lanes, leader: leader}, make(chan outcome), 0, false
	// A controller's turn comes before all others, which may be waiting for it. After that, a host that is further on goes first.
	var single, rest []*lane
	for _, l := range slices.Backward(lanes) {
		if l.Pace == step.OneAtATime {
			single = append(single, l)
		} else {
			rest = append(rest, l)
		}
		for _, st := range l.Steps {
			if s.setsUp(l) {
				s.unready[s.wave(st.On())]++
			}
		}
	}
	for order := slices.Concat(single, rest); ; {
		for _, l := range order {
			for !stopped && (l.Pace == step.AllAtOnce || below(running, limit)) {
				st := s.take(l)
				if st == nil {
					break
				}
				running++
				go func() {
					var passed atomic.Bool
					err := run(l.Phase, st, func() { done <- outcome{lane: l, on: st.On(), turn: !passed.Swap(true)} })
					done <- outcome{l, st.On(), !passed.Load(), true, err}
				}()
			}
		}
		if running == 0 {
			return
		}
		o := <-done
		if o.turn {
			o.running--
			o.byGroup[o.on.Group]--
		}
		if !o.step {
			continue
		}
		running--
		delete(o.unfinished, o.on.Host)
		if s.setsUp(o.lane) {
			s.unready[s.wave(o.on)]--
		}
		o.failed[o.on.Host], stopped = o.err, stopped || o.err != nil
	}
}
