package fields

import (
	"maps"
	"slices"
	"strings"

	"github.com/agext/levenshtein"

	"terraform-provider-cargoship/internal/yamldoc"
)

// Field is a key with all that lies below it.
type Field struct {
	Type Type
	// below are a mapping's keys. Its key "*" stands for any, and a list's items are under "[]".
	below map[string]*Field
}

// Parse reads a table: a type with a colon, and then the paths of that type,
// such as logging.vmodule[].verbosity or featureGates.*. A line that begins with # is a comment.
func Parse(table string) *Field {
	root, current := &Field{}, Any
	for line := range strings.Lines(table) {
		line, _, _ = strings.Cut(line, "#")
		for word := range strings.FieldsSeq(line) {
			if name, isHeading := strings.CutSuffix(word, ":"); isHeading {
				current = Type(name)
			} else {
				root.add(strings.Split(strings.ReplaceAll(word, "[]", ".[]"), "."), current)
			}
		}
	}
	return root
}

func (f *Field) add(path []string, t Type) {
	for _, name := range path {
		if f.Type = mapping; name == "[]" {
			f.Type = list
		}
		if f.below == nil {
			f.below = map[string]*Field{}
		}
		if f.below[name] == nil {
			f.below[name] = &Field{}
		}
		f = f.below[name]
	}
	f.Type = t
}

// Fault is a key that is not in the table, or whose value is not of its type.
type Fault struct {
	Path string
	// Wants is its type. If it has none, Nearest is the known key that is most like it.
	Wants   Type
	Nearest string
}

// Read returns a copy of a document with each value in its type, as far as that goes.
func (f *Field) Read(doc yamldoc.Map) (yamldoc.Map, []Fault) {
	var faults []Fault
	return f.read(doc, "", &faults).(yamldoc.Map), faults
}

func (f *Field) read(value any, path string, faults *[]Fault) any {
	if items, isList := value.([]any); isList && f.Type == list {
		typed := make([]any, len(items))
		for i, item := range items {
			typed[i] = f.below["[]"].read(item, path+"[]", faults)
		}
		return typed
	}
	if doc, isMap := value.(yamldoc.Map); isMap && f.Type == mapping {
		return f.readKeys(doc, path, faults)
	}
	if value == nil {
		return nil
	}
	typed, ok := f.Type.Read(value)
	if !ok {
		*faults = append(*faults, Fault{Path: path, Wants: f.Type})
	}
	return typed
}

func (f *Field) readKeys(doc yamldoc.Map, path string, faults *[]Fault) yamldoc.Map {
	typed := make(yamldoc.Map, len(doc))
	for _, key := range slices.Sorted(maps.Keys(doc)) {
		at := strings.TrimPrefix(path+"."+key, ".")
		switch typed[key] = doc[key]; {
		case f.below["*"] != nil:
			typed[key] = f.below["*"].read(doc[key], at, faults)
		case f.below[key] != nil:
			typed[key] = f.below[key].read(doc[key], at, faults)
		case doc[key] != nil:
			nearest, _ := Nearest(key, slices.Sorted(maps.Keys(f.below)))
			*faults = append(*faults, Fault{Path: at, Nearest: nearest})
		}
	}
	return typed
}

// Nearest is the known key that is most like another, and how many letters apart they are. Case and separators do not count.
func Nearest(key string, known []string) (nearest string, apart int) {
	letters := strings.NewReplacer("-", "", "_", "")
	distance := func(other string) int {
		return levenshtein.Distance(letters.Replace(strings.ToLower(key)), letters.Replace(strings.ToLower(other)), nil)
	}
	nearest = slices.MinFunc(known, func(a, b string) int { return distance(a) - distance(b) })
	return nearest, distance(nearest)
}
