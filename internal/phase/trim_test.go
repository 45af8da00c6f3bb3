package phase_test

import (
	"slices"
	"testing"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/facts"
	"terraform-provider-cargoship/internal/phase"
	"terraform-provider-cargoship/internal/step"
	"terraform-provider-cargoship/internal/yamldoc"
)

func TestTrimNeverDropsWhatAStepDependsOn(t *testing.T) {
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
			reviewed, err := phase.Apply(phase.Imagine(w.input(), applied))
			says(t, "refusal", err, "")
			c.drift(w)
			p := w.plan()
			_, err = p.Trim(reviewed.Steps())
			if says(t, "refusal to trim", err, c.refusal); err == nil && outline(p) != c.steps {
				t.Errorf("steps %q, want %q", outline(p), c.steps)
			}
		})
	}
}

func TestAMoveToEtcdKeepsItsSnapshot(t *testing.T) {
	w := runningOf(t, fiveOnK3s(t).distro, "c1")
	m := w.machine("c1")
	m.Record.Adopted, m.Engine.Datastore, w.cluster.Members = true, facts.SQLite, nil
	m.Files["/etc/rancher/k3s/config.yaml"] = facts.File{Content: []byte("{}")}
	w.spec.EngineConfig = yamldoc.Map{"cluster-init": true}
	p := w.plan()
	_, err := p.Trim([]step.Step{{Kind: step.Sync, Host: "c1", Restarts: true, Disrupts: true}})
	if got := outline(p); err != nil || got != "stage c1; snapshot c1; sync c1" {
		t.Errorf("steps %q: %v", got, err)
	}
}
