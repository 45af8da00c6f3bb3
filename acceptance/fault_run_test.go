//go:build lab

package acceptance

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

// running is an apply under way, which a test can watch and hold still.
type running struct {
	cmd          *exec.Cmd
	progressFile string
	provider     *os.Process
	// outcome is set once ended is closed.
	ended   chan struct{}
	outcome result
}

// start begins an apply with an empty progress file.
func (w *workspace) start(t *testing.T, c config) *running {
	t.Helper()
	w.write(t, c)
	r := &running{cmd: w.command("apply", "-auto-approve"), progressFile: writeFile(t, c.Provider.Progress, "", 0o600), ended: make(chan struct{})}
	var stdout, stderr strings.Builder
	r.cmd.Stdout, r.cmd.Stderr = &stdout, &stderr
	must(t, r.cmd.Start())
	go func() {
		err := r.cmd.Wait()
		r.outcome = result{"apply", stdout.String(), stderr.String(), r.cmd.ProcessState.ExitCode(), err}
		close(r.ended)
	}()
	t.Cleanup(func() {
		r.thaw()
		_ = r.cmd.Process.Signal(os.Interrupt) // it has ended, unless the test failed
		<-r.ended
	})
	return r
}

func (r *running) wait() result {
	<-r.ended
	return r.outcome
}

// goesOn pauses for a moment, and reports whether the apply is still under way.
func (r *running) goesOn() bool {
	select {
	case <-r.ended:
		return false
	case <-time.After(3 * time.Millisecond):
		return true
	}
}

func (r *running) progress(t *testing.T) string { return readFile(t, r.progressFile) }

// inStep reports whether the lines show a step as begun and not ended.
func inStep(progress, host, step string) bool {
	has := func(status string) bool { return strings.Contains(progress, ": "+host+": "+step+" "+status) }
	return has("started") && !has("done") && !has("failed")
}

// freeze holds the provider still, so that it cannot leave its step while a
// fault is made. It reports false if the provider has gone.
func (r *running) freeze() bool {
	if r.provider == nil {
		r.provider = providerOf(r.cmd.Process.Pid)
	}
	return r.provider != nil && r.provider.Signal(syscall.SIGSTOP) == nil
}

func (r *running) thaw() {
	if r.provider != nil {
		_ = r.provider.Signal(syscall.SIGCONT) // it may have been killed
	}
}

// providerOf finds the provider among a CLI's children.
func providerOf(cli int) *os.Process {
	stats, _ := filepath.Glob("/proc/[0-9]*/stat") // the pattern is well formed
	for _, path := range stats {
		stat, _ := os.ReadFile(path) // processes come and go
		// The fields are the ID, the name cut to 15 bytes, the state and the parent.
		f := strings.Fields(string(stat))
		if len(f) > 3 && f[1] == "(terraform-provi)" && f[2] != "Z" && f[3] == fmt.Sprint(cli) {
			pid, _ := strconv.Atoi(f[0])
			process, _ := os.FindProcess(pid) // never fails on Unix
			return process
		}
	}
	return nil
}
