package plan_test

import (
	"errors"
	"slices"
	"testing"

	"terraform-provider-cargoship/internal/backup"
	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/plan"
	"terraform-provider-cargoship/internal/record"
	"terraform-provider-cargoship/internal/step"
	"terraform-provider-cargoship/internal/survey"
)

const (
	// restoreEnd is how a restore of fiveRunning goes on once its controllers are back.
	restoreEnd = "label c1 c2 c3 w1 w2; restored c2 c3; restored c1"
	rollback   = "fetch c1; halt c1 c2 c3; set_aside c1 c2 c3; load c1; revive c1; clear c1; rejoin c2 c3 w1 w2; " + restoreEnd
	loses      = "Every write since then is lost"
)

// withBackups plans with the backup that the name says.
func withBackups(in plan.Input) plan.Plan {
	if !plan.NeedsBackup(in) {
		return plan.Apply(in)
	}
	b := &backup.Description{
		UID: ourUID, CA: ourCA, Distro: "upstream", Version: "v1.33.4", Taken: today.AddDate(0, 0, -2),
		Nodes: []backup.Node{{Name: "c1", Address: "127.0.1.1", Role: cluster.Controller}, {Name: "w9", Role: cluster.Worker}},
	}
	switch in.Backup = b; in.Spec.Restore.Name() {
	case "theirs":
		b.UID = "uid-theirs"
	case "rekeyed":
		b.CA = "ca-earlier"
	case "older":
		b.Version = "v1.32.9"
	case "renumbered":
		b.Fixed = []record.Setting{{Name: "networking.serviceSubnet", Value: "10.1.0.0/16"}}
	case "elsewhere":
		b.Nodes[0].Name, b.Nodes[0].Address = "c9", "127.0.9.9"
	case "cut":
		in.Backup, in.BackupErr = nil, errors.New("it is cut short")
	}
	return plan.Apply(in)
}

func restoringFrom(name string) func(*world) {
	return func(w *world) { w.spec.Restore = &cluster.Restore{From: "/backups/" + name} }
}

func restoringHost(key string) func(*world) {
	return func(w *world) { w.spec.Restore = &cluster.Restore{FromHost: key} }
}

// quorumLost leaves every controller running, each with as many entries as given.
func quorumLost(applied ...uint64) func(*world) {
	return func(w *world) {
		for i, key := range []string{"c1", "c2", "c3"} {
			e := &w.machine(key).Engine
			e.APIReady, e.EtcdHealthy, e.Applied = false, false, applied[i]
		}
	}
}

// staged leaves controllers at a stage of the restore from "ours", with or without data.
func staged(stage record.Stage, data survey.Datastore, keys ...string) func(*world) {
	return func(w *world) {
		for _, key := range keys {
			m := w.machine(key)
			m.Record.Restore = record.Restore{Restore: cluster.Restore{From: "/elsewhere/ours"}, Stage: stage, Seed: "c1", Aside: "aside"}
			m.Engine.Datastore, m.Engine.APIReady = data, m.Engine.APIReady && stage == record.Restored
		}
	}
}

func controllersReimaged(w *world) {
	for _, key := range []string{"c1", "c2", "c3"} {
		w.reimage(key)
	}
}

func stateless(w *world) { w.memory = cluster.Memory{} }

