package plan_test

import (
	"slices"
	"testing"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/plan"
	"terraform-provider-cargoship/internal/step"
	"terraform-provider-cargoship/internal/survey"
	"terraform-provider-cargoship/internal/yamldoc"
)

func TestWhatAStepDependsOnIsNeverDeferred(t *testing.T) {
	behind := func(w *world) { w.machine("c3").Engine.Version.Patch--; w.register(w.machine("c3")) }
	unknownObject := func(w *world) {
		applied := &w.machine("c1").Record.Manifests[0]
		applied.Objects = append(slices.Clone(applied.Objects), cluster.Object{APIVersion: "v1", Kind: "Service", Name: "web"})
	}
	for _, c := range []struct {
		name           string
		edit, drift    func(*world)
		steps, refusal string
	}{
		{name: "survivors are repointed", edit: absent("c1"), drift: all(), steps: "stage c2 c3; snapshot c2; sync c2 c3; remove c1"},
		{name: "a stopped member votes again first", edit: absent("c3"), drift: halted("c2"), steps: "start c2; snapshot c1; remove c3"},
		{name: "a worker never joins ahead of a controller", edit: func(w *world) { w.add("w3") }, drift: behind, refusal: "not in it. Host c3"},
		{name: "no object goes unseen", edit: func(w *world) { w.spec.Manifests = nil }, drift: unknownObject, refusal: "Service web"},
	} {
		t.Run(c.name, func(t *testing.T) {
			w := fiveOnK3s(t)
			declared("all", settings)(w)
			applied := w.applied()
			c.edit(w)
			reviewed, err := attempt(plan.InManifestMode(w.input(), applied))
			says(t, "refusal", err, "")
			c.drift(w)
			p, err := w.within(true, reviewed.Steps()...)
			if says(t, "refusal at apply", err, c.refusal); err == nil && listed(p) != c.steps {
				t.Errorf("steps %q, want %q", listed(p), c.steps)
			}
		})
	}
}

func TestAMoveToEtcdKeepsItsSnapshot(t *testing.T) {
	w := runningOf(t, fiveOnK3s(t).distro, "c1")
	m := w.machine("c1")
	m.Record.Adopted, m.Engine.Datastore, w.cluster.Members = true, survey.SQLite, nil
	m.Files["/etc/rancher/k3s/config.yaml"] = survey.File{Content: []byte("{}")}
	w.spec.EngineConfig = yamldoc.Map{"cluster-init": true}
	p, err := w.within(true, step.Restart{Sync: step.Sync{Target: step.Target{Host: "c1", Node: "c1"}}})
	if got := listed(p); err != nil || got != "stage c1; snapshot c1; sync c1" {
		t.Errorf("steps %q: %v", got, err)
	}
}

func TestDriftOutsideThePlanIsWarnedOfAndLeft(t *testing.T) {
	label := func(w *world) { w.host("w1").Labels = map[string]string{"a": "b"} }
	for _, c := range []struct {
		name           string
		edit, drift    func(*world)
		steps, warning string
		// finished is set if state takes w1 to have its label.
		finished bool
	}{
		{"no drift", version("1.34.3"), all(), wholeUpgrade, "", false},
		{"a host outside the plan", label, halted("w2"), "label w1", "Host w2: not repaired: start", true},
		{"a restart that was not reviewed", label, func(w *world) { w.expire("w1", 5) }, "label w1", "Host w1: not repaired: renew", false},
	} {
		t.Run(c.name, func(t *testing.T) {
			w := fiveRunning(t)
			applied := w.applied()
			c.edit(w)
			reviewed, err := attempt(plan.InManifestMode(w.input(), applied))
			says(t, "refusal", err, "")
			c.drift(w)
			p, err := w.within(true, reviewed.Steps()...)
			says(t, "refusal at apply", err, "")
			says(t, "warning", warnings(p), c.warning)
			if finished := len(p.Fleet.Applied(applied)["w1"].Labels) > 0; listed(p) != c.steps || finished != c.finished {
				t.Errorf("steps %q, w1 finished: %t", listed(p), finished)
			}
		})
	}
}
