package run

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"terraform-provider-cargoship/internal/host"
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
				go schedule([]*lane{newLane(step.Batch{Pace: step.Sliding, Window: c.window, Steps: steps})}, "", 0, func(_ step.Phase, s step.Step, _ func()) error {
					active.Store(s.On().Host, true)
					<-end[s.On().Host]
					active.Delete(s.On().Host)
					return map[string]error{c.fails: io.EOF}[s.On().Host]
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

func TestOverlappingStepsWaitForTheirHostAndTheLeader(t *testing.T) {
	on := func(phase step.Phase, after step.After, hosts string) *lane {
		b := step.Batch{Phase: phase, After: after}
		for _, host := range hosts {
			b.Steps = append(b.Steps, step.Await{Target: step.Target{Host: string(host)}})
		}
		return newLane(b)
	}
	for name, c := range map[string]struct {
		limit       int
		fails, want string
	}{
		"each at its pace": {0, "", "0:stage-a 1:stage-b 1:stage-c 1:start-a 4:join-b 10:join-c"},
		"the leader first": {1, "", "0:stage-a 1:start-a 4:stage-b 6:join-b 7:stage-c 16:join-c"},
		"a failure":        {0, "stage-b", "0:stage-a 1:stage-b 1:stage-c 1:start-a"},
	} {
		synctest.Test(t, func(t *testing.T) {
			var mu sync.Mutex
			var begun []string
			began, lanes := time.Now(), []*lane{on("stage", step.AfterAll, "abc"), on("start", step.AfterLeader, "a"), on("join", step.AfterLeader, "bc")}
			schedule(lanes, "a", c.limit, func(phase step.Phase, s step.Step, _ func()) error {
				name := fmt.Sprint(phase, "-", s.On().Host)
				mu.Lock()
				begun = append(begun, fmt.Sprintf("%02.0f:%s", time.Since(began).Seconds(), name))
				mu.Unlock()
				time.Sleep(time.Second * cmp.Or(map[string]time.Duration{"stage-b": 2, "start-a": 3, "stage-c": 9}[name], 1))
				return map[string]error{c.fails: io.EOF}[name]
			})
			slices.Sort(begun)
			if got := strings.ReplaceAll(" "+strings.Join(begun, " "), " 0", " ")[1:]; got != c.want {
				t.Errorf("%s: %s, want %s", name, got, c.want)
			}
		})
	}
}

func TestTheNextControllerJoinsOnceTheLastOneVotes(t *testing.T) {
	for votes, want := range map[bool]time.Duration{true: 10 * time.Second, false: 20 * time.Second} {
		synctest.Test(t, func(t *testing.T) {
			w, began := newWorld(t), time.Now()
			w.members[2] = votes
			first := step.Join{Target: target(), Version: version(running), Start: slow{}, Relays: true}
			second := first
			second.Host, second.Relays = "c3", false
			b := batchOf(first, second)
			b.Pace = step.OneAtATime
			_, err := Run(t.Context(), planOf(b), w.options())
			equal(t, err, nil)
			equal(t, time.Since(began), want)
		})
	}
}

type slow struct{}

func (slow) Run(context.Context, *host.Machine) error {
	time.Sleep(10 * time.Second)
	return nil
}
