// Package outline words a plan for the person who reviews it.
package outline

import (
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"terraform-provider-cargoship/internal/collection"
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
		title := fmt.Sprintf("%2d. %s", i+1, b.Title)
		for _, alike := range collection.Group(b.Steps, step.Step.Note) {
			note := alike[0].Note() + pace(b)
			for line := range slices.Chunk(collection.Map(alike, func(s step.Step) string { return s.On().Host }), hostsPerLine) {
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
	type change struct{ host, file, diff string }
	var changes []change
	for _, s := range steps {
		for _, file := range s.Traits().Files {
			if file.Diff != "" && !s.Effects().Has(step.EffectInstall) {
				changes = append(changes, change{s.On().Host, file.Name, file.Diff})
			}
		}
	}
	var text strings.Builder
	for _, alike := range collection.Group(changes, func(c change) change { return change{file: c.file, diff: c.diff} }) {
		c, hosts := alike[0], collection.Map(alike, func(c change) string { return c.host })
		fmt.Fprintf(&text, "\n  %s on %s\n    %s\n", c.file, strings.Join(hosts, ", "), strings.ReplaceAll(c.diff, "\n", "\n    "))
	}
	return text.String()
}
