package summary

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"

	tfjson "github.com/hashicorp/terraform-json"

	"terraform-provider-cargoship/internal/report/document"
)

func notAPlan(got document.Kind) error {
	return fmt.Errorf("this is %s, not a plan. Run `tofu plan -out=tfplan`, then `tofu show -json tfplan`, and give this command what that prints", got)
}

// readPlan accepts only a whole plan: anything else would pass every gate.
func readPlan(r io.Reader) (*tfjson.Plan, error) {
	data, kind, err := document.Read(r)
	var plan tfjson.Plan
	var outcome struct{ Errored bool }
	switch {
	case err != nil:
		return nil, err
	case kind == document.Wrapped:
		return nil, fmt.Errorf("this is %s. Set tofu_wrapper or terraform_wrapper to false", kind)
	case kind != document.Plan:
		return nil, notAPlan(kind)
	case json.Unmarshal(data, &outcome) != nil || outcome.Errored:
		return nil, errors.New("this is a plan that failed, and so is incomplete. Correct the errors that `tofu plan` printed, and plan again")
	case json.Unmarshal(data, &plan) == nil:
		return &plan, nil
	case plan.FormatVersion != "" && plan.Validate() != nil:
		return nil, fmt.Errorf("this plan is in format %q, and only 1.x is known here. Use a newer release of the provider", plan.FormatVersion)
	}
	return nil, notAPlan("JSON that is not laid out as a plan")
}
