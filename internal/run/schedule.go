package run

import (
	"slices"

	"terraform-provider-cargoship/internal/step"
)

// schedule runs steps through a sliding window, in order as far as the window
// allows. It starts none once one has failed, and lets those under way finish.
func schedule(steps []step.Step, window step.Window, run func(step.Step) (ok bool)) {
	type outcome struct {
		group string
		ok    bool
	}
	waiting, done := slices.Clone(steps), make(chan outcome)
	running, byGroup := 0, map[string]int{}
	below := func(n, limit int) bool { return limit <= 0 || n < limit }
	for len(waiting) > 0 || running > 0 {
		next := slices.IndexFunc(waiting, func(s step.Step) bool { return below(byGroup[s.On().Group], window.Groups[s.On().Group]) })
		if next >= 0 && below(running, window.All) {
			s := waiting[next]
			waiting = slices.Delete(waiting, next, next+1)
			running++
			byGroup[s.On().Group]++
			go func() { done <- outcome{s.On().Group, run(s)} }()
			continue
		}
		o := <-done
		running--
		byGroup[o.group]--
		if !o.ok {
			waiting = nil
		}
	}
}
