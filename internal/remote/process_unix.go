//go:build unix

package remote

import (
	"os/exec"
	"syscall"
)

// detach gives the child its own session. Without a terminal it cannot prompt,
// and Ctrl-C does not cut the connections that releasing the locks needs.
func detach(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
}
