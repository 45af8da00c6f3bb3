package plan_test

import (
	"flag"
	"fmt"
	"maps"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/distro"
	"terraform-provider-cargoship/internal/distro/kubeadm"
	"terraform-provider-cargoship/internal/distro/rancher"
	"terraform-provider-cargoship/internal/plan"
	"terraform-provider-cargoship/internal/record"
	"terraform-provider-cargoship/internal/report/outline"
	"terraform-provider-cargoship/internal/step"
	"terraform-provider-cargoship/internal/survey"
)

// TestMain fixes the seed. Pass -rapid.seed and -rapid.checks to search further.
func TestMain(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "150", "rapid.nofailfile": "true", "rapid.shrinktime": "3s"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	m.Run()
}

func onNode(change func(w *world, key string, m *survey.Host)) func(*world, string) {
	return func(w *world, key string) {
		if m := w.machine(key); m.Engine.Joined {
			change(w, key, m)
		}
	}
}

func (w *world) mark(state cluster.State, keys ...string) {
	for _, key := range keys {
		w.host(key).State, w.host(key).Removed = state, false
		for address, m := range w.machines { // undo any mix-up of addresses
			if m.Hostname == key {
				w.host(key).Target.Address = address
			}
		}
	}
}

func (w *world) hold(keys ...string) {
	for _, key := range keys {
		w.host(key).HoldVersion = new(true)
	}
}

func (w *world) expire(key string, days time.Duration) {
	w.machine(key).Engine.Certificate = survey.Validity{Issued: today.Add(-300 * day), Expires: today.Add(days * day)}
}

// events are the failures and edits that can befall a host or its cluster.
func events() map[string]func(w *world, key string) {
	upgrade := func(w *world, _ string) {
		v, _ := cluster.ParseVersion(w.pkg.EngineVersion)
		w.usePackage(fmt.Sprintf("1.%d.0", v.Minor+1))
	}
	tie := onNode(func(w *world, key string, _ *survey.Host) {
		if w.distro.Name() == (kubeadm.Distro{}).Name() {
			tied(key, "c1")(w)
		}
	})
	return map[string]func(*world, string){
		"upgrade": upgrade,
		"upgrade cut short": onNode(func(w *world, key string, m *survey.Host) {
			upgrade(w, key)
			m.Record.Pending = record.Upgrading
			w.stop(key)
		}),
		"san": func(w *world, key string) { w.spec.TLSSAN = []string{key + ".test"} },
		"registry": func(w *world, key string) {
			w.spec.Registries = []cluster.Registry{{Name: key + ".test", Mirrors: []string{"localhost"}}}
		},
		"manifest":       func(w *world, key string) { w.spec.Manifests = map[string]string{key: namespace} },
		"label":          func(w *world, key string) { w.host(key).Labels = map[string]string{"a": "b"} },
		"add worker":     func(w *world, _ string) { w.add(fmt.Sprint("w", len(w.machines)+1)) },
		"add controller": func(w *world, _ string) { w.add(fmt.Sprint("c", len(w.machines)+1)) },
		"hold":           func(w *world, key string) { w.hold(key) },
		"pause":          func(w *world, key string) { w.mark(cluster.Paused, key) },
		"absent":         func(w *world, key string) { w.mark(cluster.Absent, key) },
		"present":        func(w *world, key string) { w.mark(cluster.Present, key) },
		"said lost":      func(w *world, key string) { w.mark(cluster.Lost, key) },
		"lost":           func(w *world, key string) { w.powerOff(key); w.mark(cluster.Lost, key) },
		"absent at a sibling's address": func(w *world, key string) {
			if first := w.spec.Hosts[0]; first.Key != key && first.Dialable() && !w.deaf[first.Target.Address] {
				w.mark(cluster.Absent, key)
				w.host(key).Target = first.Target
			}
		},
		"stop":        func(w *world, key string) { w.stop(key) },
		"stop all":    func(w *world, _ string) { w.stop(w.keys()...) },
		"power off":   func(w *world, key string) { w.powerOff(key) },
		"unreachable": func(w *world, key string) { w.silence(key) },
		"reimage":     func(w *world, key string) { w.reimage(key) },
		"replace":     onNode(func(w *world, key string, _ *survey.Host) { w.reimage(key); w.host(key).Replaced = w.memory.Exists() }),
		"expiry":      onNode(func(w *world, key string, _ *survey.Host) { w.expire(key, 9) }),
		"disable":     onNode(func(_ *world, _ string, m *survey.Host) { m.Engine.Services[0].Enabled = false }),
		"delete file": onNode(func(_ *world, _ string, m *survey.Host) { delete(m.Files, m.Record.Files[0].Path) }),
		"delete node": onNode(func(w *world, key string, _ *survey.Host) { w.deleteNode(key) }),
		"owe restart": onNode(func(_ *world, _ string, m *survey.Host) { m.Record.Pending = record.Restarting }),
		"cordon": onNode(func(w *world, _ string, m *survey.Host) {
			w.register(m)
			w.node(m.Record.NodeName).Annotations[survey.OurCordon] = "true"
		}),
		"tie":                         tie,
		"tie to a leaving controller": func(w *world, key string) { tie(w, key); w.mark(cluster.Absent, "c1") },
		"half remove": onNode(func(_ *world, _ string, m *survey.Host) {
			if m.Record.Created {
				m.Record.State = record.Removing
			}
		}),
	}
}

