//go:build !unix

package remote

import "os/exec"

// detach has nothing to do where the transports that start processes are refused.
func detach(*exec.Cmd) {}
