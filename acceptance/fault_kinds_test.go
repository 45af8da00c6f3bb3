//go:build lab

package acceptance

import (
	"os"
	"testing"
	"time"
)

type faultKind string

const (
	ctrlC     faultKind = "Ctrl-C"
	killed    faultKind = "kill -9"
	cut       faultKind = "cut connection"
	powerLoss faultKind = "power loss"
	fullDisk  faultKind = "full disk"
)

// faultKinds has those first that are surest to end a run, which leaves its step to the next fault.
var faultKinds = []faultKind{ctrlC, killed, powerLoss, fullDisk, cut}

// inject makes a fault while the provider is frozen, and lets it go on. It
// reports false if there was nothing left for the fault to act on.
func (o *ordeal) inject(t *testing.T, r *running, f fault) bool {
	t.Helper()
	defer r.thaw()
	switch f.kind {
	case ctrlC:
		began := time.Now()
		must(t, r.cmd.Process.Signal(os.Interrupt))
		r.thaw()
		r.wait()
		took := time.Since(began).Round(time.Millisecond)
		t.Logf("Ctrl-C returned in %s", took)
		equal(t, "Ctrl-C returned within 5 s", took <= 5*time.Second, true)
		for _, host := range o.hosts {
			equal(t, "lock on "+host+" after Ctrl-C", o.sh(t, host, "cat /run/lock/ctl 2>/dev/null || :"), "")
		}
	case killed:
		must(t, r.provider.Kill())
	case cut:
		return o.cutConnections(t, f.host)
	case powerLoss:
		must(t, o.lab.Stop(o.ctx, f.host))
		r.thaw()
		must(t, o.lab.StartUntilSSH(o.ctx, f.host))
	case fullDisk:
		return o.fillDisk(t, f.host)
	}
	return true
}

// cutConnections ends the sshd processes that serve a host's connections, and
// reports whether there were any. The commands that they started are left.
func (s *site) cutConnections(t *testing.T, host string) bool {
	t.Helper()
	return s.sh(t, host, `
		for monitor in $(pgrep -P "$(systemctl show -P MainPID ssh)" sshd); do
			kill -9 "$monitor" $(pgrep -P "$monitor" sshd) 2>/dev/null || :
			echo "$monitor"
		done`) != ""
}

// ownDisk moves the provider's directory on a host to a tmpfs, which fillDisk
// can shrink. The function that it returns moves it back.
func (s *site) ownDisk(t *testing.T, host string) (restore func()) {
	t.Helper()
	s.sh(t, host, `
		mkdir -p /var/lib/cargoship
		mv /var/lib/cargoship /var/lib/aside
		mkdir /var/lib/cargoship
		mount -t tmpfs -o size=2g,mode=755 tmpfs /var/lib/cargoship
		cp -a /var/lib/aside/. /var/lib/cargoship
		rm -r /var/lib/aside`)
	return func() {
		s.sh(t, host, `
			cp -a /var/lib/cargoship /var/lib/aside
			umount -l /var/lib/cargoship
			mv -T /var/lib/aside /var/lib/cargoship
			rmdir --ignore-fail-on-non-empty /var/lib/cargoship`)
	}
}

// fillDisk shrinks that tmpfs to what it holds, and reports whether a write then fails.
func (s *site) fillDisk(t *testing.T, host string) bool {
	t.Helper()
	return s.sh(t, host, `
		cd /var/lib/cargoship
		for _ in $(seq 50); do
			used=$(df -k --output=used . | tail -n 1)
			[ "$used" -gt 0 ] && mount -o "remount,size=$((used))k" "$PWD" 2>/dev/null || { sleep 0.1; continue; }
			head -c 1 /dev/zero >trial 2>/dev/null || full=yes
			rm -f trial
			[ -z "$full" ] || break
		done
		echo "$full"`) == "yes"
}
