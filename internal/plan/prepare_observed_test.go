package plan_test

import (
	"maps"
	"testing"

	"terraform-provider-cargoship/internal/plan"
	"terraform-provider-cargoship/internal/prepare"
	"terraform-provider-cargoship/internal/prepare/fapolicyd"
	"terraform-provider-cargoship/internal/survey"
)

func TestANeedThatOnlyFactsShowIsMetOnANewHostAndSaidOnAMember(t *testing.T) {
	plan := func(w *world) plan.Plan {
		in := w.input()
		in.Tasks = []prepare.Task{prepare.Kernel(), fapolicyd.Task()}
		p, err := attempt(in)
		says(t, "refusal", err, "")
		return p
	}
	for _, c := range []struct {
		w    *world
		said bool
	}{{bare(t, "c1"), false}, {running(t, "c1"), true}} {
		without := plan(c.w)
		c.w.machine("c1").Reports = map[string]survey.Report{"fapolicyd": {Text: "installed\n"}}
		with := plan(c.w)
		if len(without.Fleet.Hosts[0].Preparing) != 1 || len(with.Fleet.Hosts[0].Preparing) != 2 || maps.Equal(without.Changes(), with.Changes()) == c.said {
			t.Errorf("with fapolicyd %v, and without it %v", with.Changes(), without.Changes())
		}
	}
}