func TestRestoreFromABackup(t *testing.T) {
	const rebuild = "stage c1 c2 c3; configure c1 c2 c3; fetch c1; load c1; revive c1; clear c1; sync w1 w2; join c2 c3; "
	ours := restoringFrom("ours")
	play(t, fiveRunning, withBackups, []scenario{
		{name: "rollback", change: ours, steps: rollback, warning: "ours was taken 2 days ago"},
		{name: "rebuild", change: all(ours, controllersReimaged), steps: rebuild + restoreEnd, warning: loses},
		{name: "rebuild without state", change: all(ours, controllersReimaged, stateless), warning: loses,
			steps: rebuild + "label c1 c2 c3 w1 w2; record w1 w2; restored c2 c3; restored c1"},
		{name: "bare machines alone restore nothing", change: controllersReimaged, refusal: "set restore = { from"},
		{name: "a controller in place is the seed", change: all(ours, func(w *world) { w.reimage("c1") }), warning: loses,
			steps: "stage c1; configure c1; fetch c2; halt c2 c3; set_aside c2 c3; load c2; revive c2; clear c2; rejoin c3 w1 w2; join c1; " +
				"label c1 c2 c3 w1 w2; restored c1 c3; restored c2"},
		{name: "unreadable", change: restoringFrom("cut"), refusal: "cut: it is cut short"},
		{name: "another cluster's", change: restoringFrom("theirs"), refusal: "another cluster's"},
		{name: "another authority's", change: restoringFrom("rekeyed"), refusal: "another cluster's"},
		{name: "another version's", change: restoringFrom("older"), refusal: "the data is from upstream v1.32.9", warning: loses},
		{name: "other ranges", change: restoringFrom("renumbered"), refusal: `serviceSubnet would change from "10.1.0.0/16"`, warning: loses},
		{name: "paused controller", change: all(ours, stated("c3", cluster.Paused)), refusal: "Host c3: it is paused"},
		{name: "silent controller", change: all(ours, func(w *world) { w.silence("c3") }), refusal: "Host c3: it was not observed", warning: "refused"},
		{name: "lost controller that runs", change: all(ours, stated("c3", cluster.Lost)), refusal: "its etcd member is healthy"},
		{name: "controller at another machine", change: all(ours, movedToBare("c3", "c3")), refusal: "another machine than the one at 127.0.1.3"},
		{name: "missing line of a worker", change: all(ours, func(w *world) { w.drop("w2") }), refusal: `Node "w2"`},
		{name: "unmanaged controller", change: all(ours, func(w *world) {
			w.drop("c3")
			w.spec.AllowUnmanagedNodes = true
		}), refusal: `The controller "c3"`, warning: `Node "c3"`},
		{name: "removal", change: all(ours, stated("w2", cluster.Absent)), refusal: "removal cannot be part"},
		{name: "serving without state", change: all(ours, stateless), refusal: "import it"},
		{name: "the backup's controller without state", change: all(restoringFrom("elsewhere"), controllersReimaged, stateless), refusal: `The controller "c9"`},
	})
}

func TestRestoreFromAHost(t *testing.T) {
	const reached = "loses any write that had not reached it"
	play(t, fiveRunning, withBackups, []scenario{
		{name: "the others rejoin", change: all(restoringHost("c1"), quorumLost(7, 7, 6)), steps: rollback, warning: reached},
		{name: "the others are lost", change: all(restoringHost("c1"), quorumLost(0, 0, 0), stated("c2", cluster.Lost), stated("c3", cluster.Lost)), warning: reached,
			steps: "fetch c1; halt c1; set_aside c1; load c1; revive c1; clear c1; abandon c2 c3; sync w1 w2; label c1 w1 w2; restored c1"},
		{name: "quorum holds", change: restoringHost("c1"), refusal: "etcd has its quorum", warning: reached},
		{name: "behind", change: all(restoringHost("c1"), quorumLost(7, 9, 7)), refusal: "Host c2: it has applied 2 more", warning: reached},
		{name: "not comparable", change: all(restoringHost("c1"), quorumLost(7, 7, 0)), refusal: "Host c3: its data could not be compared", warning: reached},
		{name: "a worker", change: all(restoringHost("w1"), quorumLost(7, 7, 7)), refusal: "The present controllers are c1, c2, c3"},
		{name: "bare", change: all(restoringHost("c1"), controllersReimaged), refusal: "it is not a node"},
	})
}

