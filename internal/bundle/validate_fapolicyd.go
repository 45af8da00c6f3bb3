package bundle

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

var (
	ruleDecision = regexp.MustCompile(`^(allow|deny)(_audit|_syslog|_log)?$`)
	ruleField    = regexp.MustCompile(`^(all|[a-z][a-z0-9_]*=.+)$`)
	rulePerm     = regexp.MustCompile(`^perm=(open|execute|any)$`)
	ruleSet      = regexp.MustCompile(`^%\w+=.+$`)
)

// validateFapolicyd checks the form of each rule, since a fapolicyd that cannot
// read one does not start. Which attributes there are depends on its version.
func validateFapolicyd(rules string, check func(field string, err error)) {
	for i, line := range strings.Split(rules, "\n") {
		if err := checkRule(line); err != nil {
			check("fapolicyd", fmt.Errorf("line %d: %w", i+1, err))
		}
	}
}

func checkRule(line string) error {
	fields := strings.Fields(line)
	switch {
	case strings.HasPrefix(strings.TrimSpace(line), "#"):
		return nil
	case strings.ContainsFunc(line, unicode.IsControl):
		return errors.New("a rule cannot hold a tab, a carriage return or another control character")
	case len(fields) == 0 || ruleSet.MatchString(fields[0]):
		return nil
	case !ruleDecision.MatchString(fields[0]):
		return fmt.Errorf("%q is neither a decision, such as allow or deny_audit, nor a set, such as %%name=a,b", fields[0])
	}
	fields = fields[1:]
	if len(fields) > 0 && strings.HasPrefix(fields[0], "perm=") {
		if !rulePerm.MatchString(fields[0]) {
			return fmt.Errorf("%q is not perm=open, perm=execute or perm=any", fields[0])
		}
		fields = fields[1:]
	}
	// The older form of a rule has no colon.
	colon := slices.Index(fields, ":")
	if len(fields) < 2 || colon == 0 || colon == len(fields)-1 {
		return errors.New(`a rule needs a subject and an object, as in "allow perm=any all : dir=/opt/app/"`)
	}
	for i, field := range fields {
		if i != colon && !ruleField.MatchString(field) {
			return fmt.Errorf("%q is neither all nor name=value", field)
		}
	}
	return nil
}
