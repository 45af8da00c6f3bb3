package engine

import (
	"strings"
	"sync"
	"testing"
	"testing/synctest"

	"terraform-provider-cargoship/internal/step"
)

func TestScheduleSlidesItsWindowAndStopsAtAFailure(t *testing.T) {
	steps := []step.Step{{Host: "a", Group: "db"}, {Host: "b", Group: "db"}, {Host: "c"}, {Host: "d"}}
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
					end[s.Host] = make(chan struct{})
				}
				go schedule(steps, c.window, func(s step.Step) bool {
					active.Store(s.Host, true)
					<-end[s.Host]
					active.Delete(s.Host)
					return s.Host != c.fails
				})
				var seen []string
				for _, host := range c.ends {
					synctest.Wait()
					now := ""
					for _, s := range steps {
						if _, ok := active.Load(s.Host); ok {
							now += s.Host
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
