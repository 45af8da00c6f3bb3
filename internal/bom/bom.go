// Package bom reads text as editors and shells on Windows save it.
package bom

import (
	"bytes"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Decode honours a byte order mark, and drops it. Text without one is left as it is.
func Decode(data []byte) []byte {
	// The decoder would turn bad bytes after a UTF-8 mark into U+FFFD in silence. It fails on no input.
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), bytes.TrimPrefix(data, []byte("\ufeff")))
	return text
}

// Unindent is Decode for a key, and also takes off what editors and indented heredocs put around its lines.
func Unindent(text string) (trimmed []byte) {
	for line := range bytes.Lines(Decode([]byte(text))) {
		trimmed = append(append(trimmed, bytes.TrimSpace(line)...), '\n')
	}
	return trimmed
}
