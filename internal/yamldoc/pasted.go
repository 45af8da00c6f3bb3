package yamldoc

import (
	"bytes"
	"regexp"
)

const noBreakSpace = "this line has a no-break space (U+00A0) where YAML needs a plain one; type it again"

var (
	// A no-break space is text to YAML, so it turns an item or a key into a string.
	misspaced = regexp.MustCompile(`^[ -]*\x{a0}|:\x{a0}`)
)

// pastedError names what a web page or a chat has left in text that does not parse, and otherwise is err.
func pastedError(text []byte, err error) error {
	for i, line := range bytes.Split(text, []byte("\n")) {
		if bytes.HasPrefix(line, []byte("```")) {
			return errorAt(i+1, "this line is a Markdown fence; take it out")
		} else if misspaced.Match(line) {
			return errorAt(i+1, noBreakSpace)
		}
	}
	return err
}
