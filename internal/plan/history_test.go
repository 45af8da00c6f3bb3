package plan_test

import (
	"bytes"
	"cmp"
	"context"
	"flag"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/collection"
	"terraform-provider-cargoship/internal/distro"
	"terraform-provider-cargoship/internal/distro/rancher"
	"terraform-provider-cargoship/internal/plan"
	"terraform-provider-cargoship/internal/problem"
	"terraform-provider-cargoship/internal/record"
	"terraform-provider-cargoship/internal/remote"
	"terraform-provider-cargoship/internal/run"
	"terraform-provider-cargoship/internal/step"
	"terraform-provider-cargoship/internal/survey"
)

// A history is a seeded run of edits, drift and faults, through the real planner and runner
// against simulated k3s hosts. Every command that a host gets is judged as it arrives.
type history struct {
	*world
	random *rand.Rand
	log    []string
	harms  []string
	// applied is the configuration of the last apply that finished.
	applied cluster.Spec
	// warned is set when the last plan said that there is no quorum.
	warned bool

	disks       map[*survey.Host]*disk
	registering map[*survey.Host]bool

	mu sync.Mutex
	// reviewed are the effects that the plan showed, and leaving the hosts whose removal an earlier run began.
	reviewed map[string]step.Effects
	leaving  map[string]bool
	// fault comes after that many more commands, unless that is negative.
	fault     fault
	countdown int
	kill      context.CancelFunc
	// up and voters are etcd's before the command under way.
	up, voters int
	// injected counts the faults, and done the steps.
	injected map[fault]int
	done     map[step.Kind]int
}

type fault string

const (
	failure   fault = "failure"
	lostReply fault = "lost reply"
	killed    fault = "kill"
	powerLoss fault = "power loss"
)

var faults = []fault{failure, lostReply, killed, powerLoss}

func (h *history) note(format string, args ...any) {
	h.log = append(h.log, fmt.Sprintf(format, args...))
}
func (h *history) harm(format string, args ...any) {
	h.harms = append(h.harms, fmt.Sprintf(format, args...))
	h.note("HARM: "+format, args...)
}

func (h *history) Open(key string) remote.Conn           { return simulated{history: h, key: key} }
func (*history) Reconnect(context.Context, string) error { return nil }

type simulated struct {
	remote.Conn
	history *history
	key     string
}

func (simulated) HostKey() string               { return "" }
func (simulated) BastionKey() remote.BastionKey { return "" }

func (s simulated) Run(ctx context.Context, cmd remote.Command) error {
	c, err := parseCommand(s.key, cmd)
	h := s.history
	h.mu.Lock()
	defer h.mu.Unlock()
	if err = cmp.Or(ctx.Err(), err); err != nil {
		return err
	} else if h.deaf[h.host(s.key).Target.Address] {
		return remote.ErrUnreachable
	}
	var now fault
	if h.countdown--; h.countdown == -1 {
		now, h.injected[h.fault] = h.fault, h.injected[h.fault]+1
		h.note("  %s at %s on %s", now, c.name, c.key)
	}
	if now == failure {
		return fails("a fault")
	}
	h.up, h.voters = h.votes()
	if h.judge(c); h.harms != nil {
		h.kill()
		return ctx.Err()
	}
	out, err := h.obey(c)
	h.settle()
	switch h.weigh(c); now {
	case killed:
		h.kill()
	case powerLoss:
		h.powerOff(c.key)
	}
	if now != "" {
		return remote.ErrUnreachable
	}
	_, _ = io.WriteString(cmd.Stdout, out)
	return err
}

// needs are the effects of which a review must have shown one for a command to run.
var needs = map[string]step.Effects{
	"initialise": {step.EffectJoin, step.EffectStart}, "join": {step.EffectJoin}, "pause_engine": {step.EffectRestart, step.EffectRestore},
	"restart": {step.EffectRestart}, "stop_engine": {step.EffectWipe}, "wipe_sparing": {step.EffectWipe}, "sweep": {step.EffectWipe},
	"start_command": {step.EffectCommand}, "reboot_soon": {step.EffectReboot}, "halt_engine": {step.EffectRestore}, "set_aside": {step.EffectRestore},
	"kube drain": {step.EffectDrain}, "delete_node": {step.EffectDeleteNode},
}

