package lab

import (
	"bytes"
	"context"
	"fmt"
	"os/exec"
	"strings"
	"syscall"
	"time"
)

// command is cancelled with SIGTERM, which lets runc and mmdebstrap pass the signal on and clean up.
func command(ctx context.Context, name string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	cmd.WaitDelay = 10 * time.Second
	return cmd
}

// output runs cmd and returns its standard output. A failure carries what and the end of standard error.
func output(cmd *exec.Cmd, what string) (string, error) {
	const keep = 4000
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); err != nil {
		tail := stderr.Bytes()[max(0, stderr.Len()-keep):]
		return stdout.String(), fmt.Errorf("%s: %w: %s", what, err, bytes.TrimSpace(tail))
	}
	return stdout.String(), nil
}

func run(ctx context.Context, argv ...string) error {
	_, err := output(command(ctx, argv[0], argv[1:]...), strings.Join(argv, " "))
	return err
}

func runScript(ctx context.Context, name, body string, args ...string) error {
	_, err := output(command(ctx, "sh", append([]string{"-c", body, name}, args...)...), name)
	return err
}
