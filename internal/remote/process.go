package remote

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"runtime"
)

// runProcess connects the exchange to a child process and returns its status,
// which is negative if a signal ended it.
func runProcess(ctx context.Context, x *exchange, systemSSH bool, name string, args ...string) (int, error) {
	cmd := command(ctx, name, args...)
	stdin, inErr := cmd.StdinPipe()
	stdout, outErr := cmd.StdoutPipe()
	stderr, errErr := cmd.StderrPipe()
	if err := errors.Join(inErr, outErr, errErr, cmd.Start()); err != nil {
		return 0, fmt.Errorf("starting %s: %w", name, err)
	}
	// Processes that cannot be signalled, such as root's, may hold the pipes open.
	defer context.AfterFunc(ctx, func() { _, _, _ = stdin.Close(), stdout.Close(), stderr.Close() })()
	go x.feed(stdin, systemSSH)
	x.drain(stdout, stderr)
	if err := cmd.Wait(); cmd.ProcessState == nil {
		return 0, fmt.Errorf("waiting for %s: %w", name, err)
	}
	return cmd.ProcessState.ExitCode(), nil
}

// command prepares a child that ends, with its own children, when ctx does.
func command(ctx context.Context, name string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, name, args...)
	detach(cmd)
	return cmd
}

// localLink runs commands on this machine.
type localLink struct{}

func newLocalLink() (link, error) {
	if runtime.GOOS == "windows" {
		return nil, errors.New(`transport "local" needs a POSIX system, and this is Windows`)
	}
	return localLink{}, nil
}

func (localLink) exec(ctx context.Context, x *exchange) (int, error) {
	return runProcess(ctx, x, false, "/bin/sh", "-c", bootstrap)
}

func (localLink) hostKey() string { return "" }
func (localLink) viaKey() string  { return "" }
func (localLink) alive() bool     { return true }
func (localLink) close()          {}
