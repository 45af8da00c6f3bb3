package plan_test

import (
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/plan"
	"terraform-provider-cargoship/internal/record"
	"terraform-provider-cargoship/internal/report/outline"
	"terraform-provider-cargoship/internal/survey"
)

func TestANewHostsChangeComesFromConfigurationAlone(t *testing.T) {
	for _, start := range []func(testing.TB) *world{threeBare, threeRunning} {
		changes := func(change func(*world)) map[string]string {
			w := start(t)
			w.add("w2")
			change(w)
			return w.plan().Changes()
		}
		want := changes(func(w *world) { w.host("w2").Target.Address = "" })
		for name, change := range map[string]func(*world){
			"bare": func(*world) {}, "silent": func(w *world) { w.silence("w2") }, "installed": func(w *world) { w.install("w2") },
		} {
			if got := changes(change); got["w2"] == "" || !maps.Equal(got, want) {
				t.Errorf("%s: %v, want %v", name, got, want)
			}
		}
	}
}

func TestARejoinDisruptsItsHostAndANewHostNone(t *testing.T) {
	w := threeRunning(t)
	w.add("w2")
	w.reimage("w1")
	w.node("w1").Ready = false
	p := w.plan()
	if !slices.Equal(p.Disrupted(), []string{"w1"}) || outline.Headline(p) != `cargoship will change 2 of 4 hosts in "prod" (1 disrupted)` {
		t.Errorf("disrupted %v: %s", p.Disrupted(), outline.Headline(p))
	}
}

// The plan labels c1 and w1 for the first time, and has labelled c2 before.
func TestOnlyLabelsThatAPlanDependsOnVoidIt(t *testing.T) {
	label := func(key string) func(*survey.Node) { return func(n *survey.Node) { n.Labels[key] = "x" } }
	taint := func(key string) func(*survey.Node) {
		return func(n *survey.Node) { n.Taints = append(n.Taints, cluster.Taint{Key: key, Effect: "NoSchedule"}) }
	}
	for _, c := range []struct {
		name, host    string
		change        func(*survey.Node)
		stored, voids bool
	}{
		{"Kubernetes sets a label", "c1", label("beta.kubernetes.io/os"), false, false},
		{"a network plugin sets a taint", "w1", taint("node.cilium.io/agent-not-ready"), false, false},
		{"a person labels a host that declares none", "c3", label("owner"), true, false},
		{"a person taints a host that has its own labels", "c2", taint("owner"), true, false},
		{"a person changes our label", "c2", label("a"), true, true},
		{"a person sets the planned label", "w1", label("a"), true, true},
		{"a person sets the planned taint", "c1", taint("a"), true, true},
	} {
		t.Run(c.name, func(t *testing.T) {
			w := running(t, "c1", "c2", "c3", "w1")
			w.host("c2").Labels = map[string]string{"a": "b"}
			w.node("c2").Labels["a"], w.node("c2").Annotations[survey.OwnedLabels] = "b", "a"
			refreshed := w.plan().Fleet.Fingerprints()
			w.host("w1").Labels = map[string]string{"a": "x"}
			w.host("c1").Taints = []cluster.Taint{{Key: "a", Effect: "NoSchedule"}}
			says(t, "the edit alone", w.plan().Moved(refreshed).Err(), "")

			c.change(w.node(c.host))
			if err := w.plan().Moved(refreshed).Err(); (err != nil) != c.voids {
				t.Errorf("Moved: %v", err)
			}
			if same := reflect.DeepEqual(w.plan().Fleet.Fingerprints(), refreshed); same == c.stored {
				t.Errorf("the fingerprints are the same: %t", same)
			}
		})
	}
}

