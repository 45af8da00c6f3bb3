package run

import (
	"testing"
	"time"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/record"
	"terraform-provider-cargoship/internal/step"
)

func restoreCases() []stepCase {
	part := record.Restore{Restore: cluster.Restore{FromHost: "c1"}, Seed: "c1"}
	taking := target(controller, func(r *record.Record) { r.Restore = part })
	reaches := func(stage record.Stage) func(*testing.T, *world, *record.Record, Result) {
		return func(t *testing.T, _ *world, r *record.Record, _ Result) { equal(t, r.Restore.Stage, stage) }
	}
	const nodes = `{"items":[{"metadata":{"name":"web"}},{"metadata":{"name":"gone"}},{"metadata":{"name":"theirs"}}]}`
	restored := answering("probe_cluster", says("#namespace\n"+`{"metadata":{"uid":"uid"}}`+"\n#nodes\n"+nodes))
	survivors := []step.Survivor{{Node: "web"}}
	return []stepCase{{
		name: "warns where revisions cannot be raised", step: step.Fetch{Target: taking}, given: answering("check_restore", says("unraised")), calls: "check_restore",
		then: func(t *testing.T, _ *world, _ *record.Record, result Result) {
			equal(t, result.Warnings[0].Code, "revisions_go_back")
		},
	}, {
		name: "sends nothing of a backup that does not open", step: step.Fetch{Target: taking, Source: step.Source{Location: "none", Taken: time.Now()}},
		fails: "nothing was stopped",
	}, {
		name: "is recorded before anything stops", step: step.Halt{Target: target(controller), Part: part}, calls: "save(joined) halt_engine",
		then: func(t *testing.T, _ *world, r *record.Record, _ Result) {
			equal(t, r.Restore, record.Restore{Restore: part.Restore, Seed: "c1", Stage: record.Halted, Aside: "before-restore-20000101T000000Z"})
		},
	}, {
		name: "is recorded once it is done", step: step.SetAside{Target: taking}, calls: "set_aside save(joined)", then: reaches(record.Cleared),
	}, {
		name: "that fails is not recorded", step: step.SetAside{Target: taking}, given: answering("set_aside", exits(1, "no room")), calls: "set_aside", fails: "no room",
	}, {
		name: "makes a bare machine part of the cluster first", step: step.Load{Target: target(controller, fresh)},
		calls: "save(initialising) load save(initialising)", then: reaches(record.Loaded),
	}, {
		name: "takes the seed's keys first", step: step.Revive{Target: taking, Version: version(running), Start: action("revive")},
		calls: "c1:export_keys import_keys revive started_at c1:get probe_host c1:list_nodes save(joined)",
	}, {
		name: "deletes every other Node", step: step.Clear{Target: taking, Survivors: survivors}, given: restored, calls: "probe_cluster c1:clear_node c1:clear_node",
	}, {
		name: "spares unmanaged workers", step: step.Clear{Target: taking, Survivors: survivors, Vacated: []string{"gone"}, Spares: true}, given: restored,
		calls: "probe_cluster c1:clear_node",
		then: func(t *testing.T, w *world, _ *record.Record, _ Result) {
			equal(t, w.last("clear_node").args, []string{"gone"})
		},
	}, {
		name: "deletes nothing in another cluster", step: step.Clear{Target: taking}, calls: "probe_cluster", fails: "it serves the cluster other",
		given: answering("probe_cluster", says("#namespace\n"+`{"metadata":{"uid":"other"}}`+"\n#nodes\n"+nodes)),
	}, {
		name: "contacts nobody", step: step.Abandon{Target: step.Target{Host: subject}},
	}, {
		name: "marks the cluster before the seed", step: step.Restored{Target: taking, Seed: true},
		calls: "c1:list_nodes c1:annotate end_restore save(joined)", then: reaches(record.Restored),
	}, {
		name: "needs no API", step: step.Unmark{Target: taking}, calls: "save(joined)",
		then: func(t *testing.T, _ *world, r *record.Record, _ Result) { equal(t, r.Restore, record.Restore{}) },
	}}
}
