package selinux

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"terraform-provider-cargoship/internal/bundle"
)

// settings are a store's local changes to its policy.
type settings struct {
	booleans map[string]bool
	// contexts are in the store's order, in which the last match wins.
	contexts []fileContext
}

func (s settings) index(key contextKey) int {
	return slices.IndexFunc(s.contexts, func(c fileContext) bool { return c.contextKey == key })
}

// contextKey is what a store has one context for.
type contextKey struct {
	Pattern string `json:"pattern"`
	// Files is the kind of file, as semanage's letter.
	Files string `json:"files"`
}

type fileContext struct {
	contextKey
	Type  string `json:"type"`
	User  string `json:"user,omitempty"`
	Range string `json:"range,omitempty"`
	// line is the store's spelling.
	line string
}

var (
	lettersByName = map[string]string{"all": "a", "file": "f", "dir": "d", "symlink": "l", "pipe": "p", "socket": "s", "block": "b", "char": "c"}
	lettersByFlag = map[string]string{"--": "f", "-d": "d", "-l": "l", "-p": "p", "-s": "s", "-b": "b", "-c": "c"}
)

func keyOf(c bundle.SELinuxContext) contextKey { return contextKey{c.Path, lettersByName[c.Files()]} }

// parseContext reads a line of a file_contexts file.
func parseContext(line string) (fileContext, bool) {
	fields := strings.Fields(line)
	if len(fields) < 2 {
		return fileContext{}, false
	}
	c := fileContext{contextKey: contextKey{fields[0], "a"}, Type: fields[len(fields)-1], line: strings.TrimSpace(line)}
	if len(fields) > 2 {
		c.Files = lettersByFlag[fields[1]]
	}
	if label := strings.SplitN(c.Type, ":", 4); len(label) >= 3 {
		c.User, c.Type, c.Range = label[0], label[2], strings.Join(label[3:], "")
	}
	return c, true
}

// commands returns the input for semanage import that turns from into to, and the patterns that
// it changes. An entry that the policy has too can only be modified, and any other only added.
func commands(from, to settings, inPolicy map[contextKey]bool) (script string, patterns []string) {
	var text strings.Builder
	writeBooleans(&text, from.booleans, to.booleans)
	// An entry can be changed in place or added at the end, so those that are not
	// already in the right order are deleted first.
	kept := 0
	for _, c := range from.contexts {
		if kept < len(to.contexts) && to.contexts[kept].contextKey == c.contextKey {
			kept++
		} else {
			fmt.Fprintf(&text, "fcontext -d -f %s %s\n", c.Files, c.Pattern)
			patterns = append(patterns, c.Pattern)
		}
	}
	for i, c := range to.contexts {
		verb := "-a"
		if i < kept || inPolicy[c.contextKey] {
			verb = "-m"
		}
		if i < kept {
			if was := from.contexts[from.index(c.contextKey)]; was.Type == c.Type && (c.User == "" || was.User == c.User && was.Range == c.Range) {
				continue
			}
		}
		fmt.Fprintf(&text, "fcontext %s -f %s -t %s", verb, c.Files, c.Type)
		if c.User != "" {
			text.WriteString(" -s " + c.User)
		}
		if c.Range != "" {
			text.WriteString(" -r " + c.Range)
		}
		text.WriteString(" " + c.Pattern + "\n")
		patterns = append(patterns, c.Pattern)
	}
	return text.String(), patterns
}

func writeBooleans(text *strings.Builder, from, to map[string]bool) {
	// semanage can drop the local setting of all booleans, and not of one.
	for name := range from {
		if _, stays := to[name]; !stays {
			text.WriteString("boolean -D\n")
			from = nil
			break
		}
	}
	for _, name := range slices.Sorted(maps.Keys(to)) {
		if was, set := from[name]; !set || was != to[name] {
			fmt.Fprintf(text, "boolean -m -%d %s\n", bit(to[name]), name)
		}
	}
}

func bit(on bool) int {
	if on {
		return 1
	}
	return 0
}
