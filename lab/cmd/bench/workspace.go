//go:build linux

package main

import (
	"bytes"
	_ "embed"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"terraform-provider-cargoship/lab"
)

//go:embed main.tf
var module []byte

// variables are those of main.tf.
type variables struct {
	Package      string              `json:"package"`
	KeyPath      string              `json:"key_path"`
	LoadBalancer string              `json:"load_balancer"`
	Hosts        map[string]lab.Host `json:"hosts"`
}

// workspace is a directory with one cluster, driven with the real tofu.
type workspace struct {
	*bench
	path, tofu string
}

func (b *bench) workspace(name, pkg string, hosts map[string]lab.Host) (*workspace, error) {
	tofu, err := lab.Tool(b.ctx, "tofu")
	if err != nil {
		return nil, err
	}
	w := &workspace{bench: b, path: filepath.Join(b.dir, name), tofu: tofu}
	if err := os.Mkdir(w.path, 0o700); err != nil {
		return nil, err
	}
	if err := os.WriteFile(w.file("main.tf"), module, 0o600); err != nil {
		return nil, err
	}
	if err := w.configure(pkg, hosts); err != nil {
		return nil, err
	}
	return w, finish(w.command("init"))
}

func (w *workspace) file(name string) string { return filepath.Join(w.path, name) }

func (w *workspace) configure(pkg string, hosts map[string]lab.Host) error {
	data, err := json.Marshal(variables{pkg, w.lab.KeyPath, w.lab.LoadBalancer, hosts})
	if err != nil {
		return err
	}
	return os.WriteFile(w.file("terraform.tfvars.json"), data, 0o600)
}

func (w *workspace) command(verb string, args ...string) *exec.Cmd {
	cmd := w.program(w.tofu, append([]string{verb, "-no-color", "-input=false"}, args...)...)
	cmd.Dir = w.path
	return cmd
}

func (w *workspace) apply() *exec.Cmd { return w.command("apply", "-auto-approve") }

// emptyPlan is a plan that fails unless it has no change and observes every host.
func (w *workspace) emptyPlan(args ...string) func() error {
	return func() error {
		cmd := w.command("plan", append(args, "-detailed-exitcode")...)
		out, err := output(cmd)
		if err == nil && strings.Contains(out, "Warning:") {
			return fmt.Errorf("the plan warns:\n%s", out)
		}
		return err
	}
}

// program runs with a home of its own, and so with none of the operator's keys, caches or settings.
func (b *bench) program(name string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(b.ctx, name, args...)
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + b.dir, "LC_ALL=C.UTF-8", "TF_CLI_CONFIG_FILE=" + b.cliConfig}
	// A killed CLI would leave its provider running.
	cmd.Cancel, cmd.WaitDelay = func() error { return cmd.Process.Signal(os.Interrupt) }, 10*time.Second
	return cmd
}

func finish(cmd *exec.Cmd) error {
	_, err := output(cmd)
	return err
}

func output(cmd *exec.Cmd) (string, error) {
	wait, err := start(cmd)
	if err != nil {
		return "", err
	}
	return wait()
}

// start returns a function that waits for the command and gives all that it printed.
func start(cmd *exec.Cmd) (wait func() (string, error), err error) {
	var out bytes.Buffer
	cmd.Stdout, cmd.Stderr = &out, &out
	return func() (string, error) {
		if err := cmd.Wait(); err != nil {
			return "", fmt.Errorf("%s: %w\n%s", cmd, err, out.Bytes()[max(0, out.Len()-4000):])
		}
		return out.String(), nil
	}, cmd.Start()
}
