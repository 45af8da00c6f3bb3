package problem

import (
	"regexp"
	"strings"
	"testing"
)

func TestEveryKindIsDistinctWellFormedAndHasAWayForward(t *testing.T) {
	var (
		code      = regexp.MustCompile(`^[a-z][a-z0-9]*(_[a-z0-9]+)*$`)
		title     = regexp.MustCompile(`^[A-Za-z][^\n%]*[^\s.:%]$`)
		attribute = regexp.MustCompile(`^([a-z][a-z0-9_]*(\.[a-z][a-z0-9_]*)*)?$`)
	)
	codes, titles := map[Code]bool{}, map[string]bool{}
	for _, k := range Catalogue() {
		for complaint, applies := range map[string]bool{
			"its code is taken":                             codes[k.Code],
			"its title is taken":                            titles[strings.ToLower(k.Title)],
			"its code is not in snake_case":                 !code.MatchString(string(k.Code)),
			"its title is not one line without a full stop": !title.MatchString(k.Title),
			"its attribute is not a path of names":          !attribute.MatchString(k.Attribute),
			"it has no way forward":                         strings.TrimSpace(k.Remedy) == "",
		} {
			if applies {
				t.Errorf("%s (%q): %s", k.Code, k.Title, complaint)
			}
		}
		codes[k.Code], titles[strings.ToLower(k.Title)] = true, true
	}
	if !codes[StepFailed.Code] {
		t.Error("the catalogue lacks a kind that was declared")
	}
}
