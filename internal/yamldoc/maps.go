package yamldoc

import "terraform-provider-cargoship/internal/collection"

// Merge lays each map over those before it. Mappings merge; lists, scalars and
// null replace. The result is never nil and shares no mapping or list with them.
func Merge(layers ...Map) Map {
	merged := Map{}
	for _, layer := range layers {
		overlay(merged, layer)
	}
	return merged
}

func overlay(base, layer Map) {
	for key, value := range layer {
		below, wasMap := base[key].(Map)
		if above, isMap := value.(Map); wasMap && isMap {
			overlay(below, above)
		} else {
			base[key] = MapLeaves(value, cloneLeaf)
		}
	}
}

// MapLeaves copies the Maps and []any of a value, and puts what leaf returns in place of all else.
func MapLeaves(value any, leaf func(any) any) any {
	below := func(item any) any { return MapLeaves(item, leaf) }
	switch v := value.(type) {
	case Map:
		return collection.MapValues(v, below)
	case []any:
		return collection.Map(v, below)
	}
	return leaf(value)
}

func cloneLeaf(value any) any {
	switch v := value.(type) {
	case []Map:
		return collection.Map(v, func(m Map) Map { return Merge(m) })
	case []string:
		return append([]string{}, v...)
	}
	return value
}

// Get returns the value under a path of keys, or nil if there is none.
func Get(m Map, path ...string) any {
	var value any = m
	for _, key := range path {
		parent, _ := value.(Map)
		value = parent[key]
	}
	return value
}
