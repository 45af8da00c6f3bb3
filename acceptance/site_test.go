//go:build lab

package acceptance

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"terraform-provider-cargoship/lab"
)

// site is a lab that is up, and the means to run one engine on it.
type site struct {
	ctx    context.Context
	engine engine
	lab    *lab.Lab
	// dir holds the workspaces and whatever else a test makes.
	dir       string
	pkg       string
	cliConfig string
	// witness is the controller whose disk gives the tests their credentials.
	witness string
}

// newSite boots a lab that lasts as long as the test.
func newSite(t *testing.T, e engine, name string, opts lab.Options) *site {
	t.Helper()
	if !slices.ContainsFunc(engines, func(chosen engine) bool { return chosen.distro == e.distro }) {
		t.Skipf("runs on %s, and the packages given are another engine's", e.distro)
	}
	once(t)
	takeTurn(t, name)

	s := &site{ctx: testContext(t), engine: e, witness: "c1"}
	name = fmt.Sprintf("acc-%s-%s-%d", e.distro, name, os.Getpid())
	var err error
	s.pkg = s.release(t, "old")
	s.dir, err = os.MkdirTemp("", name+"-")
	must(t, err)
	t.Cleanup(func() {
		if t.Failed() && keepFailed() {
			t.Logf("kept the lab %s and its workspaces in %s", name, s.dir)
			return
		}
		if err := lab.Down(context.WithoutCancel(s.ctx), name); err != nil {
			t.Error(err)
		}
		must(t, os.RemoveAll(s.dir))
	})
	s.lab, err = lab.Up(s.ctx, name, opts)
	must(t, err)
	s.cliConfig, err = s.lab.CLIConfig(providerBinary)
	must(t, err)
	return s
}

func (s *site) path(elements ...string) string {
	return filepath.Join(append([]string{s.dir}, elements...)...)
}

func (s *site) tool(t *testing.T, name string) string {
	t.Helper()
	path, err := lab.Tool(s.ctx, name)
	must(t, err)
	return path
}

// command runs a program on this machine, and returns all that it printed.
func (s *site) command(t *testing.T, dir string, env []string, argv ...string) string {
	t.Helper()
	cmd := exec.CommandContext(s.ctx, argv[0], argv[1:]...)
	cmd.Dir, cmd.Env = dir, env
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", cmd, err, out)
	}
	return string(out)
}

// runHere is command in the test's own directory and environment.
func (s *site) runHere(t *testing.T, argv ...string) {
	t.Helper()
	s.command(t, "", nil, argv...)
}

// sh runs a script as root on a host, without SSH, and returns its trimmed output.
func (s *site) sh(t *testing.T, host, script string, args ...string) string {
	t.Helper()
	out, err := s.lab.Exec(s.ctx, host, nil, append([]string{"sh", "-ec", script, "sh"}, args...)...)
	must(t, err)
	return strings.TrimSpace(out)
}

// eventually fails the test with the last error if check never passes.
func (s *site) eventually(t *testing.T, check func() error) {
	t.Helper()
	ctx, cancel := context.WithTimeout(s.ctx, 2*time.Minute)
	defer cancel()
	for err := check(); err != nil; err = check() {
		select {
		case <-ctx.Done():
			t.Fatal(err)
		case <-time.After(500 * time.Millisecond):
		}
	}
}
