package summary

import (
	"slices"
	"strings"
)

const hidden = "(sensitive)"

// shortSecret is the length up to which a secret is looked for only as a whole
// word. Hiding every "1" would give it away, and garble the rest.
const shortSecret = 3

// secrets are the texts that the plan marks as sensitive, in lower case. The
// marks alone are not enough: the provider is not told of them, and repeats
// host keys, labels and names in attributes that have none.
type secrets []string

func newSecrets(texts []string) secrets {
	var s secrets
	for _, text := range texts {
		s = append(s, lower(text))
		// A taint is named without its value when it is taken off.
		if key, _, ok := strings.Cut(text, "="); ok && !strings.ContainsAny(text, " \n") {
			s = append(s, lower(key))
		}
	}
	slices.Sort(s)
	return slices.DeleteFunc(slices.Compact(s), func(text string) bool { return text == "" })
}

// sensitiveTexts collects the strings of a cluster that lie under a mark.
func sensitiveTexts(cluster, marks any) []string {
	var texts []string
	var walk func(value, marks any, name string, keyed bool)
	walk = func(value, marks any, name string, keyed bool) {
		all := marks == true
		switch v := value.(type) {
		case string:
			// These have a few fixed values, which are ordinary words in any summary.
			if all && !slices.Contains([]string{"role", "state", "transport"}, name) {
				texts = append(texts, v)
			}
		case []any:
			itemMarks, _ := marks.([]any)
			for i, item := range v {
				walk(item, all || i < len(itemMarks) && marked(itemMarks[i]), "", false)
			}
		case map[string]any:
			for key, item := range v {
				itemMarks := field(marks, key)
				if all {
					itemMarks = true
				}
				if !keyed {
					walk(item, itemMarks, key, slices.Contains(userMaps, key))
					continue
				}
				if all {
					texts = append(texts, key)
				}
				walk(item, itemMarks, "", false)
			}
		}
	}
	walk(cluster, marks, "", false)
	return texts
}

// userMaps are the attributes whose keys the user chooses.
var userMaps = []string{"hosts", "profiles", "registries", "manifests", "node_labels"}

// hide replaces each run of secrets in a text, whatever their case.
func (s secrets) hide(text string) string {
	folded, covered := lower(text), make([]bool, len(text))
	for _, secret := range s {
		for start := 0; ; start++ {
			i := strings.Index(folded[start:], secret)
			if i < 0 {
				break
			}
			start += i
			end := start + len(secret)
			if len(secret) > shortSecret || !inWord(folded, start-1) && !inWord(folded, end) {
				copy(covered[start:], slices.Repeat([]bool{true}, len(secret)))
			}
		}
	}
	var out strings.Builder
	for i := range len(text) {
		if !covered[i] {
			out.WriteByte(text[i])
		} else if i == 0 || !covered[i-1] {
			out.WriteString(hidden)
		}
	}
	return out.String()
}

func (s secrets) hideAll(texts []string) []string {
	out := make([]string, len(texts))
	for i, text := range texts {
		out[i] = s.hide(text)
	}
	return out
}

// lower folds ASCII only, so that offsets into the text stay valid.
func lower(text string) string {
	folded := []byte(text)
	for i, b := range folded {
		if 'A' <= b && b <= 'Z' {
			folded[i] += 'a' - 'A'
		}
	}
	return string(folded)
}

func inWord(text string, i int) bool {
	return i >= 0 && i < len(text) && ('a' <= text[i] && text[i] <= 'z' || '0' <= text[i] && text[i] <= '9')
}
