package run

import (
	"slices"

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

// take begins the first step that the window allows, and that waits for nothing in the earlier lanes.
func (l *lane) take(earlier []*lane, leader string) step.Step {
	busy := func(host string) bool {
		return slices.ContainsFunc(earlier, func(e *lane) bool { return e.unfinished[host] })
	}
	if !below(l.running, l.window.All) || l.After == step.AfterLeader && busy(leader) {
		return nil
	}
	next := slices.IndexFunc(l.waiting, func(s step.Step) bool {
		return below(l.byGroup[s.On().Group], l.window.Groups[s.On().Group]) && !busy(s.On().Host)
	})
	if next < 0 {
		return nil
	}
	s := l.waiting[next]
	l.waiting = slices.Delete(l.waiting, next, next+1)
	l.running++
	l.byGroup[s.On().Group]++
	return s
}

// schedule runs batches that overlap, at most limit steps at once. A host that is further on goes
// first. No step starts once one has failed, and those under way finish.
func schedule(lanes []*lane, leader string, limit int, run func(step.Phase, step.Step) error) {
	type outcome struct {
		*lane
		on  step.Target
		err error
	}
	done, running, stopped := make(chan outcome), 0, false
	for {
		for i, l := range slices.Backward(lanes) {
			for !stopped && (l.Pace == step.AllAtOnce || below(running, limit)) {
				s := l.take(lanes[:i], leader)
				if s == nil {
					break
				}
				running++
				go func() { done <- outcome{l, s.On(), run(l.Phase, s)} }()
			}
		}
		if running == 0 {
			return
		}
		o := <-done
		running, o.running = running-1, o.running-1
		o.byGroup[o.on.Group]--
		delete(o.unfinished, o.on.Host)
		o.failed[o.on.Host], stopped = o.err, stopped || o.err != nil
	}
}
