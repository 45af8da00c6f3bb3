package summary

import (
	"regexp"
	"slices"
	"strings"
)

// secrets are the texts that the plan marks as sensitive. The marks alone are not
// enough: the provider is not told of them, and repeats keys and names in attributes that have none.
type secrets []string

var (
	// userMaps are the attributes whose keys the user chooses.
	userMaps = []string{"hosts", "profiles", "registries", "manifests", "node_labels"}
	// enumerations have a few fixed values, which are ordinary words in any summary.
	enumerations = []string{"role", "state", "transport"}
	// shortWord is looked for only as a whole. Hiding every "1" would give it away, and garble the rest.
	shortWord = regexp.MustCompile(`^\w{1,3}$`)
)

// secretsOf collects the strings of an attribute that lie under a mark.
func secretsOf(value, marks any, name string) (found secrets) {
	all, keyed := marks == true, slices.Contains(userMaps, name)
	switch v := value.(type) {
	case string:
		if all && !slices.Contains(enumerations, name) {
			found = append(found, v)
		}
	case []any:
		itemMarks, _ := marks.([]any)
		for i, item := range v {
			found = append(found, secretsOf(item, all || i < len(itemMarks) && marked(itemMarks[i]), "")...)
		}
	case map[string]any:
		for key, item := range v {
			itemMarks, itemName := field(marks, key), key
			if all {
				itemMarks = true
			}
			if keyed {
				found, itemName = append(found, secretsOf(key, all, "")...), ""
			}
			found = append(found, secretsOf(item, itemMarks, itemName)...)
		}
	}
	return found
}

// hide replaces each run of secrets in a text, whatever their case.
func (s secrets) hide(text string) string {
	var patterns []string
	folded := strings.ToLower(text)
	for _, secret := range s {
		switch {
		case secret == "" || len(secret) > len(text) || !strings.Contains(folded, strings.ToLower(secret)):
		case shortWord.MatchString(secret):
			patterns = append(patterns, `\b`+secret+`\b`)
		default:
			patterns = append(patterns, regexp.QuoteMeta(secret))
		}
	}
	if len(patterns) == 0 {
		return text
	}
	runs := regexp.MustCompile(`(?i)(?:` + strings.Join(patterns, "|") + `)+`)
	runs.Longest()
	return runs.ReplaceAllString(text, "(sensitive)")
}
