package cluster

import (
	"fmt"
	"slices"
	"strings"
)

// Problem is a refusal, a failure or a warning, worded for the operator.
type Problem struct {
	Summary string
	// Detail says what happened and what to do.
	Detail string
	// Hosts are the keys of the hosts it concerns, if any.
	Hosts []string
	// Attribute is the attribute it is about, on the host if there is one.
	Attribute string
}

// Text is the detail, led by the hosts it concerns.
func (p Problem) Text() string {
	switch len(p.Hosts) {
	case 0:
		return p.Detail
	case 1:
		return fmt.Sprintf("Host %s: %s", p.Hosts[0], p.Detail)
	}
	return fmt.Sprintf("Hosts %s: %s", strings.Join(p.Hosts, ", "), p.Detail)
}

// Problems is a list of problems in which each cause stands once.
type Problems []Problem

// Add appends each problem, or adds its hosts to one that says the same.
func (ps *Problems) Add(problems ...Problem) {
	for _, p := range problems {
		ps.add(p)
	}
}

func (ps *Problems) add(p Problem) {
	for i := range *ps {
		if q := &(*ps)[i]; q.Summary == p.Summary && q.Detail == p.Detail {
			for _, host := range p.Hosts {
				if !slices.Contains(q.Hosts, host) {
					q.Hosts = append(q.Hosts, host)
				}
			}
			return
		}
	}
	p.Hosts = slices.Clone(p.Hosts)
	*ps = append(*ps, p)
}

// Addf adds a problem with one host, or with none when host is empty.
func (ps *Problems) Addf(host, summary, format string, args ...any) {
	p := Problem{Summary: summary, Detail: fmt.Sprintf(format, args...)}
	if host != "" {
		p.Hosts = []string{host}
	}
	ps.Add(p)
}

// Err is ps as an error, or nil when it is empty.
func (ps Problems) Err() error {
	if len(ps) == 0 {
		return nil
	}
	return ps
}

func (ps Problems) Error() string {
	lines := make([]string, len(ps))
	for i, p := range ps {
		lines[i] = p.Summary + ". " + p.Text()
	}
	return strings.Join(lines, "\n")
}
