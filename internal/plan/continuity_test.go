package plan_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/plan"
	"terraform-provider-cargoship/internal/report/outline"
	"terraform-provider-cargoship/internal/step"
	"terraform-provider-cargoship/internal/survey"
)

func swapped(a, b string) func(*world) {
	return func(w *world) { w.host(a).Target, w.host(b).Target = w.host(b).Target, w.host(a).Target }
}

func stated(key string, state cluster.State) func(*world) {
	return func(w *world) { w.host(key).State = state }
}

func renamed(from, to string) func(*world) { return func(w *world) { w.host(from).Key = to } }

// movedToBare points an entry at a new machine with this hostname, and leaves the old one as it is.
func movedToBare(key, hostname string) func(*world) {
	return func(w *world) {
		w.add("spare")
		w.machine("spare").Hostname = hostname
		w.host(key).Target = w.host("spare").Target
		w.drop("spare")
	}
}

// rejoinedAs is a replacement under another name whose run stored no state.
func rejoinedAs(key, hostname string) func(*world) {
	return func(w *world) {
		w.evict(key)
		w.reimage(key)
		w.machine(key).Hostname = hostname
		w.join(key)
	}
}

func TestAnEntryKeepsToItsNode(t *testing.T) {
	const swap = `Host w1: this entry was Node "w1", and at 127.0.1.5 it now reaches Node "w2"`
	byName := func(w *world) { w.machines["w1.test"], w.host("w1").Target.Address = w.machine("w1"), "w1.test" }
	play(t, fiveRunning, plan.Apply, []scenario{
		{name: "swapped", change: swapped("w1", "w2"), refusal: swap},
		{name: "swapped and absent", change: all(swapped("w1", "w2"), stated("w1", cluster.Absent)), refusal: swap},
		{name: "swapped and replaced", change: all(swapped("w1", "w2"), replaced("w1"), replaced("w2")), refusal: swap},
		{name: "swapped with a paused host", change: all(swapped("w1", "w2"), stated("w1", cluster.Absent), stated("w2", cluster.Paused)), refusal: swap},
		{name: "at the address of a deleted entry", change: all(swapped("w1", "w2"), stated("w1", cluster.Absent), func(w *world) {
			w.drop("w2")
			w.spec.AllowUnmanagedNodes = true
		}), refusal: swap},
		{name: "swapped with a controller, roles too", change: all(swapped("w1", "c3"), func(w *world) {
			w.host("w1").Role, w.host("c3").Role = cluster.Controller, cluster.Worker
		}), refusal: `was Node "c3", and at 127.0.1.4 it now reaches Node "w1"`},
		{name: "its key went to another entry's machine", change: all(renamed("w1", "old"), renamed("w2", "w1")), refusal: swap},
		{name: "a new key takes the machine of one that stays", change: all(func(w *world) { w.add("w3") }, swapped("w1", "w3"), stated("w3", cluster.Absent)),
			refusal: "Host w3: at 127.0.1.4 it reaches Node \"w1\", which the entry w1 stands for"},
		{name: "a renamed key", change: renamed("w1", "web")},
		{name: "a renamed key, absent", change: all(absent("w1"), renamed("w1", "web")), steps: "remove web"},
		{name: "a new address", change: byName},
		{name: "a replacement that state missed", change: all(rejoinedAs("w1", "fresh"), replaced("w1")), steps: "record w1"},
		{name: "a rejoin that state missed", change: rejoinedAs("w1", "fresh"), steps: "record w1"},
		{name: "absent, at its successor", change: all(rejoinedAs("w1", "fresh"), stated("w1", cluster.Absent)), refusal: `now reaches Node "fresh"`},
	})

	w := fiveRunning(t)
	applied := w.applied()
	all(swapped("w1", "w2"), stated("w1", cluster.Absent))(w)
	_, err := attempt(plan.InManifestMode(w.input(), applied))
	says(t, "without the hosts", err, swap)
}

func TestAMachineThatRunsIsNotReplaced(t *testing.T) {
	const running = `Replaced machine is still running. Host w1: its Node "w1"`
	play(t, fiveRunning, plan.Apply, []scenario{
		{name: "under its name", change: all(movedToBare("w1", "w1"), replaced("w1")), refusal: running},
		{name: "under another name", change: all(movedToBare("w1", "fresh"), replaced("w1")), refusal: running},
		{name: "by one that is still booting", change: all(movedToBare("w1", "w1"), replaced("w1"), func(w *world) { w.silence("w1") }),
			refusal: running, warning: "New host could not be observed"},
		{name: "a controller that votes", change: all(movedToBare("c3", "c3"), replaced("c3"), func(w *world) { w.node("c3").Ready = false }),
			refusal: "still running. Host c3"},
		{name: "once it is off", change: all(off("w1"), movedToBare("w1", "fresh"), replaced("w1")), steps: "stage w1; configure w1; join w1"},
	})

	// The apply of a saved plan may have destroyed the machine a moment ago.
	w := fiveRunning(t)
	all(movedToBare("w1", "w1"), replaced("w1"))(w)
	in := w.input()
	in.Unrefreshed = true
	_, err := attempt(in)
	says(t, "before the run", err, "")
	in.Final = true
	_, err = attempt(in)
	says(t, "in the run", err, running)
}

