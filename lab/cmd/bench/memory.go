//go:build linux

package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// measureMemory runs the CLI, and reports the most that any provider it started held in memory.
func (b *bench) measureMemory(what string, cli *exec.Cmd) error {
	return b.measureMemoryWithin(200, what, cli)
}

func (b *bench) measureMemoryWithin(limit float64, what string, cli *exec.Cmd) error {
	wait, err := start(cli)
	if err != nil {
		return err
	}
	done := make(chan error)
	go func() {
		_, err := wait()
		done <- err
	}()
	began, peak := time.Now(), 0.0
	for tick := time.Tick(10 * time.Millisecond); ; {
		select {
		case <-tick:
			peak = max(peak, peakOfChildren(cli.Process.Pid))
		case err := <-done:
			if err == nil && peak == 0 {
				err = errors.New("no provider was seen among the CLI's children in /proc")
			}
			if err == nil {
				b.add("Peak memory, "+what, peak, target{must: limit, aim: 100, unit: "%.0f MB"}, "in a run of %.1f s", time.Since(began).Seconds())
			}
			return err
		}
	}
}

// peakOfChildren is in MB. A process that cannot be read has ended.
func peakOfChildren(pid int) (peak float64) {
	lists, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", pid))
	for _, list := range lists {
		children, _ := os.ReadFile(list)
		for child := range strings.FieldsSeq(string(children)) {
			status, _ := os.ReadFile("/proc/" + child + "/status")
			// Until it has started the provider, a child shares the CLI's memory.
			if _, rest, ok := strings.Cut(string(status), "VmHWM:"); ok && strings.HasPrefix(string(status), "Name:\tterraform-provi") {
				var kB float64
				_, _ = fmt.Sscan(rest, &kB)
				peak = max(peak, kB*1024/1e6)
			}
		}
	}
	return peak
}
