package run

import (
	"strings"
	"testing"
	"time"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/record"
	"terraform-provider-cargoship/internal/step"
	"terraform-provider-cargoship/internal/survey"
)

func restartCases() []stepCase {
	const (
		back    = "started_at c1:get c1:list_nodes"
		drained = "c1:list_nodes c1:cordon c1:await_manager c1:get c1:drain"
	)
	comeback, drain := step.Comeback{Version: version(running)}, &cluster.Drain{Timeout: time.Minute, GracePeriod: time.Second}
	plain := step.Restart{Sync: step.Sync{Target: target()}, Start: action("restart"), Comeback: comeback}
	upgrade, renew, nodeless := plain, plain, plain
	upgrade.Target, upgrade.Install, upgrade.Upgrade = target(controller), installing(file("/k3s", record.KindEngine)), true
	upgrade.Drain, upgrade.Vote, upgrade.Comeback.Ready = drain, &step.Vote{Steady: true}, true
	renew.Renews, renew.Vote = true, &step.Vote{}
	nodeless.Drain = drain
	const placed = "save(joined,restart) pause_engine displace save(joined,restart) place save(joined,restart)"
	changed := plain
	changed.Install, changed.Rollback = installing(file("/config", record.KindConfig)), &step.Rollback{Paths: []string{"/config"}, Start: action("roll_back")}
	failing := func(w *world) {
		w.answers["restart"], w.answers["diagnose"] = exits(1, "keeps failing"), says("unknown flag\nthe journal")
		w.answers["restore_previous"] = says("/config\n\n" + `{"format":1,"declared":"before","files":[{"path":"/config","source":"old"}]}`)
	}
	cordoned := func(mark string) func(*world) {
		return func(w *world) { w.cordoned, w.annotations[survey.OurCordon] = true, mark }
	}
	untouched := func(t *testing.T, w *world, r *record.Record, _ Result) {
		equal(t, []bool{w.cordoned, r != nil}, []bool{false, false})
	}
	return []stepCase{{
		name: "owes a restart until the host is back", step: plain,
		calls: "save(joined,restart) pause_engine restart " + back + " save(joined) c1:list_nodes",
	}, {
		name: "drains, asks etcd, upgrades and uncordons", step: upgrade,
		calls: drained + ` probe_members save(joined,upgrade) pause_engine displace save(joined,upgrade) place save(joined,upgrade)
			restart started_at c1:get probe_host c1:list_nodes c1:list_nodes save(joined) c1:list_nodes c1:uncordon`,
		then: func(t *testing.T, w *world, r *record.Record, _ Result) {
			equal(t, r.EngineVersion, running)
			equal(t, strings.Join(w.last("drain").args, " "),
				"drain web --ignore-daemonsets --timeout=1m0s --delete-emptydir-data=false --force=false --grace-period=1")
		},
	}, {
		name: "goes on when its own member was down already", step: renew, given: func(w *world) { w.members[2], w.members[3] = false, false },
		calls: "probe_members save(joined,renew) pause_engine restart " + back + " save(joined) c1:list_nodes",
	}, {
		name: "drains no Node that is not there", step: nodeless,
		given: func(w *world) {
			w.answers["list_nodes"] = func(call) (string, error) {
				delete(w.answers, "list_nodes")
				return `{"items":[]}`, nil
			}
		},
		calls: "c1:list_nodes save(joined,restart) pause_engine restart " + back + " save(joined) c1:list_nodes",
	}, {
		name: "stays pending while its lease is from before", step: plain, given: answering("get", says(`{"spec":{"renewTime":"1999-01-01T00:00:00Z"}}`)),
		calls: "save(joined,restart) pause_engine restart started_at c1:get ... diagnose", fails: "has not renewed its lease",
		then: func(t *testing.T, _ *world, r *record.Record, _ Result) { equal(t, r.Pending, record.Restarting) },
	}, {
		name: "does not wait for an engine that keeps failing", step: plain, given: answering("started_at", exits(3, "keeps failing")),
		calls: "save(joined,restart) pause_engine restart started_at diagnose", fails: "keeps failing",
	}, {
		name: "leaves the node up and uncordoned without quorum", step: upgrade, given: func(w *world) { w.members[3] = false },
		calls: drained + " probe_members ... c1:list_nodes c1:uncordon", fails: "only 2 of etcd's 3 voters are up", then: untouched,
	}, {
		name: "stops when its member has fallen ill", step: upgrade, given: func(w *world) { w.members[2] = false },
		calls: drained + " probe_members ... c1:list_nodes c1:uncordon", fails: "was healthy when this run began", then: untouched,
	}, {
		name: "undoes a drain that fails", step: upgrade, given: answering("drain", exits(1, "evicting\nevicting\nblocked\n")),
		calls: drained + " c1:probe_cluster c1:list_nodes c1:uncordon", fails: "attribute.\n  evicting\n  blocked", then: untouched,
	}, {
		name: "drops the copies of its files once it is back", step: changed,
		calls: "keep_previous " + placed + " restart " + back + " drop_previous save(joined) c1:list_nodes",
	}, {
		name: "takes a change back, and leads with the cause", step: changed, given: failing,
		calls: "keep_previous " + placed + " restart diagnose restore_previous save(joined,restart) roll_back " + back + " drop_previous save(joined) c1:list_nodes",
		fails: "Host w1: unknown flag\n  The change was taken back",
		then: func(t *testing.T, _ *world, r *record.Record, _ Result) {
			equal(t, []string{r.File("/config").Source, r.Declared, string(r.Pending)}, []string{"old", "before", ""})
		},
	}, {
		name: "says when the previous files do no better", step: changed, given: func(w *world) { failing(w); w.answers["roll_back"] = exits(1, "no disk") },
		calls: "keep_previous " + placed + " restart diagnose restore_previous save(joined,restart) roll_back", fails: "did not come back with those either",
	}, {
		name: "starts the engine and waits", step: step.Start{Target: target(), Comeback: comeback}, calls: "start_services " + back,
	}, {
		name: "lifts our cordon", step: step.Uncordon{Target: target()}, given: cordoned("true"), calls: "c1:list_nodes c1:uncordon",
	}, {
		name: "leaves an operator's cordon", step: step.Uncordon{Target: target()}, given: cordoned(""), calls: "c1:list_nodes",
	}, {
		name: "is named after the Node", step: step.Snapshot{Target: target(controller)}, calls: "snapshot",
		then: func(t *testing.T, w *world, _ *record.Record, _ Result) {
			equal(t, w.last("snapshot").args, []string{"web"})
		},
	}}
}
