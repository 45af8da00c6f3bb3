package problem

import (
	"errors"
	"slices"
	"strings"

	"terraform-provider-cargoship/internal/collection"
)

// List is a list of problems in which each cause stands once.
type List []Problem

// Add appends each problem, or adds its hosts to one that says the same.
func (l *List) Add(problems ...Problem) {
	for _, p := range problems {
		i := slices.IndexFunc(*l, func(q Problem) bool { return q.Kind == p.Kind && q.Detail == p.Detail })
		if i < 0 {
			p.Hosts = slices.Clone(p.Hosts)
			*l = append(*l, p)
			continue
		}
		for _, host := range p.Hosts {
			if same := &(*l)[i]; !slices.Contains(same.Hosts, host) {
				same.Hosts = append(same.Hosts, host)
			}
		}
	}
}

// Warnings are those that stop nothing.
func (l List) Warnings() List {
	return slices.DeleteFunc(slices.Clone(l), func(p Problem) bool { return !p.Warning })
}

// Err is the rest as an error, or nil if there are none.
func (l List) Err() error {
	if refusals := slices.DeleteFunc(slices.Clone(l), func(p Problem) bool { return p.Warning }); len(refusals) > 0 {
		return refusals
	}
	return nil
}

func (l List) Error() string {
	return strings.Join(collection.Map(l, Problem.Error), "\n")
}

// Of is the problems that an error is, or else a case of the given kind.
func Of(err error, otherwise *Kind) List {
	if list, ok := errors.AsType[List](err); ok || err == nil {
		return list
	}
	if p, ok := errors.AsType[Problem](err); ok {
		return List{p}
	}
	return List{otherwise.Because("", err)}
}
