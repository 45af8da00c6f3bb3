//go:build linux

package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"time"
)

const (
	shimName         = "containerd-shim-runc-v2"
	manifestVariable = "STANDIN_POD_MANIFEST"
)

// component is one control-plane program.
type component struct {
	Name, Path string
	Args       []string
	// Env holds what matters at first start only, so a change to it recreates nothing.
	Env []string
	// Tombstone is written if the program reports that it was removed from the etcd cluster.
	Tombstone string
}

// removalWatch passes a component's log on while looking for etcd's last words.
type removalWatch struct {
	io.Writer
	tombstone string
}

func (w removalWatch) Write(text []byte) (int, error) {
	if w.tombstone != "" && bytes.Contains(text, []byte("permanently removed from the cluster")) {
		if err := write(w.tombstone, ""); err != nil {
			return 0, err
		}
	}
	return w.Writer.Write(text)
}

// runChild runs the component until it exits, ctx ends or this process dies.
func (m component) runChild(ctx context.Context) error {
	// The kernel sends the death signal when the starting thread ends.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	cmd := exec.CommandContext(ctx, m.Path, m.Args...)
	cmd.Env = m.Env
	cmd.Stderr = removalWatch{os.Stderr, m.Tombstone}
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	if m.Name == "etcd" {
		// A leader that is asked to stop hands over first.
		cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
		cmd.WaitDelay = 2 * time.Second
	}
	return errors.Join(fmt.Errorf("%s exited", m.Name), cmd.Run())
}

func runShim(ctx context.Context) error {
	var m component
	if err := json.Unmarshal([]byte(content(os.Getenv(manifestVariable))), &m); err != nil {
		return fmt.Errorf("reading the pod manifest: %w", err)
	}
	return m.runChild(ctx)
}

// podID changes with the version, the arguments and the files that they name.
func (c *config) podID(m component) string {
	state := c.version()
	for _, arg := range m.Args {
		state += "\n" + arg
		if key, path, _ := strings.Cut(arg, "="); strings.HasSuffix(key, "file") || strings.HasSuffix(key, "config") {
			state += content(path)
		}
	}
	return m.Name + "." + digest(state)[:32]
}

// shimID returns the pod that a process holds, if it is a shim.
func shimID(pid int) string {
	argv := strings.Split(content(fmt.Sprintf("/proc/%d/cmdline", pid)), "\x00")
	if len(argv) < 5 || filepath.Base(argv[0]) != shimName {
		return ""
	}
	return argv[4]
}

// stopPods ends the component's pods except the one named keep, whose process it returns.
func stopPods(name, keep string) (kept int) {
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		switch id := shimID(pid); {
		case !strings.HasPrefix(id, name+"."):
		case id == keep:
			kept = pid
		case syscall.Kill(pid, syscall.SIGTERM) == nil:
			for shimID(pid) == id {
				time.Sleep(20 * time.Millisecond)
			}
		}
	}
	return kept
}

func (c *config) podManifest(name string) string {
	return c.data("agent/pod-manifests/" + name + ".yaml")
}

func (c *config) removePods() (err error) {
	for _, name := range []string{"kube-scheduler", "kube-controller-manager", "kube-apiserver", "etcd", proxyName} {
		stopPods(name, "")
		err = errors.Join(err, os.RemoveAll(c.podManifest(name)))
	}
	return err
}

// runPod adopts or starts the component under a shim, and leaves it running when ctx ends.
func (c *config) runPod(ctx context.Context, m component) error {
	id, logPath := c.podID(m), "/var/log/pods/kube-system_"+m.Name+"-standin/"+m.Name+"/0.log"
	if err := writeJSON(c.podManifest(m.Name), m); err != nil {
		return err
	}
	if pid := stopPods(m.Name, id); pid != 0 {
		for shimID(pid) == id && pause(ctx, 200*time.Millisecond) {
			continue
		}
		return fmt.Errorf("%s exited: see %s", m.Name, logPath)
	}
	if err := os.MkdirAll(filepath.Dir(logPath), 0o755); err != nil {
		return err
	}
	logFile, err := os.Create(logPath)
	if err != nil {
		return err
	}
	defer logFile.Close()
	cmd := exec.Command(c.binDir()+"/"+shimName, "-namespace", "k8s.io", "-id", id, "-address", "/run/k3s/containerd/containerd.sock")
	cmd.Env = []string{manifestVariable + "=" + c.podManifest(m.Name)}
	cmd.Stderr = logFile
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := cmd.Start(); err != nil {
		return err
	}
	exited := make(chan error, 1)
	go func() { exited <- cmd.Wait() }()
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-exited:
		text := content(logPath)
		return fmt.Errorf("%s exited: %s", m.Name, text[max(0, len(text)-600):])
	}
}