// judge comes before a command.
func (h *history) judge(c command) {
	m, entry, target := h.machine(c.key), h.host(c.key), c.key
	if c.name == "kube drain" || c.name == "delete_node" {
		target = c.args[0]
	}
	// The plan for a new entry promises a join, with whatever an earlier attempt has left to clear.
	if need := needs[c.name]; need != nil && !h.reviewed[target].Has(need...) && !h.reviewed[target].Has(step.EffectInstall) {
		h.harm("%s on %s, whose review showed %v", c.name, target, h.reviewed[target])
	}
	switch c.name {
	case "stop_engine", "wipe_sparing", "sweep":
		if entry.State != cluster.Absent && !h.leaving[c.key] || m.Hostname != c.key {
			h.harm("%s on %s, which is %q and the machine %s", c.name, c.key, entry.State, m.Hostname)
		}
	case "initialise":
		for _, other := range h.spec.Hosts {
			if o := h.machine(other.Key); !m.Engine.Joined && other.State != cluster.Lost && (o.Engine.Datastore != survey.NoDatastore || h.memory.Exists()) {
				h.harm("%s starts a second cluster", c.key)
			}
		}
	}
}

// weigh comes after a command. With two voters or one, all up, a restart has to interrupt the API.
func (h *history) weigh(c command) {
	excused := c.name == "halt_engine" || c.name == "load" || h.voters <= 2 && h.up == h.voters && (c.name == "pause_engine" || c.name == "reboot_soon")
	if 2*h.up > h.voters && !h.quorate() && !excused {
		h.harm("%s on %s costs the quorum of %d in %d", c.name, c.key, h.up, h.voters)
	}
}

// apply plans, lets meanwhile happen, and applies what it planned. It returns the number of steps that were planned.
func (h *history) apply(meanwhile func()) (int, error) {
	h.settle()
	h.final = false
	shown, err := attempt(h.input())
	if h.note("plan: %s (%v)", listed(shown), err); err != nil || len(shown.Steps()) == 0 {
		return 0, err
	}
	h.warned = slices.ContainsFunc(shown.Problems, func(p problem.Problem) bool { return p.Code == problem.NoQuorum.Code })
	meanwhile()
	h.settle()
	h.final, h.reviewed, h.leaving = true, shown.Effects(), map[string]bool{}
	p, err := h.within(false, shown.Steps()...)
	if err != nil {
		h.note("  refused: %v", err)
		return len(shown.Steps()), err
	}
	for _, key := range h.keys() {
		r := h.machine(key).Record
		h.leaving[key] = r != nil && r.State == record.Removing
	}
	ctx, kill := context.WithCancel(context.Background())
	defer kill()
	h.kill = kill
	result, err := run.Run(ctx, p.Plan, run.Options{
		Connections: h, Locks: &run.Locks{}, Engine: rancher.K3s(), Prober: survey.NewProber(), Concurrency: 1,
		Secrets: run.Secrets{Open: contentsOf(p)}, Kubeconfig: func([]byte) error { return nil },
	})
	if h.note("  %d steps done (%.200v)", len(result.Done), err); ctx.Err() == nil {
		h.store(result, err == nil)
	}
	for _, s := range result.Done {
		h.done[s.Kind()]++
	}
	return len(shown.Steps()), err
}

func contentsOf(p plan.Plan) func(context.Context, string, string) (io.ReadCloser, error) {
	files := p.Fleet.Contents()
	return func(ctx context.Context, key, path string) (io.ReadCloser, error) {
		f := collection.Find(files[key], func(f distro.File) bool { return f.Path == path })
		if f.Packaged != nil {
			return p.Fleet.Package.Content(ctx, *f.Packaged)
		}
		return io.NopCloser(bytes.NewReader(f.Content)), nil
	}
}

