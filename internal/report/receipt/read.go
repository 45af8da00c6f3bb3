package receipt

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"

	"terraform-provider-cargoship/internal/report/document"
)

const (
	giveReceipt = "Give the file that an apply wrote at receipt_path, or the cargoship CLI at --receipt-path"
	showPlan    = "To summarise a plan, run: tofu show -json PLANFILE | terraform-provider-cargoship plan-summary"
)

var schemaShape = regexp.MustCompile(`^([1-9]\d{0,3})\.\d{1,4}$`)

// Read parses a receipt of the provider or the CLI, in UTF-8 or UTF-16. Fields
// of a later minor version are left out. For anything else, the error says what
// it is and what to do.
func Read(from io.Reader) (Receipt, error) {
	text, kind, err := document.Read(from)
	switch {
	case err != nil:
		return Receipt{}, err
	case kind == document.Plan || kind == document.BinaryPlan || kind == document.LogStream:
		return Receipt{}, fmt.Errorf("%w. %s", notReceipt(kind), showPlan)
	case kind != document.Receipt:
		return Receipt{}, notReceipt(kind)
	}
	var r Receipt
	var has struct{ Invocation, Outcome any }
	err = errors.Join(json.Unmarshal(text, &r), json.Unmarshal(text, &has)) // a field of the wrong type leaves the others filled
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		err = fmt.Errorf("%s cannot be a JSON %s", wrong.Field, wrong.Value)
	}
	switch version := schemaShape.FindStringSubmatch(r.SchemaVersion); {
	case version == nil:
		return Receipt{}, notReceipt("JSON whose schemaVersion is not like " + SchemaVersion)
	case version[1] != "1":
		return Receipt{}, fmt.Errorf("this receipt has schema version %s, and only 1.x is known here. Run redact-receipt from a newer release", version[0])
	case has.Invocation == nil || has.Outcome == nil:
		return Receipt{}, notReceipt("JSON without an invocation or an outcome")
	case err != nil:
		return Receipt{}, fmt.Errorf("the receipt is damaged: %w. %s, unedited", err, giveReceipt)
	}
	return r, nil
}

func notReceipt(got document.Kind) error {
	return fmt.Errorf("this is %s, not a receipt. %s", got, giveReceipt)
}
