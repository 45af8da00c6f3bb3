package outline

import (
	"testing"

	"terraform-provider-cargoship/internal/plan"
	"terraform-provider-cargoship/internal/step"
)

// edit is a step with the note and the change to a file that a test gives it.
type edit struct {
	step.Uncordon
	note, diff string
}

func (e edit) Note() string { return e.note }

func (e edit) Traits() step.Traits {
	return step.Traits{Files: []step.FileChange{{Name: "config.yaml", Diff: e.diff}}}
}

func TestHostsWithTheSameNoteOrDiffAreListedTogether(t *testing.T) {
	var steps []step.Step
	for _, host := range []string{"a", "b", "c", "d", "e", "f", "g", "h"} {
		s := edit{step.Uncordon{Target: step.Target{Host: host}}, "restart", "-old\n+new"}
		if host == "b" {
			s.note, s.diff = "repair", "+other"
		}
		steps = append(steps, s)
	}
	got := Text(plan.Plan{Plan: step.Plan{Batches: []step.Batch{{Title: "Update", Pace: step.OneAtATime, Steps: steps}}}})
	want := `  1. Update   a, c, d, e, f, g   restart; one at a time
              h                  ` + `
              b                  repair; one at a time

  config.yaml on a, c, d, e, f, g, h
    -old
    +new

  config.yaml on b
    +other`
	if got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}
