package systemd

import (
	"slices"
	"strings"
)

// Flag is one flag of a command line.
type Flag struct {
	Name, Value string
	// Words are those that it is written with.
	Words []string
}

// Flags splits a command line. The words before the first flag come as flags
// without a name, and a flag without a value has "true".
func Flags(words []string) []Flag {
	var flags []Flag
	for i := 0; i < len(words); i++ {
		f := Flag{Words: words[i : i+1]}
		if strings.HasPrefix(words[i], "-") {
			var inline bool
			f.Name, f.Value, inline = strings.Cut(strings.TrimLeft(words[i], "-"), "=")
			switch {
			case inline:
			case i+1 < len(words) && takes(f.Name, words[i+1]):
				f.Value, f.Words = words[i+1], words[i:i+2]
				i++
			default:
				f.Value = "true"
			}
		}
		f.Words = slices.Clone(f.Words)
		flags = append(flags, f)
	}
	return flags
}

// Find returns the first flag of a name, or zero.
func Find(flags []Flag, name string) Flag {
	if i := slices.IndexFunc(flags, func(f Flag) bool { return f.Name == name }); i >= 0 {
		return flags[i]
	}
	return Flag{}
}

// takes reports whether next is the value of a flag. One that passes a flag on
// to a component may be followed by dashes.
func takes(name, next string) bool {
	return strings.HasSuffix(name, "-arg") || !strings.HasPrefix(next, "-") && !splitVariable.MatchString(next)
}
