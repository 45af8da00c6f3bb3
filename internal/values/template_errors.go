package values

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

var (
	placePattern     = regexp.MustCompile(`(?s)^template: ` + templateName + `:(\d+)(?::(\d+))?: (.*)$`)
	undefinedPattern = regexp.MustCompile(`^function "(\w+)" not defined$`)
	actionPattern    = regexp.MustCompile(`(?s)^executing "[^"]*" at <(.*?)>: (.*)$`)
	callPattern      = regexp.MustCompile(`(?s)^error calling (\w+): (.*)$`)
	// These messages hold only types and the template's own words.
	valueFreePattern = regexp.MustCompile(`^(nil pointer evaluating|can't evaluate field|wrong type for value|invalid value; expected|` +
		`wrong number of args|exceeded maximum template depth|template "[^"]*" not defined)`)
)

// parseError may repeat the library's message, since parsing sees no value.
func parseError(name string, err error) error {
	place := placePattern.FindStringSubmatch(err.Error())
	if place == nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	message := strings.ReplaceAll(place[3], templateName+":", "line ")
	if undefined := undefinedPattern.FindStringSubmatch(message); undefined != nil && refusal(undefined[1]) != "" {
		message = undefined[1] + " is not allowed: " + refusal(undefined[1])
	}
	return fmt.Errorf("%s, line %s: %s", name, place[1], message)
}

// executionError does not wrap err, whose message may quote a value.
func executionError(name, text string, err error) error {
	if errors.Is(err, errTooLong) {
		return fmt.Errorf("%s: %w", name, errTooLong)
	}
	place := placePattern.FindStringSubmatch(err.Error())
	if place == nil {
		return fmt.Errorf("%s: the template failed", name)
	}
	action, reason := "", "a value has a type that cannot be used here"
	if match := actionPattern.FindStringSubmatch(place[3]); match != nil {
		action = match[1]
		switch call := callPattern.FindStringSubmatch(match[2]); {
		case errors.Is(err, errNoValue):
			action, reason = actionAt(text, place[1], place[2]), errNoValue.Error()
		case valueFreePattern.MatchString(match[2]):
			reason = match[2]
		case call != nil && call[1] == "fail" && strings.Contains(action, strconv.Quote(call[2])):
			action, reason = "fail", call[2]
		case call != nil:
			reason = call[1] + " failed (its message is withheld, since it may quote a secret)"
		}
	}
	return fmt.Errorf("%s, line %s: {{ %s }}: %s", name, place[1], action, reason)
}

// actionAt returns the template's text from a place to the end of its action.
func actionAt(text, line, column string) string {
	// The pattern let only digits through.
	row, _ := strconv.Atoi(line)
	offset, _ := strconv.Atoi(column)
	lines := strings.Split(text, "\n")
	if row < 1 || row > len(lines) || offset > len(lines[row-1]) {
		return ""
	}
	action, _, _ := strings.Cut(lines[row-1][offset:], "}}")
	return strings.TrimRight(action, " -\r")
}
