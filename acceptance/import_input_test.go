//go:build lab

package acceptance

import (
	"cmp"
	"testing"
)

// mustRefuseIDs fails unless each ID is refused as the map says, with a good ID to go by.
func (a *adoption) mustRefuseIDs(t *testing.T, name string, refusals map[string]string) {
	t.Helper()
	w := a.workspace(t, name, a.config(a.members()...))
	a.onlyReads(t, []string{"c1", "w1", "w2"}, func() {
		for id, refusal := range refusals {
			w.run("import", clusterAddress, id).mustRefuse(t, refusal, "ssh://")
			equal(t, "id in state after "+id, w.stored(t).ID, "")
		}
	})
}

func (a *adoption) workerID(t *testing.T) {
	a.mustRefuseIDs(t, "wrong-host", map[string]string{"ssh://" + a.address("w1"): "is a worker"})
}

func (a *adoption) badIDs(t *testing.T) {
	other := writeFile(t, a.path("other.yaml"), configMap("other", "one"), 0o644)
	a.mustRefuseIDs(t, "bad-ids", map[string]string{
		a.address("c1"):                     "not an import ID",
		"ssh://":                            "not an import ID",
		"ssh://" + a.address("c1") + ":ssh": "not an import ID",
		"ssh://" + a.address("w2"):          "no Kubernetes engine",
		other:                               "inventory",
	})
}

func (a *adoption) silentWorker(t *testing.T) {
	must(t, a.lab.Stop(a.ctx, "w1"))
	defer func() {
		must(t, a.lab.Start(a.ctx, "w1"))
		a.kubectl(t, "wait", "node/"+firstNode, "--for", "condition=Ready")
	}()
	p, got := a.importer(t, "silent", "tofu", "").generate(t)
	p.mustWarn(t, firstNode, "paused")
	controller, worker := got.Hosts["c1"], got.Hosts[firstNode]
	if controller == nil || worker == nil {
		t.Fatalf("want c1 and %s in hosts from %s", firstNode, p)
	}
	equal(t, "state of c1", cmp.Or(controller.State, "present"), "present")
	equal(t, "state of the silent host", worker.State, "paused")
	equal(t, "its address", worker.Address, a.address("w1"))
	equal(t, "its role", worker.Role, "worker")
}
