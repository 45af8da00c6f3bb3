package inventory

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"gopkg.in/yaml.v3"

	"terraform-provider-cargoship/internal/redact"
	"terraform-provider-cargoship/internal/yamldoc"
)

// reader gathers what there is to say about one inventory. Its messages give
// places and never values, since a value in the wrong place may be a secret.
type reader struct {
	warnings []string
	errs     []error
	secrets
}

// report is what to do about a value that cannot be used: fail or leaveOut.
type report func(n *node, reason string)

func (r *reader) fail(n *node, reason string) {
	r.errs = append(r.errs, fmt.Errorf("%s (line %d): %s", n.path(), n.line, reason))
}

func (r *reader) leaveOut(n *node, reason string) {
	r.warnings = append(r.warnings, fmt.Sprintf("%s is not imported: %s.", n.path(), reason))
}

// advice holds what to say of some keys that have no counterpart.
var advice = map[string]string{
	"engineConfig":   "set engine_config in its place",
	"kubeletConfig":  "set engine_config in its place",
	"options":        `put the options in ssh_config, and set transport = "openssh"`,
	"configPath":     `with transport = "openssh", the default ssh_config is read; include this file there`,
	"environment":    "the hosts keep it; set environment for those that you add",
	"trustedSources": "the hosts keep their rules; to manage those, set modify_firewall and trusted_sources",
	"ports":          "the hosts keep their rules; to manage those, set modify_firewall and ports",
	"firewall":       "the hosts keep their rules; to manage those, set modify_firewall and firewall_rules",
	"caFile":         "set the registry's ca to the certificate itself, in PEM",
}

// leaveRest warns about each key of these mappings that nothing has asked for.
func (r *reader) leaveRest(mappings ...*node) {
	for _, m := range mappings {
		for _, child := range m.children() {
			if slices.Contains(m.asked, child.key) || child.ignorable() {
				continue
			}
			reason := "the import has no counterpart for it"
			if i := slices.IndexFunc(m.asked, func(key string) bool { return strings.EqualFold(key, child.key) }); i >= 0 {
				reason = "the key is spelled " + m.asked[i]
			} else if text, ok := advice[child.key]; ok {
				reason = text
			}
			r.leaveOut(child, reason)
		}
	}
}

// mapping returns n if it is a mapping, and otherwise an absent value at its path.
func mapping(n *node, bad report) *node {
	if n.kind == yaml.MappingNode {
		return n
	}
	if !n.empty() {
		bad(n, `expected a mapping of "key: value" lines, found `+yamldoc.Shape(n.kind))
	}
	return &node{position: n.position, parent: n.parent, key: n.key, index: n.index}
}

// list returns the items of n that are not empty.
func list(n *node, bad report) []*node {
	if n.kind != yaml.SequenceNode && !n.empty() {
		bad(n, `expected a list of "- " lines, found `+yamldoc.Shape(n.kind))
	}
	return slices.DeleteFunc(slices.Clone(n.items), (*node).empty)
}

// text returns a scalar that passes check, or else "". A secret is only ever
// a warning, since there is nothing to correct in the file.
func (r *reader) text(n *node, check func(string) error, bad report) string {
	switch {
	case n.empty():
		return ""
	case n.kind != yaml.ScalarNode:
		bad(n, "expected a single value, found "+yamldoc.Shape(n.kind))
		return ""
	case r.isSealed(n):
		r.leaveOut(n, "it is encrypted or secret; set it again by hand")
		return ""
	}
	if err := check(n.text); err != nil {
		bad(n, redact.Reason(err, "it"))
		return ""
	}
	return n.text
}

// required is text for a value that the import cannot do without.
func (r *reader) required(n *node, check func(string) error) string {
	switch {
	case n.empty():
		r.fail(n, "it is missing; add it")
	case r.isSealed(n):
		r.fail(n, "it is encrypted or secret; write it in plain text")
	default:
		return r.text(n, check, r.fail)
	}
	return ""
}

func flag(n *node, bad report) bool {
	switch strings.ToLower(n.text) {
	case "true", "yes", "on":
		return true
	case "false", "no", "off":
		return false
	}
	if !n.empty() {
		bad(n, "expected true or false")
	}
	return false
}

func oneLine(text string) error {
	if strings.ContainsFunc(text, unicode.IsControl) {
		return errors.New("it must be one line of text")
	}
	return nil
}

// parsed is text for a scalar that stands for a value of another type.
func parsed[T any](r *reader, n *node, parse func(string) (T, error), bad report) (value T, ok bool) {
	ok = r.text(n, func(text string) (err error) {
		value, err = parse(text)
		return err
	}, bad) != ""
	return value, ok
}
