package plan_test

import (
	"testing"

	"terraform-provider-cargoship/internal/plan"
)

func TestHealthNeedsEveryHost(t *testing.T) {
	for name, tc := range map[string]struct {
		change      func(*world)
		ready, etcd bool
	}{
		"all well":           {func(*world) {}, true, true},
		"a silent worker":    {func(w *world) { w.silence("w1") }, false, true},
		"a bare machine":     {func(w *world) { w.add("w2") }, false, true},
		"a foreign node":     {func(w *world) { w.estrange("w1") }, false, true},
		"an unlisted member": {func(w *world) { w.stop("c3"); w.drop("c3") }, true, false},
	} {
		w := running(t, "c1", "c2", "c3", "w1")
		tc.change(w)
		in := w.input()
		if h := plan.HealthOf(in.Spec.Hosts, in.Seen); h.Ready != tc.ready || *h.EtcdHealthy != tc.etcd {
			t.Errorf("%s: ready %v, etcd healthy %v", name, h.Ready, *h.EtcdHealthy)
		}
	}
}
