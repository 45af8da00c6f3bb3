package plan_test

import (
	"testing"
	"time"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/distro/rancher"
	"terraform-provider-cargoship/internal/plan"
	"terraform-provider-cargoship/internal/record"
	"terraform-provider-cargoship/internal/survey"
)

const (
	namespace = "{apiVersion: v1, kind: Namespace, metadata: {name: apps}}"
	joinW2    = "stage w2; configure w2; join w2"
)

func TestOnlyWhatDiffersIsPlanned(t *testing.T) {
	play(t, threeRunning, plan.Apply, []scenario{
		{name: "nothing"},
		{name: "nothing, with no package", change: func(w *world) { w.pkg = nil }},
		{name: "a new worker", change: func(w *world) { w.add("w2") }, steps: joinW2},
		{name: "a new controller that sorts first", change: func(w *world) { w.add("c0") }, steps: "stage c0; configure c0; join c0"},
		{name: "a join cut short", change: func(w *world) {
			w.add("w2")
			w.install("w2")
			w.machine("w2").Record.State = record.Joining
		}, steps: "configure w2; join w2"},
		{name: "a member new to the configuration", change: func(w *world) { w.add("w2"); w.join("w2"); w.machine("w2").Record = nil }, steps: "record w2"},
		{name: "a re-imaged worker", change: func(w *world) { w.reimage("w1"); w.node("w1").Ready = false }, steps: "stage w1; configure w1; join w1"},
		{name: "a label", change: func(w *world) { w.host("w1").Labels = map[string]string{"a": "b"} }, steps: "label w1"},
		{name: "a manifest", change: func(w *world) { w.spec.Manifests = map[string]string{"apps": namespace} }, steps: "stage c1 c2; manifests c1 c2"},
		{name: "the cluster's name", change: func(w *world) { w.spec.Name = "main" }, steps: recordAll},
		{name: "a silent worker", change: func(w *world) { w.host("w1").Labels = map[string]string{"a": "b"}; w.silence("w1"); w.final = true },
			warning: "Host could not be observed. Host w1"},
		{name: "every host silent", change: func(w *world) { w.silence("c1", "c2", "w1") }, warning: "Hosts c1, c2, w1"},
		{name: "a member's clock", change: func(w *world) { w.machine("w1").Skew = time.Hour }, warning: "clock is wrong"},
		{name: "a member's hostname", change: func(w *world) { w.host("w1").Hostname = "other" }, warning: `stays "w1"`},
	})
}

func TestWhatWouldHarmARunningClusterIsRefused(t *testing.T) {
	play(t, threeRunning, plan.Apply, []scenario{
		{name: "a foreign machine", change: func(w *world) { w.estrange("w1") }, refusal: `part of the cluster "staging"`},
		{name: "our record and a foreign CA", change: func(w *world) { w.machine("w1").Engine.CA = "other" }, refusal: "another cluster. Host w1"},
		{name: "every controller bare", change: func(w *world) { w.reimage("c1"); w.reimage("c2") }, refusal: "Cluster is gone"},
		{name: "a bare controller beside a silent one", change: func(w *world) { w.reimage("c1"); w.silence("c2"); w.final = true },
			refusal: "second cluster is never started", warning: "Nodes could not be listed"},
		{name: "a role", change: func(w *world) { w.host("w1").Role = cluster.Controller }, refusal: "it joined as worker"},
		{name: "a private address", change: func(w *world) { w.host("w1").PrivateAddress = "127.0.9.9" }, refusal: "it joined at 127.0.1.3"},
		{name: "a live node's name", change: func(w *world) { w.add("w2"); w.drop("w1"); w.host("w2").Hostname = "w1" }, refusal: "Node name is taken"},
		{name: "another engine", change: func(w *world) { w.pkg.Distro = "k3s" }, refusal: "Package is for another engine"},
		{name: "a new host and no package", change: func(w *world) { w.add("w2"); w.pkg = nil }, refusal: "installed on w2"},
		{name: "a SAN and no package", change: func(w *world) { w.spec.TLSSAN, w.pkg = []string{"api.test"}, nil }, refusal: "A setting of the engine changed"},
	})
}

