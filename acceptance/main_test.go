//go:build lab

// Package acceptance drives the built provider with the real CLIs against lab
// hosts, and judges it by what the hosts and the cluster then say.
//
// ACCEPTANCE_SOAK=1 runs every scenario, on each engine that it is written for.
// ACCEPTANCE_LEDGER=DIR notes what passes there, and skips what is noted.
// ACCEPTANCE_KEEP_LAB=1 keeps the lab and the workspaces of a test that fails.
package acceptance

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"syscall"
	"testing"
	"time"

	"terraform-provider-cargoship/lab"
)

var (
	providerBinary string
	// interrupted ends on Ctrl-C, so that tests fail and take their labs down.
	interrupted context.Context
)

func TestMain(m *testing.M) {
	code, err := runTests(m)
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
	}
	os.Exit(code)
}

func runTests(m *testing.M) (int, error) {
	if err := lab.Supported(); err != nil {
		return 1, err
	}
	var stop context.CancelFunc
	interrupted, stop = signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()

	if err := chooseEngines(); err != nil {
		return 1, err
	}
	dir, err := os.MkdirTemp("", "acceptance-provider-")
	if err != nil {
		return 1, err
	}
	providerBinary = filepath.Join(dir, "terraform-provider-cargoship")
	build := exec.CommandContext(interrupted, "go", "build", "-o", providerBinary, "..")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if out, err := build.CombinedOutput(); err != nil {
		return 1, errors.Join(fmt.Errorf("building the provider: %w\n%s", err, out), os.RemoveAll(dir))
	}
	// All tests start at once, and then take turns for a lab.
	if err := flag.Set("test.parallel", "100"); err != nil {
		return 1, err
	}
	code := m.Run()
	if code != 0 && keepFailed() {
		return code, nil
	}
	return code, os.RemoveAll(dir)
}

// soak is set for the whole matrix of scenarios and engines. Without it each
// scenario runs on a sample, which two cores finish in about half an hour.
func soak() bool { return os.Getenv("ACCEPTANCE_SOAK")+os.Getenv("ACCEPTANCE_OLD") != "" }

// soakOnly leaves a scenario out of the sample.
func soakOnly(t *testing.T) {
	t.Helper()
	if !soak() {
		t.Skip("runs in make test-soak")
	}
}

// sample is the named engines, or in a soak all of them.
func sample(distros ...string) []engine {
	return slices.DeleteFunc(slices.Clone(engines), func(e engine) bool { return !soak() && !slices.Contains(distros, e.distro) })
}

func keepFailed() bool { return os.Getenv("ACCEPTANCE_KEEP_LAB") == "1" }

// testContext ends before `go test -timeout` panics, which would skip every cleanup.
func testContext(t *testing.T) context.Context {
	deadline, ok := t.Deadline()
	if !ok {
		return interrupted
	}
	ctx, cancel := context.WithDeadline(interrupted, deadline.Add(-20*time.Second))
	t.Cleanup(cancel)
	return ctx
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func readFile(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	must(t, err)
	return string(data)
}

func writeFile(t *testing.T, path, content string, mode os.FileMode) string {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o755))
	must(t, os.WriteFile(path, []byte(content), mode))
	return path
}
