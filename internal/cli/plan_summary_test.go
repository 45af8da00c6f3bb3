package cli

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/kballard/go-shellquote"
)

const recordedPlans = "../report/summary/testdata/tofu/"

func textOf(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func runWithPlan(t *testing.T, plan string, args ...string) (code int, stdout, stderr string) {
	t.Helper()
	var out, problems strings.Builder
	code = Run(t.Context(), "1.2.3", args, strings.NewReader(textOf(t, recordedPlans+plan+".json")), &out, &problems)
	return code, out.String(), problems.String()
}

func TestPlanSummaryTellsAGateFromBadInput(t *testing.T) {
	for _, c := range []struct {
		args           string
		code           int
		stdout, stderr string
	}{
		{"", 0, "3 hosts restarted", ""},
		{"- --fail-on removal,unreachable", 0, "3 hosts restarted", ""},
		{recordedPlans + "no-op.json --fail-on disruption", 0, "no changes", ""},
		{"--fail-on removal,disruption", 3, "3 hosts restarted", "disruption: cargoship_cluster.test: c1, w1, w2"},
		{"--fail-on disruption --fail-on removal", 3, "3 hosts restarted", "disruption"},
		{"--fail-on removals", exitUsage, "", "is not disruption, removal or unreachable"},
		{"--fail-on=", exitUsage, "", "is not disruption"},
		{"one two", exitUsage, "", "at most 1"},
		{"missing.json", exitFailed, "", "missing.json"},
		{"cli.go --fail-on removal", exitFailed, "", "tofu show -json"},
	} {
		code, stdout, stderr := runWithPlan(t, "upgrade", strings.Fields("plan-summary "+c.args)...)
		if code != c.code || !strings.Contains(stdout, c.stdout) || !strings.Contains(stderr, c.stderr) ||
			(stdout == "") != (c.stdout == "") || (stderr == "") != (c.stderr == "") {
			t.Errorf("%s: exit %d, %q, %q", c.args, code, stdout, stderr)
		}
	}
}

func TestExamplesCallPlanSummaryAsItIs(t *testing.T) {
	call := regexp.MustCompile(`(?m)(?:\||run:) ` + program + ` ([^>\n]*)`)
	for file, c := range map[string]struct{ plan, exits string }{
		"examples/github-actions/preview.yml": {"removal", "03"},
		"examples/atlantis/repos.yaml":        {"unreachable", "3"},
		"docs/guides/previews.md":             {"drift", "0"},
	} {
		exits := ""
		for _, match := range call.FindAllStringSubmatch(textOf(t, "../../"+file), -1) {
			args, err := shellquote.Split(strings.ReplaceAll(match[1], "$SHOWFILE", recordedPlans+c.plan+".json"))
			if err != nil {
				t.Fatal(err)
			}
			code, _, _ := runWithPlan(t, c.plan, args...)
			exits += string(rune('0' + code))
		}
		if exits != c.exits {
			t.Errorf("%s: its commands exit with %q on the plan %q, want %q", file, exits, c.plan, c.exits)
		}
	}
}
