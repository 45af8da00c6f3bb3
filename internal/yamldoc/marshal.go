package yamldoc

import (
	"bytes"
	"fmt"
	"strings"

	"gopkg.in/yaml.v3"
)

// Marshal writes one document: a leading ---, map keys sorted, struct fields
// in their declared order, and two-space indentation.
func Marshal(value any) ([]byte, error) {
	out := bytes.NewBufferString("---\n")
	encoder := yaml.NewEncoder(out)
	encoder.SetIndent(2)
	if err := encoder.Encode(value); err != nil {
		return nil, fmt.Errorf("writing YAML: %w", err)
	}
	if err := encoder.Close(); err != nil {
		return nil, fmt.Errorf("writing YAML: %w", err)
	}
	return out.Bytes(), nil
}

// Fragment is Marshal for a part of another text: it has no --- and no final newline.
func Fragment(value any) (string, error) {
	text, err := Marshal(value)
	return strings.TrimSuffix(strings.TrimPrefix(string(text), "---\n"), "\n"), err
}

// Equal reports whether two streams hold the same documents in the same order,
// whatever their layout, comments and key order. Text that does not parse is
// equal only to the same bytes.
func Equal(a, b []byte) bool {
	if bytes.Equal(a, b) {
		return true
	}
	left, errLeft := canonical(a)
	right, errRight := canonical(b)
	return errLeft == nil && errRight == nil && bytes.Equal(left, right)
}

func canonical(data []byte) ([]byte, error) {
	docs, err := Documents(data)
	if err != nil {
		return nil, err
	}
	values := make([]any, len(docs))
	for i, doc := range docs {
		if err := doc.Decode(&values[i]); err != nil {
			return nil, err
		}
	}
	return Marshal(values)
}
