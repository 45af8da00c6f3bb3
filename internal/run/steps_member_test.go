package run

import (
	"testing"

	"terraform-provider-cargoship/internal/host"
	"terraform-provider-cargoship/internal/record"
	"terraform-provider-cargoship/internal/step"
	"terraform-provider-cargoship/internal/survey"
)

func memberCases() []stepCase {
	join := step.Join{Target: target(fresh), Version: version(running), Start: action("join"), Manifests: []record.Manifest{{File: "/m"}}}
	again, newer, voter := join, join, join
	again.Earlier, newer.Version, voter.Target = step.Membership{Name: "old", HasNode: true, Member: 2}, version("v1.36.0+k3s1"), target(fresh, controller)
	const etcd = "#machine\nhostname=x\narch=x86_64\ntime=1\n#api\nok\n#engine\ndatastore=" + string(survey.Etcd) + "\n#etcd\n{\"health\":\"true\"}"
	return []stepCase{{
		name: "learns the cluster's identity", step: step.Initialise{Target: target(fresh, controller), Version: version(running), Start: action("init")},
		calls: "save(initialising) init probe_host c1:list_nodes probe_cluster save(joined)",
		then: func(t *testing.T, _ *world, r *record.Record, result Result) {
			equal(t, []string{r.ClusterUID, result.UID}, []string{"new-uid", "new-uid"})
		},
	}, {
		name: "counts once its Node is there", step: join, calls: "save(joining) join c1:list_nodes save(joined)",
		then: func(t *testing.T, _ *world, r *record.Record, _ Result) { equal(t, r.Manifests, join.Manifests) },
	}, {
		name: "drops an earlier membership first", step: again,
		calls: "save(joining) c1:probe_members c1:remove_member c1:probe_members c1:probe_host c1:delete_node join c1:list_nodes save(joined)",
		then: func(t *testing.T, w *world, _ *record.Record, _ Result) {
			equal(t, w.last("delete_node").args, []string{"old"})
		},
	}, {
		name: "does not start beside its earlier member", step: again, given: answering("remove_member", says("")),
		calls: "save(joining) c1:probe_members c1:remove_member ... diagnose", fails: "dropping its earlier membership",
	}, {
		name: "waits for its version, and shows the journal", step: newer, given: answering("diagnose", says("\nbad token")),
		calls: "save(joining) join c1:list_nodes ... diagnose", fails: "not v1.36.0+k3s1\n  \n  The end of its engine's journal:\n  bad token",
	}, {
		name: "waits for a controller's vote", step: voter, given: func(w *world) { w.answers["probe_host"], w.members = says(etcd), map[int]bool{1: true} },
		calls: "save(joining) join probe_host probe_members ... diagnose", fails: "its etcd member does not vote",
	}, {
		name: "ends when the Node is Ready", step: step.Await{Target: target()}, calls: "c1:list_nodes",
	}, {
		name: "gives up", step: step.Await{Target: target()}, given: func(w *world) { w.ready = false },
		calls: "c1:list_nodes ... diagnose", fails: "after 1m0s: its Node is not Ready",
	}, {
		name: "names a network daemon that fails on a Ready Node", step: step.Await{Target: target(), AddOns: true},
		given: answering("list_add_ons", says(`{"items": [{
			"metadata": {"name": "flannel-a", "namespace": "net", "ownerReferences": [{"kind": "DaemonSet"}]},
			"spec": {"nodeName": "web", "priorityClassName": "system-node-critical"},
			"status": {"containerStatuses": [{"state": {"waiting": {"reason": "CrashLoopBackOff"}}}]}}]}`)),
		calls: "c1:list_nodes c1:list_add_ons c1:logs ... save(joined) diagnose", fails: "net/flannel-a is not Ready (CrashLoopBackOff",
	}, {
		name: "waits for a rollout", step: step.Await{Target: target(), AddOns: true},
		given: answering("list_add_ons", says(`{"kind": "DaemonSet", "metadata": {"name": "kube-proxy"},
			"status": {"desiredNumberScheduled": 2, "updatedNumberScheduled": 1, "numberAvailable": 2}}`)),
		calls: "c1:list_nodes c1:list_add_ons ... save(joined) diagnose", fails: "kube-proxy has not finished rolling out",
	}, {
		name: "keeps archives that will be placed", step: step.Images{Target: target(), Archives: []host.File{{Path: "/a.tar"}}, Placed: true},
		calls: "preload_images",
	}, {
		name: "deletes those of a held host", step: step.Images{Target: target(), Archives: []host.File{{Path: "/a.tar"}}},
		calls: "preload_images unstage",
	}, {
		name:  "sets ours and removes only ours",
		step:  step.Label{Target: target(), Labels: map[string]string{"tier": "web"}},
		given: func(w *world) { w.annotations[survey.OwnedLabels] = "old" }, calls: "c1:list_nodes c1:patch",
		then: func(t *testing.T, w *world, _ *record.Record, _ Result) {
			equal(t, w.last("patch").input, `{"metadata":{"resourceVersion":"7","labels":{"old":null,"tier":"web"},`+
				`"annotations":{"cargoship/labels":"tier","cargoship/taints":null}},"spec":{"taints":[]}}`)
		},
	}, {
		name: "marks the cluster as created", step: step.Record{Target: target()}, calls: "save(joined)",
		then: func(t *testing.T, _ *world, r *record.Record, _ Result) { equal(t, r.Created, true) },
	}, {
		name: "writes again after a dropped connection", step: step.Record{Target: target()}, calls: "write_record save(joined)",
		given: func(w *world) {
			w.answers["write_record"] = func(c call) (string, error) {
				delete(w.answers, "write_record")
				return exits(255, "")(c)
			}
		},
	}}
}
