package plan_test

import (
	"maps"
	"testing"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/plan"
	"terraform-provider-cargoship/internal/prepare"
	"terraform-provider-cargoship/internal/record"
	"terraform-provider-cargoship/internal/survey"
)

func withTasks(in plan.Input) plan.Plan {
	in.Tasks = []prepare.Task{prepare.Kernel(), prepare.HostsFile()}
	return plan.Apply(in)
}

// prepared is a running cluster with modify_hosts, whose hosts have all that it asks for.
func prepared(t testing.TB) *world {
	w := running(t, "c1", "w1", "w2")
	w.spec.ModifyHosts = true
	p := withTasks(w.input())
	says(t, "refusal", p.Problems.Err(), "")
	for _, h := range p.Fleet.Hosts {
		for _, task := range h.Preparing {
			h.Record().Prepared = append(h.Record().Prepared, record.Preparation{Task: task.Name, Digest: task.Digest})
		}
	}
	return w
}

func TestHostsArePreparedAroundJoinsAndRemovals(t *testing.T) {
	reports := func(key string, r survey.Report) func(*world) {
		return func(w *world) { w.machine(key).Reports = map[string]survey.Report{"kernel": r} }
	}
	play(t, prepared, withTasks, []scenario{
		{name: "nothing to do"},
		{name: "drift", change: reports("w1", survey.Report{Drift: []string{"vm.swappiness"}}), steps: "prepare w1"},
		{name: "an interrupted task", change: func(w *world) { w.machine("w1").Record.Prepared[0].Digest = "" }, steps: "prepare w1"},
		{name: "no longer asked for", change: func(w *world) { w.spec.ModifyHosts = false }, steps: "prepare c1 w1 w2"},
		{name: "no package leaves the kernel", change: func(w *world) { w.pkg = nil }},
		{name: "known before it joins", change: func(w *world) { w.add("w3") }, steps: "stage w3; prepare c1 w1 w2 w3; configure w3; join w3"},
		{name: "forgotten after it leaves", change: func(w *world) { w.host("w2").State = cluster.Absent }, steps: "remove w2; withdraw c1 w1"},
		{name: "a silent host stays known", change: func(w *world) { w.silence("w2") }, warning: "could not be observed"},
		{name: "swap on a node", change: reports("w1", survey.Report{Text: "swap /swapfile"}), warning: "swap is on (/swapfile)"},
		{name: "swap on a new host", change: func(w *world) { w.add("w3"); reports("w3", survey.Report{Text: "swap /swapfile"})(w) }, refusal: "swapoff"},
	})
}

func TestChangesDoNotDependOnANewHostsAddress(t *testing.T) {
	w := prepared(t)
	w.add("w3")
	known := withTasks(w.input())
	w.host("w3").Target.Address = ""
	unknown := withTasks(w.input())
	if !maps.Equal(known.Changes(), unknown.Changes()) || known.Changes()["c1"] == "" {
		t.Errorf("%v, and with the address unknown %v", known.Changes(), unknown.Changes())
	}
}
