package cluster

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode"

	"terraform-provider-cargoship/internal/redact"
)

var (
	// As in sysctl.d, a key whose first separator is a slash may have dots in a part.
	sysctlKey    = regexp.MustCompile(`^[a-z0-9_]+(?:(?:\.[-\w]+(?:/[-\w]+)*)+|(?:/[-\w]+(?:\.[-\w]+)*)+)$`)
	moduleName   = regexp.MustCompile(`^\w[-\w]{0,54}$`)
	variableName = regexp.MustCompile(`^[A-Za-z_]\w*$`)
)

// CheckSysctl accepts a kernel setting.
func CheckSysctl(key, value string) error {
	if !sysctlKey.MatchString(key) {
		return redact.Refuse(key, "is not a sysctl's name, such as vm.max_map_count")
	}
	if strings.TrimSpace(value) == "" || strings.ContainsFunc(value, func(r rune) bool { return r != '\t' && unicode.IsControl(r) }) {
		return fmt.Errorf("%s needs a value of one line", key)
	}
	return nil
}

// CheckModule accepts the name of a kernel module.
func CheckModule(name string) error {
	return redact.Require(moduleName.MatchString(name), name, "is not a kernel module's name: use letters, digits, '-' and '_', without options")
}

// CheckVariableName accepts the name of an environment variable.
func CheckVariableName(name string) error {
	return redact.Require(variableName.MatchString(name), name, "is not a variable's name: use letters, digits and '_', and do not begin with a digit")
}

// CheckVariableValue accepts what PAM, systemd and a shell all read alike between single quotes.
func CheckVariableValue(value string) error {
	if strings.ContainsAny(value, "'#") || strings.HasSuffix(value, `\`) || strings.ContainsFunc(value, unicode.IsControl) {
		return errors.New("/etc/environment cannot hold a single quote, a #, a final backslash or a line break; in a URL, percent-encode it")
	}
	return nil
}
