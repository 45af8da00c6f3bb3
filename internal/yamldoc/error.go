package yamldoc

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"
)

// Fault is the kind of an Error.
type Fault int

// The faults that callers tell apart.
const (
	Malformed Fault = iota
	NotUTF8
	ControlCharacter
)

// Error is what is wrong with an input.
type Error struct {
	Fault Fault
	// Line is zero if it is not known.
	Line int
	// reason quotes none of the input. quoting, if it is set, says the same and does.
	reason, quoting string
}

func (e Error) Error() string { return e.placed(cmp.Or(e.quoting, e.reason)) }

// Discreet is the message for an input that may be secret.
func (e Error) Discreet() string { return e.placed(e.reason) }

func (e Error) placed(text string) string {
	if e.Line == 0 {
		return text
	}
	return fmt.Sprintf("line %d: %s", e.Line, text)
}

func errorAt(line int, format string, args ...any) Error {
	return Error{Line: line, reason: fmt.Sprintf(format, args...)}
}

// Shape names a kind of value, for a message.
func Shape(kind yaml.Kind) string {
	switch kind {
	case yaml.MappingNode:
		return "a mapping"
	case yaml.SequenceNode:
		return "a list"
	}
	return "a single value"
}

// The library's errors are only text, and this is the one place that reads it.
var (
	libraryMessage = regexp.MustCompile(`(?s)^(?:yaml: )?(?:line (\d+): )?(.*)`)
	libraryQuote   = regexp.MustCompile("(?s)`.*`")
)

// fromLibrary puts the library's error on one line, without its prefix.
func fromLibrary(err error) error {
	if err == nil {
		return nil
	}
	message := err.Error()
	if typed, ok := errors.AsType[*yaml.TypeError](err); ok {
		message = strings.Join(typed.Errors, "; ")
	}
	parts := libraryMessage.FindStringSubmatch(message)
	e := Error{reason: libraryQuote.ReplaceAllString(parts[2], "the value"), quoting: parts[2]}
	e.Line, _ = strconv.Atoi(parts[1]) // zero without one
	switch {
	case strings.HasPrefix(e.reason, "unknown anchor"):
		e.reason = "an alias has no anchor; define the anchor first, or quote a value that starts with *"
	case strings.Contains(e.reason, "control characters"):
		e.Fault = ControlCharacter
	case strings.Contains(e.reason, "cannot start any token"):
		return errorAt(e.Line, "%s (indent with spaces, not tabs, and quote a value that starts with @, ` or %%)", e.reason)
	}
	return e
}