// store is what the provider does with state, unless it is killed.
func (h *history) store(result run.Result, finished bool) {
	if !finished && !h.memory.Exists() {
		return
	}
	for key, gone := range plan.Departures(result.Done) {
		h.host(key).Removed = gone && h.host(key).Leaving()
	}
	restore := h.memory.Restore
	if h.remember(finished); finished {
		restore, h.applied = h.spec.Restore, h.spec
	}
	h.memory.Restore = restore
}

func (h *history) pick(keys []string) string { return keys[h.random.IntN(len(keys))] }

// befall lets one of the events happen to a host.
func (h *history) befall(events map[string]func(key string)) {
	name, key := h.pick(slices.Sorted(maps.Keys(events))), h.pick(h.keys())
	h.note("%s: %s", key, name)
	events[name](key)
	h.settle()
}

func (h *history) edits() map[string]func(string) {
	state := func(to cluster.State) func(string) {
		return func(key string) {
			if h.memory.Exists() && h.host(key).State != cluster.Lost {
				h.mark(to, key)
			}
		}
	}
	return map[string]func(string){
		"add a worker":     func(string) { h.add(fmt.Sprint("w", len(h.machines)+1)) },
		"add a controller": func(string) { h.add(fmt.Sprint("c", len(h.machines)+1)) },
		"remove":           state(cluster.Absent), "pause": state(cluster.Paused), "bring back": state(cluster.Present),
		"lose": func(key string) {
			if h.memory.Exists() && h.spares(key) {
				h.powerOff(key)
				h.mark(cluster.Lost, key)
			}
		},
		"replace": func(key string) {
			if h.memory.Recall(h.spec.Hosts)[key] != nil && h.host(key).IsPresent() && h.spares(key) {
				h.reimage(key)
				h.host(key).Replaced = true
			}
		},
		"rename the cluster": func(key string) {
			if h.memory.Exists() {
				h.spec.Name = "prod-" + key
			}
		},
		"upgrade": func(string) {
			for i := range h.spec.Hosts {
				h.spec.Hosts[i].HoldVersion = nil
			}
			v, _ := cluster.ParseVersion(h.pkg.EngineVersion)
			h.usePackage(fmt.Sprintf("1.33.%d", v.Patch+1))
		},
		"configure": func(key string) { h.spec.TLSSAN = []string{key + ".test"} },
		"label":     func(key string) { h.host(key).Labels = map[string]string{"a": "b"} },
		"maintain": func(string) {
			h.spec.Maintenance = &cluster.Maintenance{ID: fmt.Sprint(len(h.log)), Command: "patch", Reboot: cluster.RebootAlways}
		},
	}
}

// spares reports whether another controller has the cluster's data, without which only a backup would help.
func (h *history) spares(key string) bool {
	return h.spec.Restore == nil && slices.ContainsFunc(h.spec.Hosts, func(o cluster.Host) bool {
		m := h.machine(o.Key)
		return o.Key != key && o.IsPresent() && m.Engine.Datastore == survey.Etcd && m.Record.State == record.Joined && h.isMember(o.Target.Address)
	})
}

func (h *history) drifts() map[string]func(string) {
	onNode := func(change func(key string, m *survey.Host)) func(string) {
		return func(key string) {
			if m := h.machine(key); m.Engine.Joined {
				change(key, m)
			}
		}
	}
	return map[string]func(string){
		"nothing": func(string) {}, "stop": func(key string) { h.stop(key) }, "power off": func(key string) { h.powerOff(key) },
		"delete its configuration": onNode(func(_ string, m *survey.Host) { delete(m.Files, "/etc/rancher/k3s/config.yaml") }),
		"disable":                  onNode(func(_ string, m *survey.Host) { m.Engine.Services[0].Enabled = false }),
		"delete its Node":          onNode(func(key string, _ *survey.Host) { h.deleteNode(key) }),
	}
}