func TestAbsenceNeverRemovesAMachine(t *testing.T) {
	const stray = `Node "w1" (worker, 127.0.1.3) matches no entry`
	unseen := func(change func(*cluster.Host)) func(*world) {
		return func(w *world) { w.add("w2"); w.join("w2"); w.silence("w2"); change(w.host("w2")) }
	}
	play(t, threeRunning, plan.Apply, []scenario{
		{name: "a deleted worker", change: func(w *world) { w.drop("w1") }, refusal: stray},
		{name: "a deleted controller", change: func(w *world) { w.drop("c2") }, refusal: `Node "c2" (controller, 127.0.1.2)`},
		{name: "allowed", change: func(w *world) { w.drop("w1"); w.spec.AllowUnmanagedNodes = true }, warning: stray},
		{name: "joined by hand", change: func(w *world) { w.add("w2"); w.join("w2"); w.drop("w2") }, refusal: `Node "w2"`},
		{name: "state is the evidence when the API is down", change: func(w *world) { w.drop("w1"); w.silence("c1", "c2") },
			refusal: stray, warning: "could not be observed"},
		{name: "known to have left", change: func(w *world) { w.drop("w1"); w.cluster.Nodes = w.cluster.Nodes[:2] }},
		{name: "a failed node list", change: func(w *world) { w.cluster.Nodes = nil }, warning: "Nodes could not be listed"},
		{name: "a member with no Node", change: func(w *world) { w.cluster.Members = append(w.cluster.Members, survey.Member{ID: 9, Name: "old"}) },
			refusal: `etcd member "old"`},
		{name: "an unknown address may match", change: func(w *world) { w.drop("w1"); w.add("w2"); w.host("w2").Target.Address = "" },
			steps: joinW2, warning: stray},
		{name: "a renamed key", change: func(w *world) { w.host("w1").Key = "blue" }},
		{name: "a renamed key that is silent", change: func(w *world) { w.silence("w1"); w.host("w1").Key = "blue" }, warning: "Host blue"},
		{name: "a hostname unlike the Node's", change: func(w *world) { w.machine("w1").Hostname, w.machine("w1").Record = "other", nil },
			steps: "stage w1; sync w1"},
		{name: "matched by connection address", change: unseen(func(*cluster.Host) {}), steps: joinW2, warning: "New host"},
		{name: "matched by name in any case", change: unseen(func(h *cluster.Host) { h.Target.Address, h.Hostname = "localhost", "W2" }),
			steps: joinW2, warning: "New host"},
		{name: "matched by private address", change: unseen(func(h *cluster.Host) { h.Target.Address, h.PrivateAddress = "localhost", h.Target.Address }),
			steps: joinW2, warning: "New host"},
	})
	play(t, threeRunning, plan.Screen, []scenario{
		{name: "screened with the package unknown", change: func(w *world) { w.pkg = nil; w.drop("w1") }, refusal: stray},
	})
}

func TestDestroyWipesOnlyMachinesThatProveToBeOurs(t *testing.T) {
	const all, controllers = "uninstall w1; uninstall c1 c2", "uninstall c1 c2"
	play(t, threeRunning, plan.Destroy, []scenario{
		{name: "workers first", steps: all},
		{name: "proof by certificate", change: func(w *world) { w.machine("w1").Record = nil }, steps: all},
		{name: "half uninstalled", change: func(w *world) { m := w.machine("w1"); m.Record.State, m.Engine = record.Removing, survey.Engine{} }, steps: all},
		{name: "bare", change: func(w *world) { w.reimage("w1") }, steps: controllers},
		{name: "silent", change: func(w *world) { w.silence("w1") }, steps: controllers, warning: "left alone. Host w1"},
		{name: "foreign", change: func(w *world) { w.estrange("w1") }, steps: controllers, warning: "left alone. Host w1"},
		{name: "same name and another UID", change: func(w *world) { w.machine("w1").Record.ClusterUID = "other" }, steps: controllers, warning: "Host w1"},
		{name: "foreign with no record", change: func(w *world) { w.estrange("w1"); w.machine("w1").Record = nil }, steps: controllers, warning: "Host w1"},
		{name: "all silent", change: func(w *world) { w.silence("c1", "c2", "w1") }, refusal: "stays in state"},
	})
}

func TestASettingThatChangedNoFileOfAHostNeedsNoPackageLater(t *testing.T) {
	w := runningOf(t, rancher.K3s(), "c1", "w1")
	w.spec.TLSSAN = []string{"api.test"}
	p := w.plan()
	says(t, "the run", w.run(p, len(p.Steps())), "")
	in := w.input()
	in.LastApplied, in.Package = w.plan().Fleet.Applied(nil), nil
	_, err := attempt(in)
	says(t, "as applied", err, "")
	in.Spec.TLSSAN = []string{"other.test"}
	_, err = attempt(in)
	says(t, "changed again", err, "A setting of the engine changed")
}
