// Package values validates the settings that a package leaves to its user, and
// puts them into templates and engine sections. Any value may be a secret, so
// no error from this package quotes one.
package values

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"strconv"
	"strings"

	"terraform-provider-cargoship/internal/yamldoc"
)

// maxIndex is the highest list index in a path.
const maxIndex = 63

// Path is a place in a tree of values, written .a.b[0].c. It is empty for the root.
type Path []segment

// segment is a key, or a list index if the key is empty.
type segment struct {
	key   string
	index int
}

var segmentPattern = regexp.MustCompile(`^(?:\.((?:\\\.|[^.\[\]])+)|\[([0-9]+)\])`)

// ParsePath reads a path. A lone dot is the root, and \. is a dot in a key.
func ParsePath(text string) (Path, error) {
	if text == "." {
		return Path{}, nil
	}
	if !strings.HasPrefix(text, ".") {
		return nil, fmt.Errorf("path %q must begin with a dot, as in .a.b[0].c", text)
	}
	var path Path
	for rest := text; rest != ""; {
		match := segmentPattern.FindStringSubmatch(rest)
		if match == nil {
			return nil, fmt.Errorf("path %q is malformed at %q; write it as in .a.b[0].c", text, rest)
		}
		s := segment{key: strings.ReplaceAll(match[1], `\.`, ".")}
		if s.key == "" {
			var err error
			if s.index, err = strconv.Atoi(match[2]); err != nil || s.index > maxIndex {
				return nil, fmt.Errorf("path %q has an index over the limit of %d", text, maxIndex)
			}
		}
		path, rest = append(path, s), rest[len(match[0]):]
	}
	if len(path) > yamldoc.MaxDepth {
		return nil, fmt.Errorf("path %.40q is more than %d levels deep", text, yamldoc.MaxDepth)
	}
	return path, nil
}

func (p Path) String() string {
	if len(p) == 0 {
		return "."
	}
	var text strings.Builder
	for _, s := range p {
		if s.key == "" {
			text.WriteString("[" + strconv.Itoa(s.index) + "]")
		} else {
			text.WriteString("." + strings.ReplaceAll(s.key, ".", `\.`))
		}
	}
	return text.String()
}

// Lookup returns the value at the path, and whether there is one. Null is one.
func (p Path) Lookup(root yamldoc.Map) (any, bool) {
	var value any = root
	for _, s := range p {
		var found bool
		switch parent := value.(type) {
		case yamldoc.Map:
			if s.key != "" {
				value, found = parent[s.key]
			}
		case []any:
			if found = s.key == "" && s.index < len(parent); found {
				value = parent[s.index]
			}
		}
		if !found {
			return nil, false
		}
	}
	return value, true
}

// Set puts a copy of value at the path, making mappings and lists on the way.
// At the root, it merges.
func (p Path) Set(root yamldoc.Map, value any) error {
	if len(p) > 0 {
		_, err := p.set(root, 0, normalize(value))
		return err
	}
	layer, ok := normalize(value).(yamldoc.Map)
	if !ok {
		return errors.New("only a mapping can be merged into the root")
	}
	maps.Copy(root, yamldoc.Merge(root, layer))
	return nil
}

func (p Path) set(node any, depth int, value any) (any, error) {
	if depth == len(p) {
		return value, nil
	}
	var err error
	s := p[depth]
	if s.key != "" {
		parent, ok := node.(yamldoc.Map)
		if !ok && node != nil {
			return node, fmt.Errorf("%s is not a mapping", p[:depth])
		}
		if parent == nil {
			parent = yamldoc.Map{}
		}
		parent[s.key], err = p.set(parent[s.key], depth+1, value)
		return parent, err
	}
	list, ok := node.([]any)
	if !ok && node != nil {
		return node, fmt.Errorf("%s is not a list", p[:depth])
	}
	list = append(list, make([]any, max(0, s.index+1-len(list)))...)
	list[s.index], err = p.set(list[s.index], depth+1, value)
	return list, err
}

// Condition reads the boolean at a path.
func Condition(root yamldoc.Map, text string) (bool, error) {
	path, err := ParsePath(text)
	if err != nil {
		return false, err
	}
	value, found := path.Lookup(root)
	if !found {
		return false, fmt.Errorf("the value %s is not set; set it to true or false", path)
	}
	on, ok := Bool(value)
	if !ok {
		return false, fmt.Errorf("the value %s is not a boolean; set it to true or false", path)
	}
	return on, nil
}