// round has edits and drift, and an apply with a fault in it.
func (h *history) round() {
	for range 1 + h.random.IntN(2) {
		h.befall(h.edits())
	}
	if h.random.IntN(3) == 0 {
		h.befall(h.drifts())
	}
	h.fault, h.countdown = faults[h.random.IntN(len(faults))], h.random.IntN(1+h.random.IntN(160))
	_, err := h.apply(func() {
		if h.random.IntN(6) == 0 {
			h.befall(h.drifts())
		}
	})
	if h.countdown = -1; err == nil || h.random.IntN(2) == 0 {
		h.powerAllOn()
	}
	if h.random.IntN(2) == 0 {
		h.converge()
	}
}

func (h *history) powerAllOn() {
	for _, entry := range h.spec.Hosts {
		if entry.State != cluster.Lost && h.deaf[entry.Target.Address] {
			h.powerOn(h.machine(entry.Key))
		}
	}
}

// converge applies with no fault, and does what each refusal says, until there is nothing left to do.
func (h *history) converge() {
	h.note("faults stop")
	h.powerAllOn()
	for range 12 {
		if h.harms != nil {
			return
		}
		steps, err := h.apply(func() {})
		if steps == 0 && err == nil && h.quorate() && h.spec.Restore == nil {
			return
		} else if err == nil && steps == 0 && h.spec.Restore != nil {
			h.spec.Restore, h.memory.Restore = nil, nil
		} else if err != nil || steps == 0 {
			h.heed(problem.Of(err, problem.RunFailed))
		}
	}
	h.harm("it does not settle")
}

func newHistory(t *testing.T, seed uint64) *history {
	h := &history{
		random: rand.New(rand.NewPCG(seed, 0)), disks: map[*survey.Host]*disk{}, registering: map[*survey.Host]bool{},
		injected: map[fault]int{}, done: map[step.Kind]int{}, countdown: -1,
	}
	keys := slices.Concat([]string{"c1", "c2", "c3", "c4", "c5"}[:[]int{1, 2, 3, 3, 3, 5}[h.random.IntN(6)]], []string{"w1", "w2"}[:h.random.IntN(3)])
	h.world = bareOf(t, rancher.K3s(), keys...)
	h.spec.Drain.Enabled, h.spec.WaitForNodeReady, h.spec.Timeout = true, true, 5*time.Second
	h.note("hosts: %v", keys)
	return h
}

// play runs the history of a seed.
func playHistory(t *testing.T, seed uint64) (h *history) {
	synctest.Test(t, func(t *testing.T) {
		if h = newHistory(t, seed); h.random.IntN(4) > 0 {
			h.converge()
		}
		for i := 0; i < 3 && h.harms == nil; i++ {
			h.round()
		}
		if h.harms == nil {
			h.converge()
		}
	})
	return h
}

var (
	histories = flag.Uint64("histories", 2000, "how many histories to simulate")
	firstSeed = flag.Uint64("history", 0, "the seed of the first")
)

func TestEveryHistoryIsSafeAndSettles(t *testing.T) {
	const shares = 4
	for share := range uint64(shares) {
		t.Run(fmt.Sprint("share ", share), func(t *testing.T) {
			t.Parallel()
			injected, done, failed := map[fault]int{}, map[step.Kind]int{}, 0
			for seed := *firstSeed + share; seed < *firstSeed+*histories && failed < 40; seed += shares {
				h := playHistory(t, seed)
				if h.harms != nil {
					failed++
					t.Errorf("-history %d -histories 1: %s\n%s", seed, h.harms[0], strings.Join(h.log, "\n"))
				}
				for f, n := range h.injected {
					injected[f] += n
				}
				for kind, n := range h.done {
					done[kind] += n
				}
			}
			t.Logf("faults %v, steps %v", injected, done)
			for _, kind := range []step.Kind{"initialise", "join", "upgrade", "sync", "start", "remove", "forget", "maintain", "load"} {
				if *histories >= 1000 && (done[kind] == 0 || len(injected) < len(faults)) {
					t.Errorf("no %s step was done, or a kind of fault never came", kind)
				}
			}
		})
	}
}
