// Package outline words a plan for the person who reviews it.
package outline

import (
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"terraform-provider-cargoship/internal/plan"
	"terraform-provider-cargoship/internal/step"
)

const hostsPerLine = 6

// Headline sums a plan up.
func Headline(p plan.Plan) string {
	text := fmt.Sprintf("cargoship will change %d of %d hosts in %q", len(p.Effects()), len(p.Fleet.Hosts), p.Fleet.Spec.Name)
	if n := len(p.Disrupted()); n > 0 {
		text += fmt.Sprintf(" (%d disrupted)", n)
	}
	return text
}

// Text lists the phases in order, and then the changes to configuration files.
func Text(p plan.Plan) string { return strings.TrimRight(phases(p.Batches)+diffs(p.Steps()), " \n") }

// grouped gathers hosts under what they have in common, in the order of first use.
type grouped[K comparable] struct {
	order []K
	hosts map[K][]string
}

func (g *grouped[K]) add(shared K, host string) {
	if g.hosts == nil {
		g.hosts = map[K][]string{}
	}
	if g.hosts[shared] == nil {
		g.order = append(g.order, shared)
	}
	g.hosts[shared] = append(g.hosts[shared], host)
}

func phases(all []step.Batch) string {
	var batches []step.Batch
	for _, b := range all {
		if last := len(batches) - 1; last >= 0 && batches[last].Title == b.Title {
			batches[last].Steps = slices.Concat(batches[last].Steps, b.Steps)
		} else {
			batches = append(batches, b)
		}
	}
	var text strings.Builder
	w := tabwriter.NewWriter(&text, 0, 0, 3, ' ', 0)
	for i, b := range batches {
		var notes grouped[string]
		for _, s := range b.Steps {
			notes.add(s.Note()+pace(b), s.On().Host)
		}
		title := fmt.Sprintf("%2d. %s", i+1, b.Title)
		for _, note := range notes.order {
			for line := range slices.Chunk(notes.hosts[note], hostsPerLine) {
				fmt.Fprintf(w, " %s\t%s\t%s\n", title, strings.Join(line, ", "), note)
				title, note = "", ""
			}
		}
	}
	_ = w.Flush() // a strings.Builder does not fail
	return text.String()
}

func pace(b step.Batch) string {
	switch {
	case b.Pace == step.OneAtATime && len(b.Steps) > 1:
		return "; one at a time"
	case b.Pace == step.Sliding && b.Window.All > 0 && len(b.Steps) > b.Window.All:
		return fmt.Sprintf("; %d at a time", b.Window.All)
	}
	return ""
}

// diffs shows each distinct change to a joined host's configuration once.
func diffs(steps []step.Step) string {
	type change struct{ file, diff string }
	var changes grouped[change]
	for _, s := range steps {
		for _, file := range s.Traits().Files {
			if file.Diff != "" && !s.Effects().Has(step.EffectInstall) {
				changes.add(change{file.Name, file.Diff}, s.On().Host)
			}
		}
	}
	var text strings.Builder
	for _, c := range changes.order {
		fmt.Fprintf(&text, "\n  %s on %s\n    %s\n", c.file, strings.Join(changes.hosts[c], ", "), strings.ReplaceAll(c.diff, "\n", "\n    "))
	}
	return text.String()
}
