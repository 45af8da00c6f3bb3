package yamldoc

import (
	"bytes"
	"regexp"

	"gopkg.in/yaml.v3"
)

const noBreakSpace = "this line has a no-break space (U+00A0) where YAML needs a plain one; type it again"

// A no-break space is text to YAML, so in these places it turns an item or a key into a string.
var misspaced = regexp.MustCompile(`^[ -]*(?:[\w./-]+:)?\x{a0}`)

// CheckTyped finds what a person cannot have meant in YAML that they have typed. It leaves other faults to the reading.
func CheckTyped(data []byte) error {
	docs, _ := Documents(data)
	for _, doc := range docs {
		if n := firstMisspaced(doc.root); n != nil {
			return errorAt(n.Line, noBreakSpace)
		}
	}
	return nil
}

func firstMisspaced(n *yaml.Node) *yaml.Node {
	if n.Kind == yaml.ScalarNode && n.Style == 0 && misspaced.MatchString(n.Value) {
		return n
	}
	for _, child := range n.Content {
		if found := firstMisspaced(child); found != nil {
			return found
		}
	}
	return nil
}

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
