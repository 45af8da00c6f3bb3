// Package systemd works out how a service is started from the text of its unit,
// drop-ins and environment files. It does no I/O.
package systemd

import (
	"bytes"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/coreos/go-systemd/v22/unit"
	"github.com/kballard/go-shellquote"
)

// Service is how a unit starts its main process.
type Service struct {
	// Words are those of ExecStart, with variables as they are written.
	Words       []string
	Environment map[string]string
}

// comment matches the lines that systemd skips, also between continued ones.
var comment = regexp.MustCompile(`(?m)^[ \t]*[#;].*\n?`)

// Read takes the paths of a unit and its drop-ins, in order, and a way to get
// the content of those and of environment files.
func Read(files []string, content func(path string) []byte) (Service, error) {
	s := Service{Environment: map[string]string{}}
	var environmentFiles []string
	for _, file := range files {
		options, err := unit.DeserializeOptions(bytes.NewReader(comment.ReplaceAll(content(file), nil)))
		if err != nil {
			return s, fmt.Errorf("%s is not a systemd unit", file) // the parser's message could quote a token
		}
		for _, o := range options {
			if o.Section != "Service" || !slices.Contains([]string{"ExecStart", "Environment", "EnvironmentFile"}, o.Name) {
				continue
			}
			words, err := shellquote.Split(strings.TrimSuffix(strings.TrimSpace(strings.ReplaceAll(o.Value, "\\\n", " ")), `\`))
			switch {
			case err != nil:
				return s, fmt.Errorf("%s in %s: %w", o.Name, file, err)
			case o.Name == "ExecStart":
				s.Words = words
			case o.Name == "EnvironmentFile" && len(words) == 0:
				environmentFiles = nil
			case o.Name == "EnvironmentFile":
				environmentFiles = append(environmentFiles, strings.TrimPrefix(words[0], "-"))
			case len(words) == 0:
				clear(s.Environment)
			default:
				for _, word := range words {
					name, value, _ := strings.Cut(word, "=")
					s.Environment[name] = value
				}
			}
		}
	}
	for _, file := range environmentFiles {
		name := path.Base(files[0])
		s.readEnvironment(content(strings.NewReplacer("%N", strings.TrimSuffix(name, ".service"), "%n", name).Replace(file)))
	}
	return s, nil
}

var assignment = regexp.MustCompile(`(?m)^[ \t]*([A-Za-z_]\w*)[ \t]*=[ \t]*("(?:[^"\\]|\\(?s:.))*"|'[^']*'|(?:\\\n|.)*)`)

func (s Service) readEnvironment(text []byte) {
	for _, m := range assignment.FindAllStringSubmatch(string(text), -1) {
		value := strings.TrimSpace(strings.ReplaceAll(m[2], "\\\n", ""))
		if words, err := shellquote.Split(value); err == nil && len(words) == 1 && strings.ContainsAny(value[:1], `"'`) {
			value = words[0]
		}
		s.Environment[m[1]] = value
	}
}

var (
	splitVariable  = regexp.MustCompile(`^\$\w+$`)
	inlineVariable = regexp.MustCompile(`\$\$|\$\{\w+\}`)
)

// Command is the command line with its variables filled in.
func (s Service) Command() []string {
	var out []string
	for _, word := range s.Words {
		if splitVariable.MatchString(word) {
			words, _ := shellquote.Split(s.Environment[word[1:]]) // systemd too takes what it can
			out = append(out, words...)
			continue
		}
		out = append(out, inlineVariable.ReplaceAllStringFunc(word, func(name string) string {
			if name == "$$" {
				return "$"
			}
			return s.Environment[strings.Trim(name, "${}")]
		}))
	}
	return out
}

var plainWord = regexp.MustCompile(`^[-\w/.,:=+@$]+$`)

// Override is a drop-in that starts a service with these words instead.
func Override(words []string) []byte {
	text := "[Service]\nExecStart=\nExecStart="
	for i, word := range words {
		if !plainWord.MatchString(word) {
			word = `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(word) + `"`
		}
		if i > 0 {
			text += " \\\n  "
		}
		text += word
	}
	return []byte(text + "\n")
}
