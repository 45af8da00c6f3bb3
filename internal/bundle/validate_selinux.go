package bundle

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
)

var (
	policyModuleName = regexp.MustCompile(`^[A-Za-z][-\w]*(\.[-\w]+)*$`)
	policyName       = regexp.MustCompile(`^[A-Za-z]\w*([-.]\w+)*$`)
	contextFileTypes = []string{"all", "file", "dir", "symlink", "pipe", "socket", "block", "char"}
)

// Rank is the module's priority, with the default filled in.
func (m SELinuxModule) Rank() int { return int(cmp.Or(m.Priority, 400)) }

// Files is the context's fileType, with the default filled in.
func (c SELinuxContext) Files() string { return cmp.Or(c.FileType, "all") }

func (s SELinux) validate(check func(field string, err error)) {
	for i, m := range s.Modules {
		field := fmt.Sprintf("selinux.modules[%d]", i)
		check(field, m.validate())
		if slices.ContainsFunc(s.Modules[:i], func(o SELinuxModule) bool { return o.Name == m.Name && o.Rank() == m.Rank() }) {
			check(field, fmt.Errorf("%q is listed twice at priority %d", m.Name, m.Rank()))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(s.Booleans)) {
		if !policyName.MatchString(name) {
			check("selinux.booleans", fmt.Errorf("%q is not a boolean's name, such as container_manage_cgroup", name))
		}
	}
	for i, c := range s.FileContexts {
		field := fmt.Sprintf("selinux.fileContexts[%d]", i)
		check(field, c.validate())
		if slices.ContainsFunc(s.FileContexts[:i], func(o SELinuxContext) bool { return o.Path == c.Path && o.Files() == c.Files() }) {
			check(field, fmt.Errorf("%q is listed twice for the same fileType", c.Path))
		}
	}
}

func (m SELinuxModule) validate() error {
	switch {
	case !policyModuleName.MatchString(m.Name) || len(m.Name) > 200:
		return fmt.Errorf("%q is not a module's name: begin with a letter, and use letters, digits, '-', '_' and '.'", m.Name)
	case m.Rank() < 1 || m.Rank() > 999:
		return fmt.Errorf("the priority %d is not from 1 to 999", m.Priority)
	case strings.TrimSpace(m.CIL) == "" || strings.ContainsRune(m.CIL, 0):
		return errors.New("cil must be the module's source text")
	}
	return nil
}

func (c SELinuxContext) validate() error {
	switch {
	case !strings.HasPrefix(c.Path, "/"):
		return fmt.Errorf("the path %q must begin with /", c.Path)
	case strings.ContainsFunc(c.Path, func(r rune) bool { return r <= ' ' || r > '~' || r == '"' || r == '\'' }):
		return fmt.Errorf(`the path %q must be printable ASCII without spaces or quotes; write those as \x20, \x22 and \x27`, c.Path)
	case !policyName.MatchString(c.Type) && c.Type != "<<none>>":
		return fmt.Errorf("%q is not a type's name, such as container_file_t", c.Type)
	case !slices.Contains(contextFileTypes, c.Files()):
		return fmt.Errorf("the fileType %q is not one of %s", c.FileType, strings.Join(contextFileTypes, ", "))
	}
	// Hosts use PCRE, which has more than Go does, so only what both refuse counts.
	var malformed *syntax.Error
	if _, err := syntax.Parse(c.Path, syntax.Perl); errors.As(err, &malformed) && slices.Contains([]syntax.ErrorCode{
		syntax.ErrMissingBracket, syntax.ErrMissingParen, syntax.ErrUnexpectedParen, syntax.ErrTrailingBackslash,
		syntax.ErrInvalidCharRange, syntax.ErrMissingRepeatArgument,
	}, malformed.Code) {
		return fmt.Errorf("the path %q is not a regular expression: %s", c.Path, malformed.Code)
	}
	return nil
}
