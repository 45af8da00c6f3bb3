// Package fields reads an engine's configuration by the types of its keys.
package fields

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"terraform-provider-cargoship/internal/yamldoc"
)

// Type is what a key takes.
type Type string

// The types, as tables name them.
const (
	Flag     Type = "flag"
	Integer  Type = "integer"
	Number   Type = "number"
	Duration Type = "duration"
	Text     Type = "text"
	Any      Type = "any"
	list     Type = "list"
	mapping  Type = "mapping"
)

// Wants completes "must be".
func (t Type) Wants() string {
	return map[Type]string{
		Flag: "true or false", Integer: "a whole number", Number: "a number", Duration: `a duration with its unit, such as "90s" or "2h"`,
		Text: "text, in quotes", list: "a list", mapping: "a mapping",
	}[t]
}

// Read gives a single value this type, if it has one plain meaning as such.
// HCL's map(string) turns numbers into text, and the engines' YAML has yes and no.
func (t Type) Read(value any) (typed any, ok bool) {
	switch value.(type) {
	case []any, yamldoc.Map:
		return value, t == Any
	case float64: // 1.10 has lost its last digit
		if t == Text {
			return value, false
		}
	}
	text := fmt.Sprint(value)
	var err error
	switch t {
	case Flag:
		words := map[string]string{"y": "true", "yes": "true", "on": "true", "n": "false", "no": "false", "off": "false"}
		if text = strings.ToLower(text); words[text] != "" {
			text = words[text]
		}
		typed, err = strconv.ParseBool(text)
	case Integer:
		if whole, isFloat := value.(float64); isFloat {
			text = strconv.FormatFloat(whole, 'f', -1, 64)
		}
		typed, err = strconv.Atoi(text)
	case Number:
		typed, err = strconv.ParseFloat(text, 64)
	case Duration:
		typed = text
		_, err = time.ParseDuration(text)
	case Text:
		typed = text
	default:
		return value, t == Any
	}
	if err != nil {
		return value, false
	}
	return typed, true
}

// Takes reports whether Read would.
func (t Type) Takes(value any) bool {
	_, ok := t.Read(value)
	return ok
}
