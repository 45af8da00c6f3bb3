package plan_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"terraform-provider-cargoship/internal/distro"
	"terraform-provider-cargoship/internal/distro/kubeadm"
	"terraform-provider-cargoship/internal/distro/rancher"
	"terraform-provider-cargoship/internal/plan"
	"terraform-provider-cargoship/internal/problem"
	"terraform-provider-cargoship/internal/record"
	"terraform-provider-cargoship/internal/report/outline"
	"terraform-provider-cargoship/internal/step"
)

// troubled draws a world in which things have happened that no plan has seen yet.
func troubled(t *testing.T, rt *rapid.T) *world {
	w, befall := drawWorld(t, rt, rapid.SampledFrom([]distro.Distro{kubeadm.Distro{}, rancher.K3s()}).Draw(rt, "engine")), events()
	for _, name := range rapid.Permutation(slices.Sorted(maps.Keys(befall))).Draw(rt, "events")[:rapid.IntRange(1, 3).Draw(rt, "count")] {
		befall[name](w, rapid.SampledFrom(w.keys()).Draw(rt, "host"))
		w.settle()
	}
	return w
}

func inJSON(t testing.TB, value any) string {
	t.Helper()
	text, err := json.Marshal(value)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func reviewOf(p plan.Plan) *plan.Review {
	review := &plan.Review{}
	for _, s := range p.Steps() {
		review.Steps = append(review.Steps, step.Review(s))
	}
	return review
}

// decisions is all that programs and the apply take from a plan.
func decisions(t testing.TB, p plan.Plan) string {
	var problems []string
	for _, found := range p.Problems {
		problems = append(problems, fmt.Sprint(found.Code, found.Warning, found.Attribute, found.Hosts))
	}
	return inJSON(t, reviewOf(p)) + inJSON(t, p.Effects()) + inJSON(t, p.Disrupted()) + inJSON(t, problems)
}

func TestRewordingEveryTitleChangesNoDecision(t *testing.T) {
	reworded := 0
	rapid.Check(t, func(rt *rapid.T) {
		w := troubled(t, rt)
		in := w.input()
		before := plan.Apply(in)
		for _, kind := range problem.Catalogue() {
			defer func(was problem.Kind) { *kind = was }(*kind)
			kind.Title, kind.Remedy = "Drain and wipe", "Restart."
		}
		defer plan.Retitle("Drain and wipe")()
		in.Review = reviewOf(before)
		after := plan.Apply(in)
		if got, want := decisions(t, after), decisions(t, before); got != want {
			rt.Fatalf("%s\nwant %s", got, want)
		}
		if outline.Text(after) != outline.Text(before) {
			reworded++
		}
	})
	if reworded < 30 {
		t.Errorf("only %d plans read differently", reworded)
	}
}

func TestAReviewCoversWhatAStepDoesAndNotHowItReads(t *testing.T) {
	sync := func(change step.FileChange) step.Sync {
		return step.Sync{Target: step.Target{Host: "c1", Node: "c1"}, Install: &step.Install{Changes: []step.FileChange{change}}}
	}
	reviewed := sync(step.FileChange{Path: "/etc/a", Name: "/etc/a", Reason: record.Missing})
	reworded := sync(step.FileChange{Path: "/etc/a", Name: "a file", Why: "wipe", Reason: record.Missing})
	other := sync(step.FileChange{Path: "/etc/b", Name: "/etc/a", Reason: record.Missing})
	if reworded.Note() == reviewed.Note() || !step.Review(reviewed).Is(step.Review(reworded)) {
		t.Errorf("%q and %q are the same step", reviewed.Note(), reworded.Note())
	}
	if other.Note() != reviewed.Note() || step.Review(reviewed).Is(step.Review(other)) {
		t.Errorf("two steps that read %q differ", reviewed.Note())
	}
}

func TestNoStageChangesWhatItIsGiven(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		in := troubled(t, rt).input()
		given := func() string { return inJSON(t, in.Spec) + inJSON(t, in.Memory) + inJSON(t, in.Seen) }
		before, identified := given(), plan.Identify(in)
		hosts := inJSON(t, identified.Hosts)
		plan.Assess(identified)
		if inJSON(t, identified.Hosts) != hosts {
			rt.Fatal("Assess changed the fleet")
		}
		if first := plan.Apply(in); given() != before || decisions(t, first) != decisions(t, plan.Apply(in)) {
			rt.Fatal("planning changed its input")
		}
	})
}

func TestAReviewDoesNotDependOnAnySecret(t *testing.T) {
	for _, d := range []distro.Distro{kubeadm.Distro{}, rancher.K3s()} {
		stored := func(secret string) string {
			w := runningOf(t, d, "c1", "w1")
			w.add("w2")
			password(secret)(w)
			w.spec.SecretManifests = map[string]string{"login": "{apiVersion: v1, kind: Secret, metadata: {name: login}, stringData: {password: " + secret + "}}"}
			return inJSON(t, reviewOf(w.plan())) + inJSON(t, w.plan().Changes())
		}
		if a, b := stored("first-password"), stored("a-longer-second-password"); a != b || !strings.Contains(a, `"manifests"`) {
			t.Errorf("a saved plan holds a secret's hash or length:\n%s\n%s", a, b)
		}
	}
}
