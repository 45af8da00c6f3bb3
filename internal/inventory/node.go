package inventory

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"terraform-provider-cargoship/internal/redact"
	"terraform-provider-cargoship/internal/yamldoc"
)

// position is where a value is written. An alias has that of its anchor.
type position struct{ line, column int }

// node is a value at one path of the file, with aliases and merge keys
// resolved. Its kind is zero when it is null or absent.
type node struct {
	position
	kind yaml.Kind
	// text is a scalar as written, so that the label 1.10 is not read as 1.1.
	text string
	// value is all of the node, in the types that yamldoc gives.
	value  any
	fields map[string]*node
	items  []*node

	parent *node
	key    string
	index  int
	// asked holds the keys that get was called with.
	asked []string
}

// UnmarshalYAML builds the tree under n.
func (n *node) UnmarshalYAML(source *yaml.Node) error {
	if source.Kind == yaml.AliasNode {
		source = source.Alias
	}
	n.position, n.kind = position{source.Line, source.Column}, source.Kind
	switch source.Kind {
	case yaml.MappingNode:
		var fields map[string]yaml.Node
		if err := source.Decode(&fields); err != nil {
			return err
		}
		value := yamldoc.Map{}
		n.fields, n.value = make(map[string]*node, len(fields)), value
		for _, key := range slices.Sorted(maps.Keys(fields)) {
			n.fields[key] = &node{parent: n, key: key}
			if err := n.fields[key].UnmarshalYAML(new(fields[key])); err != nil {
				return err
			}
			value[key] = n.fields[key].value
		}
	case yaml.SequenceNode:
		value := make([]any, len(source.Content))
		n.value = value
		for i, item := range source.Content {
			n.items = append(n.items, &node{parent: n, index: i})
			if err := n.items[i].UnmarshalYAML(item); err != nil {
				return err
			}
			value[i] = n.items[i].value
		}
	default:
		if source.Decode(&n.value) != nil {
			return fmt.Errorf("line %d: the value does not fit its tag", source.Line)
		}
		if n.value == nil {
			n.kind = 0
		} else {
			n.text = source.Value
		}
	}
	return nil
}

// get returns the value under key, which may be absent but is never nil, and
// records the key as known.
func (n *node) get(key string) *node {
	n.asked = append(n.asked, key)
	if child, ok := n.fields[key]; ok {
		return child
	}
	return &node{position: n.position, parent: n, key: key}
}

// children are a list's items, or a mapping's values in key order.
func (n *node) children() []*node {
	children := slices.Clone(n.items)
	for _, key := range slices.Sorted(maps.Keys(n.fields)) {
		children = append(children, n.fields[key])
	}
	return children
}

// find returns the first node that matches, among n and all under it, or nil.
func (n *node) find(match func(*node) bool) *node {
	if match(n) {
		return n
	}
	for _, child := range n.children() {
		if found := child.find(match); found != nil {
			return found
		}
	}
	return nil
}

// empty reports whether there is no text anywhere in n.
func (n *node) empty() bool {
	return n.find(func(n *node) bool { return n.text != "" }) == nil
}

// ignorable reports whether n can be left out without a word.
func (n *node) ignorable() bool { return strings.HasPrefix(n.key, "x-") || n.empty() }

var plainKey = regexp.MustCompile(`^[\w-]+$`)

// path spells the place of n, as in spec.hosts[0].engine.labels["a.example/b"].
func (n *node) path() string {
	switch {
	case n.parent == nil:
		return ""
	case n.parent.kind == yaml.SequenceNode:
		return fmt.Sprintf("%s[%d]", n.parent.path(), n.index)
	case looksSecret(n.key):
		return n.parent.path() + "[" + redact.Mask + "]"
	case plainKey.MatchString(n.key):
		return strings.TrimPrefix(fmt.Sprintf("%s.%.320s", n.parent.path(), n.key), ".")
	}
	return fmt.Sprintf("%s[%.320q]", n.parent.path(), n.key)
}
