//go:build lab

package acceptance

import (
	"archive/zip"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	tfjson "github.com/hashicorp/terraform-json"

	"terraform-provider-cargoship/internal/remote"
)

const planFile = "saved.tfplan"

// workspace is a directory with its own state, driven with the real tofu.
type workspace struct {
	site *site
	dir  string
	cli  string
	// env is added to that of every run.
	env []string
}

// launcher writes a script that runs a CLI with a home of its own, no agent
// and no registry. Programs in the site's bin come first in its PATH.
func (s *site) launcher(t *testing.T, cli, dir string) string {
	t.Helper()
	cache, err := os.UserCacheDir()
	must(t, err)
	must(t, os.MkdirAll(s.path("home"), 0o700))
	script := fmt.Sprintf("#!/bin/sh\nunset SSH_AUTH_SOCK\nHOME=%s XDG_CACHE_HOME=%s TF_CLI_CONFIG_FILE=%s PATH=%s:$PATH exec %s \"$@\"\n",
		remote.Quote(s.path("home")), remote.Quote(cache), remote.Quote(s.cliConfig), remote.Quote(s.path("bin")), remote.Quote(s.tool(t, cli)))
	return writeFile(t, filepath.Join(dir, cli), script, 0o755)
}

func (s *site) workspace(t *testing.T, name string, c config) *workspace {
	t.Helper()
	w := &workspace{site: s, dir: s.path(name), cli: s.launcher(t, "tofu", s.path(name))}
	w.write(t, c)
	w.run("init").mustSucceed(t)
	return w
}

func (w *workspace) write(t *testing.T, c config) {
	t.Helper()
	writeFile(t, filepath.Join(w.dir, "main.tf"), c.hcl(t), 0o644)
}

// result is one run of the CLI, which prints warnings to stdout and errors to stderr.
type result struct {
	command, stdout, stderr string
	code                    int
	err                     error
}

func (w *workspace) command(command string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(w.site.ctx, w.cli, append([]string{command, "-no-color"}, args...)...)
	cmd.Dir = w.dir
	cmd.Env = append(os.Environ(), "TF_INPUT=0", "TF_IN_AUTOMATION=1", "TF_VAR_secret="+secret,
		"TF_LOG_PROVIDER=trace", "TF_LOG_PATH="+filepath.Join(w.dir, "trace.log"))
	cmd.Env = append(cmd.Env, w.env...)
	// A killed CLI would leave its provider running.
	cmd.Cancel, cmd.WaitDelay = func() error { return cmd.Process.Signal(os.Interrupt) }, 10*time.Second
	return cmd
}

