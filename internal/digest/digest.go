// Package digest identifies settings in what hosts and state keep. Its spelling
// is a stored format: another would give every existing cluster a change to apply.
package digest

import (
	"crypto/sha256"
	"encoding/hex"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

// Sum is the SHA-256 of data, in hex.
func Sum[Data string | []byte](data Data) string {
	sum := sha256.Sum256([]byte(data))
	return hex.EncodeToString(sum[:])
}

// Of is a short digest of a list of values.
func Of(values ...any) string { return Sum("[" + Spell(values...) + "]")[:16] }

// Fields spells a struct by the fields given, so that it can gain others.
func Fields(values ...any) string { return "{" + Spell(values...) + "}" }

// Spell writes values with spaces between them. It takes what YAML can hold, and ignores the names and methods of types.
func Spell(values ...any) string { return items(reflect.ValueOf(values)) }

func items(list reflect.Value) string {
	words := make([]string, list.Len())
	for i := range words {
		words[i] = spell(list.Index(i))
	}
	return strings.Join(words, " ")
}

func spell(v reflect.Value) string {
	switch kind := v.Kind(); {
	case kind == reflect.Invalid:
		return "<nil>"
	case kind == reflect.Interface:
		return spell(v.Elem())
	case kind == reflect.String:
		return v.String()
	case kind == reflect.Bool:
		return strconv.FormatBool(v.Bool())
	case v.CanInt():
		return strconv.FormatInt(v.Int(), 10)
	case v.CanUint():
		return strconv.FormatUint(v.Uint(), 10)
	case v.CanFloat():
		return strconv.FormatFloat(v.Float(), 'g', -1, 64)
	case kind == reflect.Slice:
		return "[" + items(v) + "]"
	case kind == reflect.Map:
		var entries []string
		for _, key := range slices.SortedFunc(v.Seq(), func(a, b reflect.Value) int { return strings.Compare(a.String(), b.String()) }) {
			entries = append(entries, spell(key)+":"+spell(v.MapIndex(key)))
		}
		return "map[" + strings.Join(entries, " ") + "]"
	}
	panic("digest: " + v.Type().String() + " has no spelling; give its Fields")
}
