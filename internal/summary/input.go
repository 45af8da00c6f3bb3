package summary

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	tfjson "github.com/hashicorp/terraform-json"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const showCommand = "`tofu plan -out=tfplan`, then `tofu show -json tfplan`"

// notAPlan never quotes the input, which may hold secrets.
func notAPlan(got string) error {
	return fmt.Errorf("got %s. Run %s, and give this command what that prints", got, showCommand)
}

// readPlan accepts only a whole plan: anything else would pass every gate.
func readPlan(r io.Reader) (*tfjson.Plan, error) {
	data, err := io.ReadAll(r)
	if err != nil {
		return nil, err
	}
	if bytes.HasPrefix(data, []byte("PK\x03\x04")) {
		return nil, notAPlan("a binary plan file")
	}
	if data, err = toUTF8(data); err != nil {
		return nil, err
	}
	data = bytes.TrimSpace(data)
	switch {
	case len(data) == 0:
		return nil, notAPlan("no input")
	case bytes.HasPrefix(data, []byte("[command]")):
		return nil, errors.New("got the output of a setup action's wrapper. Set tofu_wrapper or terraform_wrapper to false")
	case data[0] != '{':
		return nil, notAPlan("text that is not a JSON object, such as a plan printed for people")
	}

	var fields map[string]json.RawMessage
	decoder := json.NewDecoder(bytes.NewReader(data))
	if err := decoder.Decode(&fields); errors.Is(err, io.ErrUnexpectedEOF) {
		return nil, notAPlan("truncated JSON")
	} else if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return nil, notAPlan(fmt.Sprintf("JSON that is malformed at byte %d", syntax.Offset))
	} else if err != nil {
		return nil, err
	}
	if other := otherDocument(fields); other != "" {
		return nil, notAPlan(other)
	}
	if decoder.InputOffset() < int64(len(data)) {
		return nil, notAPlan("a plan with more text after it")
	}
	if string(fields["errored"]) == "true" {
		return nil, errors.New("got a plan that failed, and so is incomplete. Correct the errors that `tofu plan` printed, and plan again")
	}

	var plan tfjson.Plan
	if err := json.Unmarshal(data, &plan); err != nil {
		if plan.FormatVersion != "" && plan.Validate() != nil {
			return nil, fmt.Errorf("got a plan in format %q, and can read only 1.x. Use a newer release of the provider", plan.FormatVersion)
		}
		return nil, notAPlan("JSON that is not laid out as a plan")
	}
	return &plan, nil
}

// otherDocument names what a JSON object is, unless it is a plan.
func otherDocument(fields map[string]json.RawMessage) string {
	has := func(name string) bool { return fields[name] != nil }
	switch {
	case has("@level"):
		return "the log stream of `plan -json`"
	case has("encrypted_data"):
		return "an encrypted plan or state file"
	case has("lineage"):
		return "a state file"
	case has("format_version") && (has("planned_values") || has("resource_changes")):
		return ""
	case has("format_version") && (has("values") || len(fields) == 1):
		return "the state, which `show -json` prints when it is given no plan file"
	}
	return "JSON that is not a plan"
}

// toUTF8 undoes what PowerShell does to redirected output. JSON starts with an
// ASCII character, so a zero byte gives away UTF-16 that has no byte order mark.
func toUTF8(data []byte) ([]byte, error) {
	fallback := unicode.UTF8
	switch bytes.IndexByte(data[:min(2, len(data))], 0) {
	case 0:
		fallback = unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	case 1:
		fallback = unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	}
	data, _, err := transform.Bytes(unicode.BOMOverride(fallback.NewDecoder()), data)
	return data, err
}
