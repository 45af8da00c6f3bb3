package plan_test

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/distro"
	"terraform-provider-cargoship/internal/distro/kubeadm"
	"terraform-provider-cargoship/internal/distro/rancher"
	"terraform-provider-cargoship/internal/plan"
	"terraform-provider-cargoship/internal/yamldoc"
)

func password(text string) func(*world) {
	return func(w *world) {
		w.spec.Registries = []cluster.Registry{{Name: "registry.test", Access: cluster.RegistryAccess{Username: "u", Password: text}}}
	}
}

// applied is what state holds once the world has its configuration.
func (w *world) applied() map[string]plan.Applied {
	w.t.Helper()
	p := w.plan()
	if err := w.run(p, len(p.Steps())); err != nil {
		w.t.Fatal(err)
	}
	return w.plan().Fleet.Applied(nil)
}

func TestAPlanWithoutHostsShowsWhatTheConfigurationChanges(t *testing.T) {
	for _, d := range []distro.Distro{kubeadm.Distro{}, rancher.K3s()} {
		var applied map[string]plan.Applied
		start := func(t testing.TB) *world {
			w := runningOf(t, d, "c1", "c2", "c3", "w1", "w2")
			password("first-password")(w)
			w.host("w2").Labels, w.spec.Manifests = map[string]string{"a": "b"}, map[string]string{"apps": namespace}
			applied = w.applied()
			w.powerOff(w.keys()...)
			return w
		}
		t.Run(d.Name(), func(t *testing.T) {
			play(t, start, func(in plan.Input) plan.Plan { return plan.Apply(plan.InManifestMode(in, applied)) }, []scenario{
				{name: "nothing"},
				{name: "a version", change: version("1.34.3"), steps: wholeUpgrade},
				{name: "a skipped minor", change: version("1.35.0"), refusal: "skips a minor"},
				{name: "a setting", change: newSAN, steps: "stage c1 c2 c3; sync c1 c2 c3"},
				{name: "a dropped label", change: func(w *world) { w.host("w2").Labels = nil }, steps: "label w2"},
				{name: "a dropped manifest", change: func(w *world) { w.spec.Manifests = nil }, steps: "manifests c1 c2 c3", warning: "declares Namespace apps any more"},
				{name: "a secret alone", change: password("second-password")},
				{name: "secrets_version", change: func(w *world) { w.spec.SecretsVersion = "2" }, steps: "stage c1 c2 c3 w1 w2; sync c1 c2 c3; sync w1 w2"},
				{name: "a deleted host", change: func(w *world) { w.drop("w1") }, refusal: `Node "w1" (worker`},
				{name: "absent", change: absent("c1"), steps: "snapshot c2; remove c1"},
				{name: "lost", change: lost("w1"), steps: "forget w1"},
				{name: "replaced", change: replaced("c2"), steps: "stage c2; configure c2; join c2"},
				{name: "a new host", change: func(w *world) { w.add("w3") }, steps: "stage w3; configure w3; join w3"},
				{name: "nothing to compare with", change: func(*world) { delete(applied, "w1") }, warning: "Host w1: state does not say"},
			})
		})
	}
}

func TestAppliedDoesNotDependOnAnySecret(t *testing.T) {
	for _, d := range []distro.Distro{kubeadm.Distro{}, rancher.K3s()} {
		stored := func(secret string) string {
			w := bareOf(t, d, "c1", "w1")
			password(secret)(w)
			w.spec.SecretEngineConfig = yamldoc.Map{"token": secret}
			w.spec.SecretManifests = map[string]string{"login": "{apiVersion: v1, kind: Secret, metadata: {name: login}, stringData: {password: " + secret + "}}"}
			if d.Name() != "k3s" {
				w.spec.SecretEngineConfig = nil
			}
			text, err := json.Marshal(w.applied())
			if err != nil || !strings.Contains(string(text), `"files"`) {
				t.Fatalf("%s: %v", text, err)
			}
			return string(text)
		}
		if a, b := stored("first-password"), stored("second-password"); a != b {
			t.Errorf("state holds a secret or its hash:\n%s\n%s", a, b)
		}
	}
}

func TestAppliedKeepsThePriorEntryOfAHostThatWasNotReached(t *testing.T) {
	w := fiveRunning(t)
	prior := w.applied()
	password("first-password")(w)
	w.silence("w1")
	now := w.plan().Fleet.Applied(prior)
	for name, kept := range map[string]bool{"c1": false, "w1": true} {
		if reflect.DeepEqual(now[name], prior[name]) != kept {
			t.Errorf("%s: kept should be %v: %+v", name, kept, now[name])
		}
	}
}
