package plan_test

import (
	"strings"
	"testing"

	"terraform-provider-cargoship/internal/plan"
	"terraform-provider-cargoship/internal/survey"
)

const kubeletKubeconfig = "/etc/kubernetes/kubelet.conf"

// tied points a host's kubelet at one controller.
func tied(key, controller string) func(*world) {
	return func(w *world) { pointed(key, w.host(controller).Target.Address)(w) }
}

func pointed(key, address string) func(*world) {
	return func(w *world) {
		w.machine(key).Files[kubeletKubeconfig] = survey.File{Content: []byte("    server: https://" + address + ":6443\n")}
	}
}

func TestAKubeletIsMovedBeforeItsControllerGoes(t *testing.T) {
	packageless := func(w *world) { w.pkg = nil }
	adopted := func(w *world) {
		for _, m := range w.machines {
			m.Record.Adopted, m.Engine.Stored = true, []byte("{kind: ClusterConfiguration, controlPlaneEndpoint: localhost}")
		}
	}
	notReady := func(w *world) { w.node("w1").Ready = false }
	behind := all(version("1.33.5"), held("c1", "c2", "c3", "w1", "w2"))
	play(t, fiveRunning, plan.Apply, []scenario{
		{name: "as drift", change: all(tied("w1", "c1"), tied("c2", "c1"), tied("c3", "c3")), steps: "sync c2; sync w1"},
		{name: "with a package", change: all(tied("w1", "c1"), absent("c1")), steps: "snapshot c2; sync w1; remove c1"},
		{name: "with none", change: all(tied("w1", "c1"), packageless, absent("c1")), steps: "snapshot c2; sync w1; remove c1"},
		{name: "held", change: all(tied("w1", "c1"), behind, absent("c1")), steps: "snapshot c2; sync w1; remove c1"},
		{name: "adopted", change: all(tied("w1", "c1"), packageless, adopted, absent("c1")), steps: "snapshot c2; sync w1; remove c1"},
		{name: "lost", change: all(tied("w1", "c1"), packageless, off("c1"), lost("c1")), steps: "snapshot c2; forget c1; sync w1"},
		{name: "held, and its controller stays", change: all(tied("w1", "c1"), behind, absent("c3")), steps: "snapshot c1; remove c3"},
		{name: "adopted, and its controller stays", change: all(tied("w1", "c1"), packageless, adopted)},
		{name: "its controller went earlier", change: all(pointed("w1", "10.0.0.9"), packageless, notReady), steps: "sync w1"},
		{name: "a proxy that works", change: all(pointed("w1", "10.0.0.9"), packageless)},
		{name: "a proxy on the host", change: all(pointed("w1", "127.0.0.1"), packageless, notReady)},
	})
}

func TestAMoveIsShownBesideAnotherRestart(t *testing.T) {
	w := fiveRunning(t)
	all(tied("w1", "c1"), version("1.34.3"))(w)
	changes := w.plan().Changes()
	if !strings.Contains(changes["w1"], kubeletKubeconfig) || strings.Contains(changes["w2"], kubeletKubeconfig) {
		t.Errorf("only w1's should name %s: %q", kubeletKubeconfig, changes)
	}
}

func TestARemovalPlannedWithoutTheHostsStrandsNone(t *testing.T) {
	w := fiveRunning(t)
	applied := w.applied()
	all(tied("w1", "c1"), absent("c1"))(w)
	reviewed, err := attempt(plan.InManifestMode(w.input(), applied))
	says(t, "refusal", err, "")
	_, err = w.within(true, reviewed.Steps()...)
	says(t, "refusal at apply", err, "Plan depends on a step that was not in it. Host w1")
}