func TestApplyStaysWithinTheReviewedPlan(t *testing.T) {
	touch := func(key string) func(*world) {
		return func(w *world) { w.machine(key).Files["/etc/kubernetes/x"] = survey.File{Size: 1} }
	}
	for _, c := range []struct {
		name          string
		change        func(*world)
		within, moved string
	}{
		{"nothing moved", func(*world) {}, "", ""},
		{"a new host moved", func(w *world) { w.install("w3") }, "", ""},
		{"an idle worker moved", touch("w2"), "", ""},
		{"a controller moved", touch("c1"), "", "Host c1: the file /etc/kubernetes/x"},
		{"a service stopped", func(w *world) { w.machine("w1").Engine.Services[0].Active = false }, "(start engine)", "Host w1: the state of"},
		{"a step is already done", func(w *world) { w.node("w1").Labels["a"] = "b"; w.node("c1").Cordoned = true }, "", "its Node's"},
		{"a further step", func(w *world) { w.reimage("w2"); w.node("w2").Ready = false }, "Host w2: it now needs a step", "Host w2"},
		{"a host with steps fell silent", func(w *world) { w.silence("w1") }, "Host w1: connection refused", "whether it answers"},
	} {
		t.Run(c.name, func(t *testing.T) {
			w := running(t, "c1", "w1", "w2")
			w.add("w3")
			w.host("w1").Labels = map[string]string{"a": "b"}
			reviewed := w.plan()
			prints := reviewed.Fleet.Fingerprints()
			c.change(w)
			_, err := w.within(false, reviewed.Steps()...)
			says(t, "within the review", err, c.within)
			says(t, "Moved", w.plan().Moved(prints).Err(), c.moved)
		})
	}
}

func TestAControllerThatIsLostSightOfIsNamedAsTheCause(t *testing.T) {
	w := threeRunning(t)
	w.usePackage("1.34.3")
	reviewed := w.plan().Steps()
	w.silence("c1")
	_, err := w.within(false, reviewed...)
	says(t, "the apply", err, "Host changed since the last refresh. Host c1")
}

func TestOnlyAWorkerThatHadNoStepsMayGoSilentAfterThePlan(t *testing.T) {
	for name, c := range map[string]struct {
		before, edit func(*world)
		silent, want string
	}{
		"idle":           {silent: "w1", want: "w1", edit: func(w *world) { w.host("c1").Labels = map[string]string{"a": "b"} }},
		"a controller":   {silent: "c2"},
		"to be labelled": {silent: "w1", edit: func(w *world) { w.host("w1").Labels = map[string]string{"a": "b"} }},
		"to be upgraded": {silent: "w1", edit: func(w *world) { w.usePackage("1.34.3") }},
		"to be started":  {silent: "w1", before: func(w *world) { w.machine("w1").Engine.Services[0].Active = false }},
	} {
		w := threeRunning(t)
		applied := w.plan().Fleet.Applied(nil)
		if c.before != nil {
			c.before(w)
		}
		refreshed := w.plan().Fleet.Fingerprints()
		if c.edit != nil {
			c.edit(w)
		}
		w.silence(c.silent)
		in := w.input()
		in.LastApplied = applied
		if got := strings.Join(plan.Quiet(in, refreshed), " "); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestAnInterruptedUpgradeThatGoesOnByItselfDoesNotStopTheNextApply(t *testing.T) {
	w := threeRunning(t)
	w.usePackage("1.34.3")
	c1, version := w.machine("c1"), w.plan().Fleet.Version
	c1.Record.Pending, c1.Engine.Version = record.Upgrading, version
	reviewed := w.plan()
	refreshed := reviewed.Fleet.Fingerprints()
	w.node("c1").Version = version

	p, err := w.within(false, reviewed.Steps()...)
	says(t, "the run", err, "")
	says(t, "the plan at apply", w.plan().Moved(refreshed).Err(), "")
	if was, now := reviewed.Changes()["c1"], p.Changes()["c1"]; was != now || !strings.Contains(now, "finish the upgrade to v1.34.3") {
		t.Errorf("it was %q, and is %q", was, now)
	}
}

func TestTheSnapshotStaysWhereItWasReviewed(t *testing.T) {
	w := threeRunning(t)
	w.usePackage("1.34.3")
	w.machine("c1").Engine.APIReady = false
	reviewed := w.plan()
	w.machine("c1").Engine.APIReady = true
	p, err := w.within(false, reviewed.Steps()...)
	says(t, "the apply", err, "")
	if !strings.Contains(listed(p), "snapshot c2") {
		t.Errorf("the apply is %s", listed(p))
	}
}

func TestOnlyAnInterruptedHostMayHaveDonePartOfAStep(t *testing.T) {
	for interrupted, want := range map[bool]string{true: "", false: "Host c1: it now needs a step"} {
		w := threeRunning(t)
		w.usePackage("1.34.3")
		w.host("c1").Labels = map[string]string{"a": "x", "b": "x"}
		if interrupted {
			w.machine("c1").Record.Pending = record.Upgrading
		}
		reviewed := w.plan().Steps()
		w.node("c1").Labels["a"] = "x"
		_, err := w.within(false, reviewed...)
		says(t, "the apply", err, want)
	}
}
