package drift

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"terraform-provider-cargoship/internal/record"
	"terraform-provider-cargoship/internal/redact"
	"terraform-provider-cargoship/internal/yamldoc"
)

// Size writes a number of bytes for people.
func Size(n int64) string {
	switch {
	case n >= 1e9:
		return fmt.Sprintf("%.1f GB", float64(n)/1e9)
	case n >= 1e6:
		return fmt.Sprintf("%d MB", n/1e6)
	case n >= 1e3:
		return fmt.Sprintf("%d kB", n/1e3)
	}
	return fmt.Sprintf("%d B", n)
}

// Describe names a file that differs, with the keys concerned.
func (f File) Describe() string {
	switch {
	case f.Want.Why != "" && f.Reason != WrongMode:
		return fmt.Sprintf("%s (%s)", f.Want.Path, f.Want.Why)
	case f.Reason != OutOfSync && len(f.Keys) == 0, f.Reason == WrongMode:
		return fmt.Sprintf("%s (%s)", f.Want.Path, f.Reason)
	case len(f.Keys) > 0:
		return fmt.Sprintf("%s (%s)", f.Want.Path, strings.Join(f.Keys, ", "))
	}
	return f.Want.Path
}

// Diff shows the changed lines of a configuration file whose content is in
// hand. A file that holds or held a write-only value has none: the old value is
// not known, so it could not be masked.
func (f File) Diff() string {
	if f.Have == nil || f.Want.Kind != record.KindConfig || f.Secret || f.InEffect {
		return ""
	}
	have, want := redact.Text(f.plain(f.Have)), redact.Text(f.plain(f.Want.Content))
	unified, err := udiff.ToUnified("", "", have, udiff.Lines(have, want), 1)
	if err != nil {
		return ""
	}
	var lines []string
	for i, line := range strings.Split(strings.TrimRight(unified, "\n"), "\n") {
		if i > 2 { // past the two headers and the first hunk's
			lines = append(lines, hunkHeader.ReplaceAllString(line, "..."))
		}
	}
	return strings.Join(lines, "\n")
}

// plain lays YAML out in one way, so that only differences of meaning show.
func (f File) plain(text []byte) string {
	docs, err := yamldoc.ParseAll(text)
	if err != nil || path.Ext(f.Want.Path) != ".yaml" {
		return string(text)
	}
	var out []byte
	for _, doc := range slices.DeleteFunc(docs, func(doc yamldoc.Map) bool { return len(doc) == 0 }) {
		laidOut, _ := yamldoc.Marshal(doc) // it has just been parsed
		out = append(out, laidOut...)
	}
	return strings.TrimPrefix(string(out), "---\n")
}

var hunkHeader = regexp.MustCompile(`^@@ .*`)
