package step

import (
	"strings"

	"github.com/dustin/go-humanize/english"
)

// words builds a note from the parts that apply.
type words []string

func (w *words) add(applies bool, text string) {
	if applies {
		*w = append(*w, text)
	}
}

// each adds a verb with its items, if there are any.
func (w *words) each(verb string, items []string) { w.add(len(items) > 0, verb+" "+list(items)) }

func list(items []string) string { return strings.Join(items, ", ") }

func count(n int, noun string) string { return english.Plural(n, noun, "") }

// abridged keeps the first names and counts the rest, where that is shorter.
func abridged(names []string, kept int, rest string) []string {
	if len(names) <= kept+1 {
		return names
	}
	return append(names[:kept], count(len(names)-kept, rest))
}
