package receipt

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"terraform-provider-cargoship/internal/phase"
)

const (
	// removed stands where text could not be shown to be safe.
	removed     = "<removed>"
	punctuation = ` .,:;"()`
	// journalHeading comes before the indented lines of a host's journal.
	journalHeading = "The end of its engine's journal"
)

var (
	// token is a run of the characters that a name or an address is made of.
	token = regexp.MustCompile(`^[\pL\pN_]+(?:[.-]+[\pL\pN_]+)*`)
	// address is one with a port, or one of IPv6.
	address = regexp.MustCompile(`^(?:\[[\w:.%]+\]:\d+|[\pL\pN_.-]+:\d+\b|[[:xdigit:]]*:[[:xdigit:]]*:[[:xdigit:]:]*[[:xdigit:]])`)
	ipv6    = regexp.MustCompile(`^[[:xdigit:]]*:[[:xdigit:]]*:[[:xdigit:]:]*[[:xdigit:]]`)
	// hostKey follows an address in the provider's errors.
	hostKey   = regexp.MustCompile(`^ \([^()\s]+\)`)
	plainWord = regexp.MustCompile(`^\(?[A-Za-z]+(?:[-'][a-z]+)?[.,:;)]*$`)
)

// message rewrites an error or a note, which may quote anything. Nothing of it
// is kept but the phrases known to be the program's own, and aliases.
func (n *names) message(text string) string {
	var lines []string
	inJournal := false
	for line := range strings.Lines(text) {
		if inJournal && strings.HasPrefix(line, "  ") {
			continue
		}
		inJournal = strings.HasPrefix(line, journalHeading)
		if line = strings.TrimSpace(line); line == "" {
			continue
		}
		if lines = append(lines, n.line(line)); inJournal {
			lines = append(lines, removed)
		}
	}
	return strings.Join(slices.Compact(lines), "\n")
}

func (n *names) line(text string) string {
	var out strings.Builder
	// skip deals with what lay between two parts that are kept.
	skip := func(gap string) {
		lead := gap[:len(gap)-len(strings.TrimLeft(gap, punctuation))]
		if out.WriteString(lead); lead == gap {
			return
		}
		out.WriteString(removed + gap[len(strings.TrimRight(gap, ` .,:;"(`)):])
	}
	from := 0
	for at := 0; at < len(text); {
		kept, length := n.known(text[at:])
		if length == 0 {
			at += max(1, len(token.FindString(text[at:])))
			continue
		}
		skip(text[from:at])
		out.WriteString(kept)
		at += length
		from = at
	}
	skip(text[from:])
	return out.String()
}

// known returns what may stand for the start of text, and for how much of it.
func (n *names) known(text string) (kept string, length int) {
	for _, phrase := range n.phrases {
		if len(phrase) > len(kept) && strings.HasPrefix(text, phrase) && endsWord(text, len(phrase)) {
			kept = phrase
		}
	}
	word := token.FindString(text)
	for _, name := range []string{ipv6.FindString(text), address.FindString(text), word} {
		if alias := n.mentions[strings.ToLower(name)]; alias != "" && name != "" && len(name) >= len(kept) {
			return alias, len(name) + len(hostKey.FindString(text[len(name):]))
		}
	}
	if figure := publicFigure.FindString(text); len(figure) > len(kept) && endsWord(text, len(figure)) {
		kept = figure
	}
	return kept, len(kept)
}

// endsWord reports whether text can be cut at a place without splitting a name.
func endsWord(text string, at int) bool { return len(token.FindString(text[at-1:])) <= 1 }

func (n *names) reason(text string) string {
	if slices.Contains(publicReasons(), text) {
		return text
	}
	return n.message(text)
}

func (n *names) title(text string) string {
	if text == planning || slices.Contains(phase.Titles(), text) {
		return text
	}
	return n.prose(text)
}

func (n *names) command(c Command) string {
	if oneOf(c, Create, Update, Destroy) == c {
		return string(c)
	}
	return n.prose(string(c))
}

// prose is for the CLI's own headings, of which there is no list. It keeps the
// plain words that are no part of any name in the receipt.
func (n *names) prose(text string) string {
	return strings.Join(slices.Compact(each(strings.Fields(text), func(word string) string {
		bare := strings.Trim(word, punctuation)
		switch alias := n.mentions[strings.ToLower(bare)]; {
		case alias != "" && bare != "":
			return alias
		case engineShape.MatchString(bare):
			return word
		case !plainWord.MatchString(word), slices.ContainsFunc(wordsOf(word), func(w string) bool { return n.private[w] }):
			return removed
		}
		return word
	})), " ")
}

func wordsOf(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) })
}
