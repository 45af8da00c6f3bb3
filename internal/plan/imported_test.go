package plan_test

import (
	"slices"
	"testing"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/plan"
	"terraform-provider-cargoship/internal/prepare"
	"terraform-provider-cargoship/internal/prepare/firewall"
	"terraform-provider-cargoship/internal/record"
	"terraform-provider-cargoship/internal/survey"
)

func TestAnImportedFirewallLosesNothingUntilItHasBeenDeclared(t *testing.T) {
	w := running(t, "c1", "w1")
	w.machine("w1").Record.Prepared = []record.Preparation{{Task: "firewall", Digest: "earlier"}}
	w.machine("w1").Reports = map[string]survey.Report{"firewall": {Text: `declared {"kind":"port","ports":[443,443],"protocol":"tcp"}`}}
	plan := func(imported *cluster.Imported, refusal string) *plan.Fleet {
		t.Helper()
		in := w.input()
		in.Tasks, in.Memory.Imported = []prepare.Task{firewall.Task()}, imported
		p, err := attempt(in)
		says(t, "refusal", err, refusal)
		return p.Fleet
	}
	fresh := &cluster.Imported{}
	plan(fresh, "modify_firewall, 1 of its ports")
	w.spec.ModifyFirewall = true
	plan(fresh, "1 of its ports")
	plan(nil, "")
	plan(&cluster.Imported{FirewallsRestated: true}, "")

	w.host("w1").State = cluster.Paused
	unseen := plan(fresh, "").StillImported().AfterPackage()
	if unseen == nil || !slices.Equal(unseen.FirewallsLeft, []string{"w1"}) {
		t.Fatalf("with w1 paused, %+v is left of the import", unseen)
	}
	w.host("w1").State = cluster.Present
	plan(unseen, "1 of its ports")

	w.host("w1").Ports = []cluster.Port{{Ports: cluster.Ports{Low: 443, High: 443}, Protocol: "tcp"}}
	declared := plan(unseen, "")
	w.host("w1").Ports = nil
	if later := plan(declared.StillImported(), ""); later.StillImported().AfterPackage() != nil {
		t.Error("the import outlives a package")
	}
}
