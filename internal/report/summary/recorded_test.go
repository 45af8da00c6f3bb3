package summary

import (
	"bytes"
	"crypto/sha256"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var updateGolden = flag.Bool("update", false, "rewrite the golden summaries")

func readFile(t *testing.T, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", path))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func summarise(t *testing.T, plan []byte) *Summary {
	t.Helper()
	s, err := Read(bytes.NewReader(plan))
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func stoppedBy(s *Summary) string {
	var names []string
	for _, g := range []Gate{Disruption, Removal, Unreachable} {
		if len(s.Violations(g)) > 0 {
			names = append(names, string(g))
		}
	}
	return strings.Join(names, " ")
}

// The plans are recorded by TestPreviews in the acceptance tests.
func TestRealPlansOfBothCLIsGiveTheGoldenSummaryAndGates(t *testing.T) {
	for name, gates := range map[string]string{
		"create": "unreachable", "modules": "unreachable", "no-op": "", "import": "", "sensitive": "",
		"upgrade": "disruption", "drift": "disruption",
		"removal": "disruption removal", "replacement": "disruption removal", "destroy": "disruption removal",
		"unknown": "disruption removal unreachable", "create-unknown": "disruption removal unreachable",
		"unreachable": "unreachable", "refresh-only": "unreachable", "forget": "unreachable",
	} {
		for _, cli := range []string{"tofu", "terraform"} {
			t.Run(cli+"/"+name, func(t *testing.T) {
				plan := readFile(t, cli+"/"+name+".json")
				s := summarise(t, plan)
				if *updateGolden && cli == "tofu" {
					if err := os.WriteFile(filepath.Join("testdata", name+".md"), []byte(s.Markdown()), 0o644); err != nil {
						t.Fatal(err)
					}
				}
				if got, want := s.Markdown(), string(readFile(t, name+".md")); got != want {
					t.Errorf("got\n%s\nwant\n%s", got, want)
				}
				if got := stoppedBy(s); got != gates {
					t.Errorf("stopped by %q, want %q", got, gates)
				}
				if path := regexp.MustCompile(`"/[^"]*`).Find(plan); path != nil {
					t.Errorf("the stored plan holds the path %s", path)
				}
			})
		}
	}
}

func TestRewordingChangesNoRowAndNoGate(t *testing.T) {
	plans, err := filepath.Glob("testdata/*/*.json")
	if err != nil || len(plans) == 0 {
		t.Fatalf("no plan was found: %v", err)
	}
	changes, line := regexp.MustCompile(`"changes":\{[^{}]+\}`), regexp.MustCompile(`:"(?:[^"\\]|\\.)*"`)
	rowsOf := func(s *Summary) (rows []string) {
		for _, c := range s.clusters {
			rows = append(rows, c.headline(), fmt.Sprint(c.violation(Disruption), c.violation(Removal), c.violation(Unreachable)))
			for _, g := range c.groups {
				rows = append(rows, fmt.Sprint(g.impact, g.hosts))
			}
		}
		return rows
	}
	for _, path := range plans {
		plan := readFile(t, strings.TrimPrefix(filepath.ToSlash(path), "testdata/"))
		// The second would mislead anything that reads the words.
		for _, nonsense := range []string{"brillig", "install; finish its removal: wipe; drop its earlier membership; restart"} {
			reworded := changes.ReplaceAllFunc(plan, func(lines []byte) []byte {
				return line.ReplaceAllFunc(lines, func(old []byte) []byte { return fmt.Appendf(nil, `:"%s %x"`, nonsense, sha256.Sum256(old)) })
			})
			if got, want := rowsOf(summarise(t, reworded)), rowsOf(summarise(t, plan)); !slices.Equal(got, want) {
				t.Errorf("%s: got %q, want %q", path, got, want)
			}
			if strings.HasSuffix(path, "upgrade.json") && !strings.Contains(summarise(t, reworded).Markdown(), nonsense) {
				t.Errorf("%s was not reworded", path)
			}
		}
	}
}
