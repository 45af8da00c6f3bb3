package run

import (
	"strings"
	"sync"
	"testing"
	"testing/synctest"

	"terraform-provider-cargoship/internal/step"
)

func TestScheduleSlidesItsWindowAndStopsAtAFailure(t *testing.T) {
	var steps []step.Step
	for _, on := range []step.Target{{Host: "a", Group: "db"}, {Host: "b", Group: "db"}, {Host: "c"}, {Host: "d"}} {
		steps = append(steps, step.Await{Target: on})
	}
	for name, c := range map[string]struct {
		window step.Window
		// Steps end in the order of ends; running is what is under way before each does.
		ends, fails, running string
	}{
		"no bound":  {step.Window{}, "abcd", "", "abcd bcd cd d"},
		"singly":    {step.Window{All: 1}, "abcd", "", "a b c d"},
		"slow host": {step.Window{All: 2}, "bcda", "", "ab ac ad a"},
		"group":     {step.Window{All: 2, Groups: map[string]int{"db": 1}}, "cdab", "", "ac ad a b"},
		"failure":   {step.Window{All: 2}, "ab", "a", "ab b"},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				var active sync.Map
				end := make(map[string]chan struct{})
				for _, s := range steps {
					end[s.On().Host] = make(chan struct{})
				}
				go schedule(steps, c.window, func(s step.Step) bool {
					active.Store(s.On().Host, true)
					<-end[s.On().Host]
					active.Delete(s.On().Host)
					return s.On().Host != c.fails
				})
				var seen []string
				for _, host := range c.ends {
					synctest.Wait()
					now := ""
					for _, s := range steps {
						if _, ok := active.Load(s.On().Host); ok {
							now += s.On().Host
						}
					}
					seen = append(seen, now)
					close(end[string(host)])
				}
				if got := strings.Join(seen, " "); got != c.running {
					t.Errorf("%s, want %s", got, c.running)
				}
			})
		})
	}
}
