package summary

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

const (
	// maxBytes leaves room, within GitHub's 65,536 characters, for what a workflow adds.
	maxBytes = 60_000
	// Beyond these, a cluster's hosts and groups are folded.
	shownHosts  = 8
	shownGroups = 10

	shortened = "_Shortened to fit in a comment. The plan itself has the rest._\n"
)

// Markdown is the summary as a comment. One that is too long loses first what
// is folded, then all but the headlines, and then the mildest clusters.
func (s *Summary) Markdown() string {
	for _, folded := range []int{math.MaxInt, 1000, 200, 40, 0} {
		var blocks []string
		for _, c := range s.clusters {
			blocks = append(blocks, c.blocks(folded)...)
		}
		if text := s.comment(blocks, folded < math.MaxInt); len(text) <= maxBytes {
			return text
		}
	}
	const closingLines = 500
	var blocks []string
	room := maxBytes - closingLines
	for i, c := range s.clusters {
		block := c.headline() + "\n" + code(c.address) + "\n"
		if room -= len(block) + 1; room < 0 {
			blocks = append(blocks, fmt.Sprintf("**Not shown: %s.**\n", count(len(s.clusters)-i, "more cluster")))
			break
		}
		blocks = append(blocks, block)
	}
	return s.comment(blocks, true)
}

func (s *Summary) comment(blocks []string, short bool) string {
	if len(s.clusters) == 0 {
		blocks = append(blocks, "### ⚪ No cargoship cluster is in this plan\n")
	}
	if s.others > 0 {
		blocks = append(blocks, fmt.Sprintf("The plan also changes %s.\n", count(s.others, "other resource")))
	}
	if short {
		blocks = append(blocks, shortened)
	}
	return strings.Join(blocks, "\n")
}

// blocks are a cluster's paragraphs. Its fold holds at most that many groups, and hosts in each.
func (c cluster) blocks(folded int) []string {
	blocks := []string{c.headline(), c.byline()}
	if c.stepsUnknown {
		blocks = append(blocks, "> **Any host may be restarted or wiped.** The steps depend on values that are known only after apply.\n")
	}
	lines := c.lines(shownGroups, shownHosts)
	if lines != "" {
		blocks = append(blocks, lines)
	}
	if folded > 0 && c.lines(folded, folded) != lines {
		blocks = append(blocks, "<details><summary>Longer list</summary>\n", c.lines(folded, folded), "</details>\n")
	}
	return blocks
}

func (c cluster) lines(groups, hosts int) string {
	var text strings.Builder
	item := func(label string, keys []string, detail string) {
		if len(keys) > 0 {
			fmt.Fprintf(&text, "- **%s** %s%s\n", label, listOf(keys, hosts, code), detail)
		}
	}
	for _, w := range c.warnings[:min(groups, len(c.warnings))] {
		fmt.Fprintf(&text, "- ⚠️ %s\n", code(strings.Join(strings.Fields(w), " ")))
	}
	if n := len(c.warnings) - groups; n > 0 {
		fmt.Fprintf(&text, "- and %s\n", count(n, "more warning"))
	}
	for _, g := range c.groups[:min(groups, len(c.groups))] {
		detail := ""
		if g.note != "" {
			detail = ": " + code(g.note)
		}
		item(impactWords[g.impact].label, g.hosts, detail)
	}
	if n := len(c.groups) - groups; n > 0 {
		fmt.Fprintf(&text, "- and %s\n", count(n, "more change"))
	}
	item("Not observed", c.unreachable, ": no answer, so this plan says nothing of what is there")
	item("Paused", c.paused, ": neither observed nor changed")
	if c.onDestroy != "" {
		fmt.Fprintf(&text, "- `on_destroy` becomes %s\n", code(c.onDestroy))
	}
	if slices.Equal(c.edited, []string{"on_destroy"}) {
		text.WriteString("- A plan that edits only `on_destroy` leaves the hosts out. Plan again once it is applied.\n")
	}
	return text.String()
}