// run may be called from any goroutine.
func (w *workspace) run(command string, args ...string) result {
	var stdout, stderr strings.Builder
	cmd := w.command(command, args...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	err := cmd.Run()
	return result{command + " " + strings.Join(args, " "), stdout.String(), stderr.String(), cmd.ProcessState.ExitCode(), err}
}

func (r result) String() string {
	return fmt.Sprintf("tofu %s: exit code %d (%v)\n%s%s", r.command, r.code, r.err, r.stdout, r.stderr)
}

func (r result) mustSucceed(t *testing.T) result {
	t.Helper()
	if r.err != nil {
		t.Fatal(r)
	}
	return r
}

// mustRefuse fails unless the run failed, with errors that match every pattern and that are the provider's own.
func (r result) mustRefuse(t *testing.T, patterns ...string) {
	t.Helper()
	if r.code != 1 || strings.Contains(prose(r.stderr), "bug in the provider") {
		t.Fatalf("want a refusal from %s", r)
	}
	r.mustMatch(t, r.stderr, patterns)
}

func (r result) mustWarn(t *testing.T, patterns ...string) {
	t.Helper()
	_, warnings, _ := strings.Cut(r.stdout, "Warning: ")
	r.mustMatch(t, warnings, patterns)
}

func (r result) mustMatch(t *testing.T, text string, patterns []string) {
	t.Helper()
	for _, pattern := range patterns {
		if !regexp.MustCompile(pattern).MatchString(prose(text)) {
			t.Errorf("no diagnostic matches %q in %s", pattern, r)
		}
	}
}

var quotedSource = regexp.MustCompile(`(?m)^ +\d+: .*$`)

// prose undoes the CLI's wrapping, and drops the configuration that it quotes, which names every host.
func prose(text string) string {
	return strings.Join(strings.Fields(quotedSource.ReplaceAllString(text, "")), " ")
}

func (w *workspace) tryPlan(t *testing.T, c config, args ...string) result {
	t.Helper()
	w.write(t, c)
	return w.run("plan", args...)
}

func (w *workspace) tryApply(t *testing.T, c config, args ...string) result {
	t.Helper()
	w.write(t, c)
	return w.run("apply", append([]string{"-auto-approve"}, args...)...)
}

func (w *workspace) apply(t *testing.T, c config) result {
	t.Helper()
	return w.tryApply(t, c).mustSucceed(t)
}

func (w *workspace) emptyPlan(t *testing.T, c config) {
	t.Helper()
	w.tryPlan(t, c, "-detailed-exitcode").mustSucceed(t)
	w.tryPlan(t, c, "-detailed-exitcode", "-refresh-only").mustSucceed(t)
}

// plan is a saved plan: what the CLI printed, and its JSON.
type plan struct {
	result
	json tfjson.Plan
}

// plan saves a plan as planFile.
func (w *workspace) plan(t *testing.T, c config) plan {
	t.Helper()
	p := plan{result: w.tryPlan(t, c, "-out", planFile).mustSucceed(t)}
	must(t, json.Unmarshal([]byte(w.run("show", "-json", planFile).mustSucceed(t).stdout), &p.json))
	return p
}

func (p plan) change(t *testing.T, address string) *tfjson.Change {
	t.Helper()
	i := slices.IndexFunc(p.json.ResourceChanges, func(c *tfjson.ResourceChange) bool { return c.Address == address })
	if i < 0 {
		t.Fatalf("%s is not in the plan of %s", address, p)
	}
	return p.json.ResourceChanges[i].Change
}

func (p plan) action(t *testing.T, address string) string {
	t.Helper()
	return strings.Trim(fmt.Sprint(p.change(t, address).Actions), "[]")
}

// clusterValues are the cluster's computed attributes. An unknown one is zero.
type clusterValues struct {
	ID         string              `json:"id"`
	Endpoint   string              `json:"endpoint"`
	CA         string              `json:"cluster_ca_certificate"`
	Kubeconfig string              `json:"kubeconfig"`
	Changes    map[string]string   `json:"changes"`
	Effects    map[string][]string `json:"effects"`
	Warnings   []struct {
		Code  string
		Hosts []string
	} `json:"warnings"`
	Disrupted   []string `json:"disrupted_hosts"`
	Unreachable []string `json:"unreachable_hosts"`
}

func (v clusterValues) changedHosts() string {
	return strings.Join(slices.Sorted(maps.Keys(v.Changes)), " ")
}

func (p plan) after(t *testing.T) (v clusterValues) {
	t.Helper()
	must(t, json.Unmarshal([]byte(toJSON(t, p.change(t, clusterAddress).After)), &v))
	return v
}

func (w *workspace) statePath() string { return filepath.Join(w.dir, "terraform.tfstate") }

// stored is the cluster in state, and zero if there is none.
func (w *workspace) stored(t *testing.T) clusterValues {
	t.Helper()
	data, err := os.ReadFile(w.statePath())
	if errors.Is(err, fs.ErrNotExist) || (err == nil && len(data) == 0) {
		return clusterValues{}
	}
	must(t, err)
	var state struct {
		Resources []struct {
			Type      string
			Instances []struct{ Attributes clusterValues }
		}
	}
	must(t, json.Unmarshal(data, &state))
	for _, r := range state.Resources {
		if r.Type == "cargoship_cluster" && len(r.Instances) > 0 {
			return r.Instances[0].Attributes
		}
	}
	return clusterValues{}
}

// mustHoldNo fails if a secret is in the state, the saved plan, the trace log of all runs so far, or the texts.
func (w *workspace) mustHoldNo(t *testing.T, secrets []string, texts ...string) {
	t.Helper()
	places := map[string]string{
		"state": readFile(t, w.statePath()), "trace log": readFile(t, filepath.Join(w.dir, "trace.log")), "output": strings.Join(texts, "\n"),
	}
	equal(t, "the trace log has the provider's lines", strings.Contains(places["trace log"], "step done"), true)
	saved, err := zip.OpenReader(filepath.Join(w.dir, planFile))
	must(t, err)
	defer saved.Close()
	for _, f := range saved.File {
		data, err := fs.ReadFile(saved, f.Name)
		must(t, err)
		places["saved plan's "+f.Name] = string(data)
	}
	for place, text := range places {
		for _, s := range secrets {
			equal(t, s+" is in the "+place, strings.Contains(text, s), false)
		}
	}
}
