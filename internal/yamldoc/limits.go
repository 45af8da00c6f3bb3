package yamldoc

import (
	"fmt"

	"gopkg.in/yaml.v3"
)

// Limits on one input, all documents together.
const (
	// MaxSize is the most bytes of text.
	MaxSize = 16 << 20
	// MaxDepth is the deepest nesting of mappings and lists.
	MaxDepth = 100
	// MaxKeys is the most keys in one mapping. The library compares every
	// pair of keys in its search for duplicates.
	MaxKeys = 10_000
	// MaxValues is the most values, counting each alias as what it stands for.
	MaxValues = 1_000_000
	// MaxExpandedSize is the most bytes of text, counted the same way.
	MaxExpandedSize = 4 * MaxSize
)

// walker enforces the limits, and retags nodes so that decoding gives only
// types that JSON has too: keys are strings, and a date stays as written.
type walker struct{ values, size int }

func (w *walker) walk(n *yaml.Node, depth int) error {
	w.values++
	w.size += len(n.Value)
	switch {
	case depth > MaxDepth:
		return errorAt(n.Line, "nested more than %d levels deep, or an alias contains itself", MaxDepth)
	case w.values > MaxValues || w.size > MaxExpandedSize:
		return errorAt(n.Line, "over the limit of %d values or %d MiB once aliases are expanded", MaxValues, MaxExpandedSize>>20)
	case n.Kind == yaml.AliasNode:
		return w.walk(n.Alias, depth)
	case n.Kind == yaml.ScalarNode && n.ShortTag() == "!!timestamp":
		n.Tag = "!!str"
	case n.Kind == yaml.MappingNode:
		if err := stringKeys(n); err != nil {
			return err
		}
	}
	for _, child := range n.Content {
		if err := w.walk(child, depth+1); err != nil {
			return err
		}
	}
	return nil
}

func stringKeys(n *yaml.Node) error {
	if len(n.Content)/2 > MaxKeys {
		return errorAt(n.Line, "a mapping has more than %d keys", MaxKeys)
	}
	seen := make(map[string]int, len(n.Content)/2)
	for i := 0; i < len(n.Content); i += 2 {
		// A copy, because an alias may use the same node as a value.
		key, line := *n.Content[i], n.Content[i].Line
		if key.Kind == yaml.AliasNode {
			key = *key.Alias
		}
		if key.Kind != yaml.ScalarNode {
			return errorAt(line, "a key must be text, not a list or mapping; quote a value that starts with {{")
		}
		if first, ok := seen[key.Value]; ok {
			rest := fmt.Sprintf("is already defined at line %d", first)
			return Error{Line: line, reason: "this key " + rest, quoting: fmt.Sprintf("key %q %s", key.Value, rest)}
		}
		seen[key.Value] = line
		if key.ShortTag() != "!!merge" {
			key.Tag = "!!str"
		}
		n.Content[i] = &key
	}
	return nil
}
