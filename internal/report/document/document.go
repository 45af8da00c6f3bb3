// Package document reads a plan or a receipt, and says what a file is when it is something else.
package document

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"unicode/utf8"

	"terraform-provider-cargoship/internal/bom"
)

const maxSize = 256 << 20

// Kind is what a file is, in words. They never quote it, since it may hold secrets.
type Kind string

// The kinds that callers tell apart.
const (
	Receipt    Kind = "a receipt"
	Plan       Kind = "a plan in JSON"
	BinaryPlan Kind = "a binary plan or another zip archive"
	LogStream  Kind = "the log stream of plan -json or apply -json"
	Wrapped    Kind = "the output of a setup action's wrapper"
)

// Read returns a file's kind and, for a plan or a receipt, its JSON in UTF-8.
func Read(from io.Reader) ([]byte, Kind, error) {
	data, err := io.ReadAll(io.LimitReader(from, maxSize+1))
	switch {
	case err != nil:
		return nil, "", err
	case bytes.HasPrefix(data, []byte("PK\x03\x04")):
		return nil, BinaryPlan, nil
	case len(data) > maxSize:
		return nil, Kind(fmt.Sprintf("a file of over %d MiB", maxSize>>20)), nil
	}
	text := bom.Decode(data)
	if bytes.IndexByte(text, 0) >= 0 || !utf8.Valid(text) {
		return nil, "binary data, or text that is not UTF-8 and has no byte order mark", nil
	}
	return text, kindOf(text), nil
}

func kindOf(text []byte) Kind {
	var fields map[string]json.RawMessage
	decoder := json.NewDecoder(bytes.NewReader(text))
	err := decoder.Decode(&fields)
	has := func(name string) bool { return fields[name] != nil && string(fields[name]) != "null" }
	switch syntax, malformed := errors.AsType[*json.SyntaxError](err); {
	case bytes.HasPrefix(bytes.TrimSpace(text), []byte("[command]")):
		return Wrapped
	case errors.Is(err, io.EOF):
		return "an empty file"
	case errors.Is(err, io.ErrUnexpectedEOF):
		return "truncated JSON"
	case malformed:
		return Kind(fmt.Sprintf("text that is not JSON at line %d", 1+bytes.Count(text[:min(int(syntax.Offset), len(text))], []byte("\n"))))
	case err != nil:
		return "JSON that is not an object"
	case has("@level"):
		return LogStream
	case len(bytes.TrimSpace(text[decoder.InputOffset():])) > 0:
		return "JSON with more text after it"
	case has("encrypted_data"):
		return "an encrypted plan or state file"
	case has("lineage"):
		return "a state file"
	case has("format_version") && (has("planned_values") || has("resource_changes")):
		return Plan
	case has("format_version"):
		return "the state, which `show -json` prints when it is given no plan file"
	case has("schemaVersion"):
		return Receipt
	}
	return "JSON of another kind"
}