func (w *world) keys() (keys []string) {
	for _, h := range w.spec.Hosts {
		keys = append(keys, h.Key)
	}
	return keys
}

func drawWorld(t *testing.T, rt *rapid.T, d distro.Distro) *world {
	var keys []string
	for i := range rapid.SampledFrom([]int{3, 5, 1, 2, 4}).Draw(rt, "controllers") {
		keys = append(keys, fmt.Sprint("c", i+1))
	}
	for i := range rapid.IntRange(0, 2).Draw(rt, "workers") {
		keys = append(keys, fmt.Sprint("w", i+1))
	}
	start := runningOf
	if rapid.IntRange(0, 4).Draw(rt, "start") == 4 {
		start = bareOf
	}
	w := start(t, d, keys...)
	w.final, w.spec.Drain.Enabled = true, true
	return w
}

func TestNoPlanDoesHarmAndEachLeavesNothingToDo(t *testing.T) {
	for _, d := range []distro.Distro{kubeadm.Distro{}, rancher.K3s()} {
		t.Run(d.Name(), func(t *testing.T) {
			rounds, useful, kinds := 0, 0, map[step.Kind]int{}
			rapid.Check(t, func(rt *rapid.T) {
				w := drawWorld(t, rt, d)
				for range 3 {
					steps := w.round(rt)
					if rounds++; len(steps) > 0 {
						useful++
					}
					for _, s := range steps {
						kinds[s.Kind()]++
					}
				}
			})
			t.Logf("%d of %d plans were accepted and had steps: %v", useful, rounds, kinds)
			if useful*5 < rounds*2 {
				t.Error("too few plans were accepted and had steps")
			}
			for _, kind := range []step.Kind{"initialise", "join", "start", "sync", "upgrade", "snapshot", "forget", "remove"} {
				if kinds[kind] < 5 {
					t.Errorf("only %d %s steps were tried", kinds[kind], kind)
				}
			}
		})
	}
}

// round lets things happen, then plans and applies. It returns the plan's steps.
func (w *world) round(rt *rapid.T) []step.Step {
	befall, before, pkg := events(), slices.Clone(w.spec.Hosts), w.pkg
	// A permutation is drawn evenly, where rapid favours the first of a sample.
	for _, name := range rapid.Permutation(slices.Sorted(maps.Keys(befall))).Draw(rt, "events")[:rapid.IntRange(1, 4).Draw(rt, "count")] {
		key := rapid.SampledFrom(w.keys()).Draw(rt, "host")
		rt.Logf("%s: %s", key, name)
		befall[name](w, key)
		w.settle()
	}
	for _, h := range w.spec.Hosts {
		// At the address of a silent sibling, a host is merely silent itself.
		if other := w.host(w.machine(h.Key).Hostname); other.Key != h.Key && (!other.Dialable() || w.deaf[h.Target.Address]) {
			w.mark(h.State, h.Key)
		}
	}
	w.planEveryOtherWay()
	p, err := attempt(w.input())
	if err != nil {
		rt.Logf("refused: %v", err)
		w.spec.Hosts, w.pkg = append(before, w.spec.Hosts[len(before):]...), pkg
		return nil
	}
	steps := p.Steps()
	if len(steps) > 1 && rapid.IntRange(0, 5).Draw(rt, "interrupt") == 5 {
		w.mustRun(rt, p, rapid.IntRange(1, len(steps)-1).Draw(rt, "after"))
		return steps
	}
	// With no controller serving, Nodes cannot be compared until one does.
	served := w.cluster.UID == "" || slices.ContainsFunc(p.Fleet.Hosts, func(h *plan.Host) bool { return h.Facts != nil && h.Facts.Engine.APIReady })
	w.mustRun(rt, p, len(steps))
	p, err = attempt(w.input())
	if !served {
		if err != nil || !w.quorate() {
			return steps
		}
		w.mustRun(rt, p, len(p.Steps()))
		p, err = attempt(w.input())
	}
	if err != nil || len(p.Steps()) > 0 {
		rt.Fatalf("left to do: %s (%v)\n%s", listed(p), err, outline.Text(p))
	}
	return steps
}

func (w *world) mustRun(rt *rapid.T, p plan.Plan, steps int) {
	rt.Logf("plan: %s (%d steps run)", listed(p), steps)
	if err := w.run(p, steps); err != nil {
		rt.Fatal(err)
	}
}

// planEveryOtherWay looks for panics alone, so a refusal is as good as a plan.
func (w *world) planEveryOtherWay() {
	in := w.input()
	in.Final = false
	applied := plan.Apply(in).Fleet.Applied(nil)
	in.Package = nil
	for _, in := range []plan.Input{in, plan.InManifestMode(in, applied)} {
		for _, planner := range []func(plan.Input) plan.Plan{plan.Apply, plan.Screen, plan.Destroy} {
			p := planner(in)
			_, _ = outline.Headline(p), outline.Text(p)
		}
	}
}
