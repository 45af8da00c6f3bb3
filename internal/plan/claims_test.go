package plan_test

import (
	"fmt"
	"testing"

	"terraform-provider-cargoship/internal/plan"
	"terraform-provider-cargoship/internal/survey"
)

func TestAnUninstallWipesTheClaimsInTheEnginesDirectories(t *testing.T) {
	w := running(t, "c1", "w1")
	w.machine("w1").Record.Directories = []string{"/var/lib/engine"}
	withData(survey.Data{Volumes: []survey.Volume{
		{Claim: "apps/inside", Path: "/var/lib/engine/db"}, {Claim: "apps/beside", Path: "/var/lib/engine-data"}, {Path: "/var/lib/engine/unbound"},
	}})(w)
	if got := fmt.Sprint(plan.ClaimsOf(w.input().Seen, ourUID)); got != "&{[apps/inside] [apps/beside]}" {
		t.Error(got)
	}
	if got := plan.ClaimsOf(w.input().Seen, "uid-theirs"); got != nil {
		t.Errorf("another cluster's: %v", got)
	}
}
