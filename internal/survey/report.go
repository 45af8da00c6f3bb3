package survey

import (
	"bytes"
	"strings"
)

// Report is what one task's part of the probe found.
type Report struct {
	// Drift names what is no longer as the task last left it.
	Drift []string
	// Text is all else that it printed.
	Text string
}

func parseReports(s sections) map[string]Report {
	reports := map[string]Report{}
	for heading, body := range s {
		if name, ok := strings.CutPrefix(heading, "task "); ok {
			reports[name] = s.report(string(body))
		}
	}
	return reports
}

func (s sections) report(body string) (r Report) {
	var text strings.Builder
	for line := range strings.Lines(body) {
		switch verb, rest, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " "); verb {
		case "drifted":
			r.Drift = append(r.Drift, strings.TrimSpace(rest))
		case "expect":
			if what, holds := s.meets(rest); !holds {
				r.Drift = append(r.Drift, what)
			}
		default:
			text.WriteString(line)
		}
	}
	r.Text = text.String()
	return r
}

// meets makes a comparison that the probe left to us, and names what it is about.
func (s sections) meets(expectation string) (what string, holds bool) {
	kind, rest, _ := strings.Cut(expectation, " ")
	what, rest, _ = strings.Cut(rest, " ")
	switch kind {
	case "copy":
		return what, bytes.Equal(ended(s.file(what)), ended(s.file(rest)))
	case "part":
		return what, bytes.Contains(ended(s.file(what)), ended(s.file(rest)))
	}
	path, value, _ := strings.Cut(rest, " ")
	first, _, _ := strings.Cut(string(s.file(path)), "\n")
	return what, len(s.file(path)) > 0 && first == value
}

// ended is text with a newline after its last line, which editors differ about.
func ended(text []byte) []byte {
	if len(text) == 0 || text[len(text)-1] == '\n' {
		return text
	}
	return append(bytes.Clone(text), '\n')
}
