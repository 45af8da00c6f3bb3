package yamldoc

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
			base[key] = clone(value)
		}
	}
}

func clone(value any) any {
	switch v := value.(type) {
	case Map:
		return Merge(v)
	case []any:
		list := make([]any, len(v))
		for i, item := range v {
			list[i] = clone(item)
		}
		return list
	case []Map:
		list := make([]Map, len(v))
		for i, item := range v {
			list[i] = Merge(item)
		}
		return list
	case []string:
		return append([]string{}, v...)
	}
	return value
}

// Get returns the value under a path of keys, or nil if there is none.
func Get(m Map, path ...string) any {
	var value any = m
	for _, key := range path {
		parent, ok := value.(Map)
		if !ok {
			return nil
		}
		value = parent[key]
	}
	return value
}
