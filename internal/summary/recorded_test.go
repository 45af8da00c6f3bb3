package summary

import (
	"bytes"
	"flag"
	"os"
	"path/filepath"
	"regexp"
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
