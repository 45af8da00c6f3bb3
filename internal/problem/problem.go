// Package problem is the catalogue of all that is refused, fails or is warned of.
package problem

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// Code names a kind of problem for programs. Unlike its words, it never changes.
type Code string

// Kind is an entry of the catalogue.
type Kind struct {
	Code  Code
	Title string
	// Attribute is the one that it is about, if any. "hosts.address" is that of the host concerned.
	Attribute string
	// Remedy is the way forward, and ends every message of this kind.
	Remedy string
	// Warning is set when it stops nothing.
	Warning bool
	Lasts   Span
}

// Span says whether a plan and its apply find the same warning. The CLI insists that they store the same.
type Span int

// The spans.
const (
	// WithFacts is for as long as a joined host stays as the refresh saw it.
	WithFacts Span = iota
	// Static follows from the configuration and the package alone.
	Static
	// Passing comes and goes by itself.
	Passing
)

func (k *Kind) static() *Kind {
	k.Lasts = Static
	return k
}

func (k *Kind) passing() *Kind {
	k.Lasts = Passing
	return k
}

// catalogue is filled as the program starts, by the files beside this one.
var catalogue []*Kind

func refusal(code Code, title, attribute, remedy string) *Kind {
	k := &Kind{Code: code, Title: title, Attribute: attribute, Remedy: remedy}
	catalogue = append(catalogue, k)
	return k
}

func warning(code Code, title, attribute, remedy string) *Kind {
	k := refusal(code, title, attribute, remedy)
	k.Warning = true
	return k
}

// Catalogue lists every kind, by code.
func Catalogue() []*Kind {
	return slices.SortedFunc(slices.Values(catalogue), func(a, b *Kind) int { return cmp.Compare(a.Code, b.Code) })
}

// Problem is one case of a kind.
type Problem struct {
	Kind
	// Detail says what happened.
	Detail string
	// Hosts are the keys of the hosts that it concerns, if any.
	Hosts []string
	// Cause is the error behind it, if there is one.
	Cause error
}

// New is a case that concerns no host in particular.
func (k *Kind) New(format string, args ...any) Problem {
	return Problem{Kind: *k, Detail: fmt.Sprintf(format, args...)}
}

// On is a case that concerns one host, or none if the key is empty.
func (k *Kind) On(host, format string, args ...any) Problem {
	p := k.New(format, args...)
	if host != "" {
		p.Hosts = []string{host}
	}
	return p
}

// Because is a case that an error tells all about.
func (k *Kind) Because(host string, cause error) Problem {
	p := k.On(host, "%v\n\n", cause)
	p.Cause = cause
	return p
}

// WarningIf is p as a warning, if it does not have to stop this plan.
func (p Problem) WarningIf(harmless bool) Problem {
	p.Warning = p.Warning || harmless
	return p
}

// At is p about another attribute than its kind's.
func (p Problem) At(attribute string) Problem {
	p.Attribute = attribute
	return p
}

// Advising is p with a way forward of its own, where this case knows better than its kind.
func (p Problem) Advising(format string, args ...any) Problem {
	p.Remedy = fmt.Sprintf(format, args...)
	return p
}

// Text is what happened and what to do, led by the hosts that it concerns.
func (p Problem) Text() string {
	text := p.Detail
	if text != "" && !strings.HasSuffix(text, "\n") {
		text += " "
	}
	switch text = strings.TrimSpace(text + p.Remedy); len(p.Hosts) {
	case 0:
		return text
	case 1:
		return fmt.Sprintf("Host %s: %s", p.Hosts[0], text)
	}
	return fmt.Sprintf("Hosts %s: %s", strings.Join(p.Hosts, ", "), text)
}

func (p Problem) Error() string { return p.Title + ". " + p.Text() }
