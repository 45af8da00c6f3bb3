package lab

import (
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/netip"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"
)

const bootTimeout = 3 * time.Minute

//go:embed scripts/boot.sh
var bootScript string

// Exec runs a command as root on a host, without SSH, and returns its standard output. stdin may be nil.
// When the command fails, the error quotes its standard error and wraps an [exec.ExitError].
func (l *Lab) Exec(ctx context.Context, host string, stdin io.Reader, argv ...string) (string, error) {
	cmd, err := l.Command(ctx, host, argv...)
	if err != nil {
		return "", err
	}
	cmd.Stdin = stdin
	return output(cmd, fmt.Sprintf("running %q on %s", argv, host))
}

// Command is Exec for a caller that wants to connect the streams itself.
func (l *Lab) Command(ctx context.Context, host string, argv ...string) (*exec.Cmd, error) {
	if _, err := l.hostAddress(host); err != nil {
		return nil, err
	}
	if !exists(filepath.Join(l.runcRoot(), host)) {
		return nil, fmt.Errorf("host %s is stopped: power it on with `lab start %s %s`", host, l.Name, host)
	}
	args := slices.Concat([]string{"--root", l.runcRoot(), "exec"}, execCgroupFlags(), []string{host}, argv)
	return command(ctx, "runc", args...), nil
}

// Stop cuts a host's power: its processes die without warning, its address goes silent, and its disk stays.
func (l *Lab) Stop(ctx context.Context, host string) error {
	if _, err := l.hostAddress(host); err != nil {
		return err
	}
	// The cable goes first, or the kernel would close the host's connections politely.
	if err := l.unplug(ctx, host); err != nil {
		return fmt.Errorf("stopping %s: %w", host, err)
	}
	if err := l.kill(ctx, host); err != nil {
		return fmt.Errorf("stopping %s: %w", host, err)
	}
	return nil
}

// Start powers a host on, unless it is running, and returns once all its units have started.
func (l *Lab) Start(ctx context.Context, host string) error {
	if err := l.powerOn(ctx, host); err != nil {
		return err
	}
	// A host with a failed unit has booted all the same.
	return l.waitFor(ctx, host, `systemctl is-system-running --wait | grep -x -e running -e degraded`)
}

// StartUntilSSH returns as soon as the host accepts logins, since an engine that waits for quorum holds up the rest of a boot.
func (l *Lab) StartUntilSSH(ctx context.Context, host string) error {
	if err := l.powerOn(ctx, host); err != nil {
		return err
	}
	return l.waitFor(ctx, host, `systemctl is-active ssh && test ! -e /run/nologin`)
}

func (l *Lab) powerOn(ctx context.Context, host string) error {
	addr, err := l.hostAddress(host)
	if err != nil {
		return err
	}
	if !l.running(ctx, host) {
		// A host that shut itself down leaves its container and namespace behind.
		if err := l.Stop(ctx, host); err != nil {
			return err
		}
		if err := l.boot(ctx, host, addr); err != nil {
			return fmt.Errorf("starting %s: %w", host, err)
		}
	}
	return nil
}

// Rebuild replaces a host with a fresh machine, with new host keys, at the same address.
func (l *Lab) Rebuild(ctx context.Context, host string) error {
	if err := l.Stop(ctx, host); err != nil {
		return err
	}
	if err := l.createDisk(ctx, host); err != nil {
		return fmt.Errorf("creating the disk of %s: %w", host, err)
	}
	return l.Start(ctx, host)
}

func (l *Lab) boot(ctx context.Context, host string, addr netip.Addr) error {
	if err := checkDelegation(); err != nil {
		return err
	}
	if err := l.plug(ctx, host, addr); err != nil {
		return err
	}
	config, err := json.Marshal(l.containerSpec(host))
	if err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(l.hostDir(host), "config.json"), config, 0o600); err != nil {
		return err
	}
	// Neither ctx nor Ctrl-C may interrupt runc, which could then leave a process that it has no record of.
	// flock holds the lock, not this process, because the boot goes on if this process is killed.
	cmd := command(context.WithoutCancel(ctx), "flock", "--shared", "--close", l.bootLock(), "unshare", "--mount",
		"sh", "-c", bootScript, "boot.sh", l.image, l.hostDir(host), l.runcRoot(), host)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	_, err = output(cmd, "boot.sh")
	return err
}

// waitFor runs a script on a host that is booting, until it succeeds.
func (l *Lab) waitFor(ctx context.Context, host, script string) error {
	ctx, cancel := context.WithTimeout(ctx, bootTimeout)
	defer cancel()
	for {
		_, err := l.Exec(ctx, host, nil, "sh", "-c", script)
		if err == nil {
			return nil
		}
		if ctx.Err() != nil {
			return fmt.Errorf("waiting for %s to boot: %w (last: %w)", host, ctx.Err(), err)
		}
		if !l.running(context.WithoutCancel(ctx), host) {
			console, _ := os.ReadFile(filepath.Join(l.hostDir(host), "console.log"))
			return fmt.Errorf("host %s died while booting: %s", host, console)
		}
		time.Sleep(200 * time.Millisecond)
	}
}

func (l *Lab) running(ctx context.Context, host string) bool {
	out, err := output(command(ctx, "runc", "--root", l.runcRoot(), "state", host), "runc state")
	var state struct {
		Status string `json:"status"`
	}
	return err == nil && json.Unmarshal([]byte(out), &state) == nil && state.Status == "running"
}

// kill ends a host's processes and removes its cgroups.
func (l *Lab) kill(ctx context.Context, host string) error {
	var err error
	// runc gives up after ten seconds, which a busy host can take to die.
	for range 3 {
		if !exists(filepath.Join(l.runcRoot(), host)) {
			return nil
		}
		if err = run(ctx, "runc", "--root", l.runcRoot(), "delete", "--force", host); err == nil {
			break
		}
	}
	return err
}

// bootLock is shared by the boots in progress, and taken exclusively to remove the lab.
func (l *Lab) bootLock() string { return filepath.Join(l.dir, "boot.lock") }

func (l *Lab) runcRoot() string { return filepath.Join(l.dir, "runc") }

func (l *Lab) hostAddress(host string) (netip.Addr, error) {
	if host == balancerHost {
		return netip.ParseAddr(l.LoadBalancer)
	}
	h, ok := l.Hosts[host]
	if !ok {
		return netip.Addr{}, fmt.Errorf("lab %q has no host %q: it has %s", l.Name, host,
			strings.Join(slices.Sorted(maps.Keys(l.Hosts)), ", "))
	}
	return netip.ParseAddr(h.Address)
}

// Reboots does for a host what firmware would: it powers it on again each time that it has shut itself down, until ctx ends.
func (l *Lab) Reboots(ctx context.Context, host string) error {
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(time.Second):
		}
		if uncut := context.WithoutCancel(ctx); exists(filepath.Join(l.runcRoot(), host)) && !l.running(uncut, host) {
			if err := l.Start(uncut, host); err != nil {
				return err
			}
		}
	}
}