func TestADrainOrAWipeNamesItsNode(t *testing.T) {
	for want, change := range map[string]func(*world){
		`drain Node "w1", restart`: version("1.34.3"), `delete Node "w1"`: absent("w1"), `wipe Node "w1"`: halfRemoved("w1"),
		`membership as Node "w1"`: all(wiped("w1"), replaced("w1")), `Node "w1" is gone`: all(absent("w1"), func(w *world) { w.evict("w1") }),
	} {
		w := fiveRunning(t)
		w.spec.Drain.Enabled = true
		all(change, renamed("w1", "web"))(w)
		if got := w.plan().Changes()["web"]; !strings.Contains(got, want) {
			t.Errorf("%q lacks %q", got, want)
		}
	}
}

// stoodFor is the Node that an entry last stood for, by the manual: that of its
// key, else that of a key that is gone and had its address.
func (w *world) stoodFor(h cluster.Host) string {
	for _, r := range w.memory.Hosts {
		if r.Key == h.Key {
			return r.NodeName
		}
	}
	for _, r := range w.memory.Hosts {
		if r.Place == h.Place() && !slices.Contains(w.keys(), r.Key) {
			return r.NodeName
		}
	}
	return ""
}

func (w *world) shuffle(rt *rapid.T) {
	keys, spare := w.keys(), []string{"c1", "c2", "c3", "c9", "w1", "w2", "w3", "w8", "w9"}
	a, b := rapid.SampledFrom(keys).Draw(rt, "a"), rapid.SampledFrom(keys).Draw(rt, "b")
	free := rapid.SampledFrom(slices.DeleteFunc(spare, func(key string) bool { return slices.Contains(keys, key) })).Draw(rt, "free")
	edits := []func(*world){
		stated(a, cluster.Absent), swapped(a, b), renamed(a, free), all(renamed(a, "_"), renamed(b, a), renamed("_", b)),
		all(off(a), stated(a, cluster.Lost)), all(replaced(a), wiped(a)), replaced(a), stated(a, cluster.Paused), off(a),
		movedToBare(a, b), all(off(a), movedToBare(a, b), replaced(a)),
		func(w *world) { w.host(a).Target = w.host(b).Target },
		func(w *world) { w.drop(a); w.spec.AllowUnmanagedNodes = true },
		func(w *world) { w.deleteNode(a) },
		version("1.34.3"),
	}
	if edit := rapid.IntRange(0, len(edits)-1).Draw(rt, "edit"); a != b && len(keys) > 2 {
		edits[edit](w)
	}
}

func TestNoDestructiveStepLandsOnAnotherNode(t *testing.T) {
	destructive := 0
	rapid.Check(t, func(rt *rapid.T) {
		for range 20 {
			w := running(t, "c1", "c2", "c3", "w1", "w2", "w3")
			w.spec.Drain.Enabled, w.final = true, true
			for range rapid.IntRange(1, 4).Draw(rt, "edits") {
				w.shuffle(rt)
			}
			// As the provider has it, only a present entry with a past is replaced.
			for i, h := range w.spec.Hosts {
				w.spec.Hosts[i].Replaced = h.Replaced && h.IsPresent() && w.memory.Recall(w.spec.Hosts)[h.Key] != nil
			}
			p, err := attempt(w.input())
			if err != nil {
				continue
			}
			for _, s := range p.Steps() {
				landsOn := w.victims(s)
				destructive += len(landsOn)
				if err := w.mayLandOn(s, landsOn); err != nil {
					rt.Fatalf("%v\n%s", err, outline.Text(p))
				}
			}
		}
	})
	if destructive < 500 {
		t.Errorf("only %d destructive steps were planned", destructive)
	}
}

// victims are the Nodes whose machine, Node object or etcd member a step drains, wipes or deletes.
func (w *world) victims(s step.Step) (nodes []string) {
	if s.Effects().Has(step.EffectDrain, step.EffectWipe) {
		nodes = append(nodes, w.machine(s.On().Host).Record.NodeName, s.On().Node)
	}
	var vacated step.Membership
	switch s := s.(type) {
	case step.Remove:
		vacated = s.Membership
	case step.Forget:
		vacated = s.Membership
	case step.Join:
		vacated = s.Earlier
	}
	if vacated.HasNode {
		nodes = append(nodes, vacated.Name)
	}
	if i := slices.IndexFunc(w.cluster.Members, func(m survey.Member) bool { return m.ID == vacated.Member }); i >= 0 {
		nodes = append(nodes, w.cluster.Members[i].Name)
	}
	return nodes
}

// mayLandOn lets an entry with no past take only a Node that no other entry stands for.
func (w *world) mayLandOn(s step.Step, nodes []string) error {
	own := w.stoodFor(*w.host(s.On().Host))
	for _, node := range nodes {
		anothers := slices.ContainsFunc(w.spec.Hosts, func(h cluster.Host) bool { return w.stoodFor(h) == node })
		if node != own && (own != "" || anothers) {
			return fmt.Errorf("%s %s lands on Node %q, and the entry stood for %q", s.Kind(), s.On().Host, node, own)
		}
	}
	return nil
}
