package run

import (
	"testing"
	"time"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/host"
	"terraform-provider-cargoship/internal/problem"
	"terraform-provider-cargoship/internal/record"
	"terraform-provider-cargoship/internal/step"
)

func removalCases() []stepCase {
	const (
		drained = "c1:list_nodes c1:cordon c1:await_manager c1:get c1:drain"
		evicted = "c1:probe_members c1:remove_member c1:probe_members c1:probe_host"
		wiped   = "save(removing) stop_engine wipe_sparing remove_files sweep"
	)
	installed := func(r *record.Record) { r.Directories, r.Files = []string{"/own"}, []record.File{{Path: "/k3s"}} }
	adopted := func(r *record.Record) { r.Adopted, r.Prepared = true, []record.Preparation{{Task: "a"}, {Task: "c"}} }
	uninstall := step.Uninstall{Target: target(installed)}
	worker := step.Remove{
		Uninstall: uninstall, Membership: step.Membership{Name: "web", HasNode: true},
		Drain: &cluster.Drain{Timeout: time.Minute}, Volumes: []string{"/own/pv"},
	}
	voter := worker
	voter.Target, voter.Membership.Member, voter.Vote, voter.MovesSnapshots = target(installed, controller), 2, &step.Vote{Steady: true}, true
	leftover := step.Remove{Uninstall: step.Uninstall{Target: target(fresh)}, Leftover: target(installed).Record}
	another := func(w *world) { w.node = "db" }
	snapshot := func(w *world) {
		w.answers["list_snapshots"], w.answers["place_for"], w.answers["cat"] = says("sum 4 daily\n/own/daily\n"), says("/kept/daily"), says("etcd")
	}
	return []stepCase{{
		name: "wipes what the record lists", step: uninstall, calls: "probe_host " + wiped,
	}, {
		name: "wipes nothing on another Node", step: uninstall, given: another, calls: "probe_host", fails: `the machine is Node "db" and not "web"`,
	}, {
		name: "wipes nothing on a machine that cannot tell", step: uninstall, given: answering("probe_host", says("")),
		calls: "probe_host", fails: "did not report",
	}, {
		name: "stops no engine on a host that was only sent files", step: step.Uninstall{Target: target(fresh)}, calls: "probe_host save(removing) sweep",
	}, {
		name:  "lists an adopted engine first, and undoes tasks backwards",
		step:  step.Uninstall{Target: target(installed, adopted), Tasks: []host.Task{task("a"), task("b"), task("c")}},
		given: answering("survey_install", says("file /bin/k3s\nrpm k3s-selinux\n")),
		calls: "probe_host survey_install save(removing) stop_engine remove_packages wipe_sparing remove_files remove_originals wipe_sparing undo_c undo_a sweep",
		then: func(t *testing.T, w *world, r *record.Record, _ Result) {
			equal(t, [][]string{r.Originals, w.last("remove_packages").args}, [][]string{{"/bin/k3s"}, {"rpm", "k3s-selinux"}})
		},
	}, {
		name: "keeps its record when the wipe fails", step: uninstall, given: answering("wipe_sparing", exits(1, "busy")),
		calls: "probe_host save(removing) stop_engine wipe_sparing", fails: "busy",
	}, {
		name: "stops the engine before its Node goes, and spares volumes", step: worker, given: answering("occupied", says("/own/pv\n")),
		calls: "probe_host " + drained + " occupied save(removing) hold_engine stop_engine c1:delete_node " + wiped,
		then: func(t *testing.T, w *world, r *record.Record, result Result) {
			equal(t, [][]string{r.Volumes, w.last("wipe_sparing").args}, [][]string{{"/own/pv"}, {"/own/pv", "/own"}})
			equal(t, result.Warnings, problem.List{problem.VolumeDataStays.On(subject, "its removal leaves /own/pv.")})
		},
	}, {
		name: "only cordons a Node that is not Ready", step: worker, given: func(w *world) { w.ready = false },
		calls: "probe_host c1:list_nodes c1:cordon occupied save(removing) hold_engine stop_engine c1:delete_node " + wiped,
	}, {
		name: "does nothing to another Node", step: voter, given: another, calls: "probe_host", fails: "left alone",
	}, {
		name: "hands snapshots over, and stops a member that etcd can spare", step: voter, given: snapshot,
		calls: "probe_host list_snapshots c1:place_for cat c1:receive_snapshot " + drained + " probe_members occupied save(removing) hold_engine stop_engine " +
			evicted + " c1:delete_node list_snapshots c1:place_for cat c1:receive_snapshot " + wiped,
		then: func(t *testing.T, w *world, _ *record.Record, _ Result) {
			equal(t, w.last("receive_snapshot"), call{leader, "receive_snapshot", []string{"sum", "4", "/kept/daily"}, "etcd"})
		},
	}, {
		name: "removes one of two members while it is up", step: voter, given: func(w *world) { delete(w.members, 3) },
		calls: "probe_host list_snapshots " + drained + " probe_members occupied save(removing) hold_engine " + evicted +
			" stop_engine c1:probe_members c1:probe_host c1:delete_node list_snapshots " + wiped,
	}, {
		name: "leaves the node up and uncordoned without quorum", step: voter, given: func(w *world) { w.members[3] = false },
		calls: "probe_host list_snapshots " + drained + " probe_members ... c1:list_nodes c1:uncordon", fails: "so it was not taken down",
	}, {
		name: "wipes no snapshot that was not moved", step: voter, given: func(w *world) { snapshot(w); w.answers["receive_snapshot"] = exits(1, "full") },
		calls: "probe_host list_snapshots c1:place_for cat c1:receive_snapshot", fails: "it was not wiped, since its snapshot /own/daily",
	}, {
		name: "finishes an earlier removal by that one's record", step: leftover,
		calls: "probe_host occupied save(removing) hold_engine stop_engine " + wiped,
	}, {
		name: "asks only the cluster", step: step.Forget{Target: step.Target{Host: subject}, Membership: voter.Membership}, calls: evicted + " c1:delete_node",
		then: func(t *testing.T, w *world, _ *record.Record, _ Result) {
			equal(t, w.last("remove_member").args, []string{"2"})
		},
	}, {
		name: "keeps the Node while etcd lists the member", step: step.Forget{Target: step.Target{Host: subject}, Membership: voter.Membership},
		given: answering("remove_member", says("")), calls: "c1:probe_members c1:remove_member ...", fails: "etcd still lists the member of web",
	}}
}
