package redact

import (
	"errors"
	"fmt"
)

// Refusal is a value that breaks a rule. It keeps the two apart, for callers
// whose values may be secret.
type Refusal struct {
	Value string
	// Rule goes on from the value, as "is not an IP address" does.
	Rule string
}

func (r Refusal) Error() string { return fmt.Sprintf("%q %s", r.Value, r.Rule) }

// Refuse returns a Refusal.
func Refuse(value, rule string) error { return Refusal{value, rule} }

// Require refuses a value unless ok is set.
func Require(ok bool, value, rule string) error {
	if ok {
		return nil
	}
	return Refuse(value, rule)
}

// Reason is an error's message, with subject in place of the value if it is a Refusal.
func Reason(err error, subject string) string {
	if r, ok := errors.AsType[Refusal](err); ok {
		return subject + " " + r.Rule
	}
	return err.Error()
}