func TestARestoreResumesAndHappensOnce(t *testing.T) {
	const done = "done already"
	ours := restoringFrom("ours")
	recalled := func(w *world) { w.memory.Restore = &cluster.Restore{From: "s3://b/ours?endpoint=x/y"} }
	loaded := all(ours, staged(record.Loaded, survey.Etcd, "c1"), staged(record.Cleared, survey.NoDatastore, "c2", "c3"))
	play(t, fiveRunning, withBackups, []scenario{
		{name: "halted", change: all(ours, staged(record.Halted, survey.Etcd, "c1")), steps: rollback, warning: loses},
		{name: "loaded", change: loaded, steps: "revive c1; clear c1; rejoin c2 c3 w1 w2; " + restoreEnd, warning: loses},
		{name: "a member is back", change: all(loaded, staged(record.Cleared, survey.Etcd, "c2")), steps: "revive c1 c2; clear c1; rejoin c3 w1 w2; " + restoreEnd, warning: loses},
		{name: "all but the seed have ended", change: all(loaded, staged(record.Restored, survey.Etcd, "c2", "c3")), warning: loses,
			steps: "revive c1 c2 c3; clear c1; sync w1 w2; " + restoreEnd},
		{name: "one that was lost returns with old data", change: all(loaded, func(w *world) {
			w.machine("c3").Record.Restore, w.machine("c3").Engine.Datastore = record.Restore{}, survey.Etcd
		}), steps: "halt c3; set_aside c3; revive c1; clear c1; rejoin c2 c3 w1 w2; " + restoreEnd, warning: loses},
		{name: "one that was lost midway returns after the end", refusal: "has gone on without it", change: all(ours, recalled, func(w *world) { w.evict("c3") },
			staged(record.Restored, survey.Etcd, "c1", "c2"), staged(record.Cleared, survey.NoDatastore, "c3"))},
		{name: "the same under a later restore", refusal: "has gone on without it", change: all(restoringFrom("later"), func(w *world) {
			w.evict("c3")
			w.cluster.RestoredFrom = "later"
		}, staged(record.Halted, survey.Etcd, "c3"))},
		{name: "a new member is lost, and the seed's quorum with it", warning: loses, change: all(loaded, staged(record.Revived, survey.Etcd, "c1"),
			quorumLost(0, 0, 0), stated("c2", cluster.Lost)),
			steps: "fetch c1; halt c1 c3; set_aside c1 c3; load c1; revive c1; clear c1; abandon c2; rejoin c3 w1 w2; label c1 c3 w1 w2; restored c3; restored c1"},
		{name: "a new machine has joined under another name", warning: loses, steps: "revive c1; clear c1; rejoin c2 c3 w1 w2; " +
			"label c1 c2 c3 w1 w2; record c3; restored c2 c3; restored c1", change: all(rejoinedAs("c3", "other"), replaced("c3"), loaded)},
		{name: "another is stated midway", change: all(loaded, restoringFrom("later")), steps: rollback, warning: loses},
		{name: "taken out midway", change: staged(record.Halted, survey.Etcd, "c1"), refusal: "Put restore back"},
		{name: "state knows", change: all(ours, recalled)},
		{name: "one host knows", change: all(ours, staged(record.Restored, survey.Etcd, "c3")), warning: done},
		{name: "the cluster knows", change: all(ours, func(w *world) { w.cluster.RestoredFrom = "ours" }), warning: done},
		{name: "spent, and the machines are bare again", change: all(ours, recalled, controllersReimaged), refusal: "has been done once"},
		{name: "taken out", change: all(recalled, staged(record.Restored, survey.Etcd, "c1", "c2")), steps: "unmark c1 c2"},
	})
}

func TestARestoreIsReviewedBeforeItsMachinesExist(t *testing.T) {
	w := fiveRunning(t)
	all(restoringFrom("ours"), controllersReimaged, replaced("c1"), replaced("c2"), replaced("c3"))(w)
	w.silence("c1", "c2", "c3")
	early := withBackups(w.input())
	says(t, "before", early.Problems.Err(), "")
	clear(w.deaf)
	in := w.input()
	in.Final, in.Review = true, &plan.Review{}
	for _, s := range early.Steps() {
		in.Review.Steps = append(in.Review.Steps, step.Review(s))
	}
	late := withBackups(in)
	says(t, "at apply", late.Problems.Err(), "")
	for key, change := range late.Changes() {
		if change != early.Changes()[key] || !slices.Equal(late.Effects()[key], early.Effects()[key]) {
			t.Errorf("%s: %q became %q", key, early.Changes()[key], change)
		}
	}
}

func TestWhenABackupIsTaken(t *testing.T) {
	to := func(place string, keep int) *cluster.Backup {
		return &cluster.Backup{To: place, Recipients: []string{"age1"}, Keep: keep}
	}
	setting := func(was, now *cluster.Backup) func(*world) {
		return func(w *world) { w.memory.Backup, w.spec.Backup = was, now }
	}
	play(t, fiveRunning, plan.Apply, []scenario{
		{name: "first set", change: setting(nil, to("a", 1)), steps: "snapshot c1"},
		{name: "moved", change: setting(to("a", 1), to("b", 1)), steps: "snapshot c1"},
		{name: "keeps more", change: setting(to("a", 1), to("a", 2))},
		{name: "taken out", change: setting(to("a", 1), nil)},
	})
}

func TestAnotherSurvivorKeepsTheDataThatItSetAside(t *testing.T) {
	w := fiveRunning(t)
	all(restoringHost("c2"), quorumLost(0, 0, 0), staged(record.Cleared, survey.NoDatastore, "c2", "c3"), stated("c1", cluster.Lost))(w)
	var asides []string
	for _, s := range w.plan().Steps() {
		if halt, ok := s.(step.Halt); ok {
			asides = append(asides, halt.Part.Aside)
		}
	}
	if !slices.Equal(asides, []string{"aside", "aside"}) {
		t.Errorf("the data is looked for in %q", asides)
	}
}
