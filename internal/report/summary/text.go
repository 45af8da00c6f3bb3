package summary

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"terraform-provider-cargoship/internal/collection"
)

// longestText bounds one key, address or note, in characters.
const longestText = 500

// oneLine spells out line breaks and invisible characters, and cuts the middle
// out of a long text, since a note ends with its effect.
func oneLine(text string) string {
	var out []rune
	for _, r := range text {
		if unicode.IsPrint(r) {
			out = append(out, r)
		} else {
			out = append(out, []rune(strings.Trim(strconv.QuoteRune(r), "'"))...)
		}
	}
	if len(out) > longestText {
		return string(out[:longestText/2]) + "…" + string(out[len(out)-longestText/2:])
	}
	return string(out)
}

// code makes a code span, the one place where GitHub finds no markup, mention,
// link or emoji. That does not hold for a pipe in a table, so summaries have none.
func code(text string) string {
	text = oneLine(text)
	fence := "`"
	for strings.Contains(text, fence) {
		fence += "`"
	}
	if text == "" || strings.Trim(text, "` ") != text {
		text = " " + text + " "
	}
	return fence + text + fence
}

// listOf joins the first items, and counts the rest.
func listOf(items []string, most int, format func(string) string) string {
	text := strings.Join(collection.Map(items[:min(most, len(items))], format), ", ")
	if len(items) > most {
		text += fmt.Sprintf(" and %d more", len(items)-most)
	}
	return text
}

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}
