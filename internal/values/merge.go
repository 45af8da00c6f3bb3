package values

import (
	"encoding/json"
	"math"
	"strconv"
	"strings"

	"terraform-provider-cargoship/internal/collection"
	"terraform-provider-cargoship/internal/yamldoc"
)

// Merge lays each map over those before it, as yamldoc.Merge does. In the
// result every list is a []any and every whole number an int, so that values
// act the same whether they came from YAML, JSON or HCL.
func Merge(layers ...yamldoc.Map) yamldoc.Map {
	return normalize(yamldoc.Merge(layers...)).(yamldoc.Map)
}

// normalize returns a deep copy.
func normalize[T any](value T) any { return yamldoc.MapLeaves(value, normalizeLeaf) }

func normalizeLeaf(value any) any {
	switch v := value.(type) {
	case []string:
		return collection.Map(v, normalize)
	case []yamldoc.Map:
		return collection.Map(v, normalize)
	case int64:
		if v == int64(int(v)) {
			return int(v)
		}
	case float64:
		// A template would print a million as 1e+06.
		if v == math.Trunc(v) && math.Abs(v) <= 1<<53 {
			return normalize(int64(v))
		}
	case json.Number:
		if whole, err := v.Int64(); err == nil {
			return normalize(whole)
		}
		if fraction, err := v.Float64(); err == nil {
			return normalize(fraction)
		}
	}
	return value
}

// Bool reads a boolean, or text that looks like one.
func Bool(value any) (on, ok bool) {
	switch v := value.(type) {
	case bool:
		return v, true
	case int:
		return v == 1, v == 0 || v == 1
	case string:
		switch strings.ToLower(strings.TrimSpace(v)) {
		case "true", "t", "yes", "on", "1":
			return true, true
		case "false", "f", "no", "off", "0":
			return false, true
		}
	}
	return false, false
}

// retype gives a template's output the type that it spells, if that is a
// boolean, null or a plain integer.
func retype(output string) any {
	trimmed := strings.TrimSpace(output)
	switch strings.ToLower(trimmed) {
	case "true":
		return true
	case "false":
		return false
	case "null":
		return nil
	}
	if whole, err := strconv.Atoi(trimmed); err == nil && strconv.Itoa(whole) == trimmed {
		return whole
	}
	return output
}
