package receipt

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"unicode/utf8"

	"terraform-provider-cargoship/internal/bom"
)

const (
	maxSize     = 256 << 20
	knownMajor  = 1
	giveReceipt = "Give the file that an apply wrote at receipt_path, or the cargoship CLI at --receipt-path"
	showPlan    = "To summarise a plan, run: tofu show -json PLANFILE | terraform-provider-cargoship plan-summary"
)

var schemaShape = regexp.MustCompile(`^(\d{1,4})\.\d{1,4}$`)

// Read parses a receipt of the provider or the CLI, in UTF-8 or UTF-16. Fields
// of a later minor version are left out. For anything else, the error says what
// it is and what to do.
func Read(from io.Reader) (Receipt, error) {
	data, err := io.ReadAll(io.LimitReader(from, maxSize+1))
	switch {
	case err != nil:
		return Receipt{}, err
	case bytes.HasPrefix(data, []byte("PK\x03\x04")):
		return Receipt{}, notReceipt("a binary plan or another zip archive", showPlan)
	case len(data) > maxSize:
		return Receipt{}, notReceipt(fmt.Sprintf("a file of over %d MiB", maxSize>>20), "")
	}
	text := bom.Decode(data)
	if bytes.IndexByte(text, 0) >= 0 || !utf8.Valid(text) {
		return Receipt{}, notReceipt("binary data or text in an unknown encoding", "If it is one, save it as UTF-8")
	}

	var fields map[string]json.RawMessage
	decoder := json.NewDecoder(bytes.NewReader(text))
	if err := decoder.Decode(&fields); err != nil {
		return Receipt{}, malformed(text, err)
	}
	if err := recognise(fields); err != nil {
		return Receipt{}, err
	}
	if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
		return Receipt{}, errors.New("more text follows the receipt. Give one receipt at a time")
	}
	var r Receipt
	if err := json.Unmarshal(text, &r); err != nil {
		if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
			err = fmt.Errorf("%s cannot be a JSON %s", wrong.Field, wrong.Value)
		}
		return Receipt{}, fmt.Errorf("the receipt is damaged: %w. %s, unedited", err, giveReceipt)
	}
	return r, nil
}

func notReceipt(what, advice string) error {
	if advice != "" {
		advice = ". " + advice
	}
	return fmt.Errorf("this is %s, not a receipt. %s%s", what, giveReceipt, advice)
}

func malformed(text []byte, err error) error {
	syntax, isSyntax := errors.AsType[*json.SyntaxError](err)
	switch {
	case errors.Is(err, io.EOF):
		return notReceipt("an empty file", "")
	case errors.Is(err, io.ErrUnexpectedEOF):
		return errors.New("the JSON is truncated: it ends in the middle of a value. Copy the whole receipt again")
	case isSyntax:
		line := 1 + bytes.Count(text[:min(int(syntax.Offset), len(text))], []byte("\n"))
		return notReceipt(fmt.Sprintf("text that is not JSON at line %d", line), "")
	}
	return notReceipt("JSON that is not an object", "")
}

// recognise accepts the top level of a receipt whose version can be read.
func recognise(fields map[string]json.RawMessage) error {
	has := func(name string) bool { return fields[name] != nil && string(fields[name]) != "null" }
	switch {
	case has("@level") && has("@message"):
		return notReceipt("the log stream of plan -json or apply -json", showPlan)
	case has("format_version") && (has("planned_values") || has("resource_changes")):
		return notReceipt("a plan in JSON", showPlan)
	case has("format_version"), has("lineage"):
		return notReceipt("OpenTofu or Terraform state", "")
	case !has("schemaVersion"):
		return notReceipt("JSON without a schemaVersion", "")
	}
	var version string
	_ = json.Unmarshal(fields["schemaVersion"], &version) // any other type leaves it empty
	match := schemaShape.FindStringSubmatch(version)
	if match == nil {
		return notReceipt(fmt.Sprintf("JSON whose schemaVersion is not like %q", SchemaVersion), "")
	}
	if major, _ := strconv.Atoi(match[1]); major > knownMajor {
		return fmt.Errorf("this receipt has schema version %s, and only %d.x is known here. Run redact-receipt from a newer release", version, knownMajor)
	} else if major < knownMajor {
		return notReceipt("JSON of schema version "+version, "")
	}
	for _, name := range []string{"invocation", "outcome"} {
		if !has(name) {
			return notReceipt("JSON without an "+name, "")
		}
	}
	return nil
}
