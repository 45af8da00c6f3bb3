package phase

import (
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/step"
)

// Plan is what a run will do. The same value is shown and then executed.
type Plan struct {
	View     *View
	Batches  []step.Batch
	Warnings cluster.Problems
}

// Steps lists every step in the order of running.
func (p *Plan) Steps() []step.Step {
	var steps []step.Step
	for _, b := range p.Batches {
		steps = append(steps, b.Steps...)
	}
	return steps
}

// Changes says in one line for each host what happens there. A new host's line
// comes from configuration alone, so that it holds before the machine exists.
func (p *Plan) Changes() map[string]string {
	changes := map[string]string{}
	for _, s := range p.Steps() {
		if changes[s.Host] != "" {
			changes[s.Host] += "; "
		}
		changes[s.Host] += s.Note
	}
	v := p.View
	for _, h := range v.Hosts.Where((*Host).IsNew) {
		switch {
		case v.Creating():
			changes[h.Key] = fmt.Sprintf("install %s as %s", v.Version, h.Role)
		case h.Replaced:
			changes[h.Key] = fmt.Sprintf("replace: %s, install %s and join as %s (only adopt, if still the member)", h.dropsMembership(), v.Version, h.Role)
		case v.Package == nil:
			changes[h.Key] = fmt.Sprintf("adopt as %s", h.Role)
		default:
			changes[h.Key] = fmt.Sprintf("install %s and join as %s (only adopt, if already a member)", v.Version, h.Role)
		}
	}
	return changes
}

// Disrupted lists the hosts that are drained, restarted or wiped, by key.
func (p *Plan) Disrupted() []string {
	keys := []string{}
	for _, s := range p.Steps() {
		if s.Disrupts {
			keys = append(keys, s.Host)
		}
	}
	keys = append(keys, p.View.Hosts.Where(present, func(h *Host) bool { return h.Replaced }).Keys()...)
	if p.View.Creating() {
		return []string{} // nothing is in service yet, and the answer must not depend on the hosts
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

// Headline sums the plan up.
func (p *Plan) Headline() string {
	text := fmt.Sprintf("cargoship will change %d of %d hosts in %q", len(p.Changes()), len(p.View.Hosts), p.View.Spec.Name)
	if n := len(p.Disrupted()); n > 0 {
		text += fmt.Sprintf(" (%d disrupted)", n)
	}
	return text
}

// Text lists the phases in order, with hosts that share a step grouped.
func (p *Plan) Text() string {
	var batches []step.Batch
	for _, b := range p.Batches {
		if last := len(batches) - 1; last >= 0 && batches[last].Title == b.Title {
			batches[last].Steps = slices.Concat(batches[last].Steps, b.Steps)
		} else {
			batches = append(batches, b)
		}
	}
	var text strings.Builder
	w := tabwriter.NewWriter(&text, 0, 0, 3, ' ', 0)
	for i, b := range batches {
		var notes []string
		hosts := map[string][]string{}
		for _, s := range b.Steps {
			if hosts[s.Note] == nil {
				notes = append(notes, s.Note)
			}
			hosts[s.Note] = append(hosts[s.Note], s.Host)
		}
		title := fmt.Sprintf("%2d. %s", i+1, b.Title)
		for _, note := range notes {
			group := hosts[note]
			if b.Pace == step.OneAtATime && len(b.Steps) > 1 {
				note += "; one at a time"
			} else if b.Pace == step.Sliding && b.Window.All > 0 && len(b.Steps) > b.Window.All {
				note += fmt.Sprintf("; %d at a time", b.Window.All)
			}
			for line := range slices.Chunk(group, 6) {
				fmt.Fprintf(w, " %s\t%s\t%s\n", title, strings.Join(line, ", "), note)
				title, note = "", ""
			}
		}
	}
	_ = w.Flush() // a strings.Builder does not fail
	return strings.TrimRight(text.String()+p.diffs(), " \n")
}

// diffs shows each distinct change to a joined host's configuration once.
func (p *Plan) diffs() string {
	var found cluster.Problems
	for _, h := range p.View.Hosts.Where(func(h *Host) bool { return h.Work.Install }) {
		for _, f := range h.Files {
			if diff := f.Diff(); diff != "" {
				found.Addf(h.Key, f.Name(), "%s", diff)
			}
		}
	}
	var text strings.Builder
	for _, d := range found {
		fmt.Fprintf(&text, "\n  %s on %s\n    %s\n", d.Summary, list(d.Hosts), strings.ReplaceAll(d.Detail, "\n", "\n    "))
	}
	return text.String()
}
