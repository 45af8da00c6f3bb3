//go:build lab

package acceptance

import (
	"os"
	"strings"
	"testing"

	"terraform-provider-cargoship/lab"
)

const (
	payloadFiles = 6
	payloadSize  = 20_000_000
)

// slowUploads makes each upload take a while to be put on disk, so that a run can be stopped between two.
const slowUploads = `printf '#!/bin/sh\ncase $* in */staging/*) sleep 2 ;; esac\nexec /usr/bin/sync "$@"\n' >/usr/local/bin/sync; chmod +x /usr/local/bin/sync`

// swapBinary changes a byte of the engine, and keeps its size, time and inode.
const swapBinary = `systemctl stop k3s-agent; file=/usr/local/bin/k3s; touch -r $file /run/time
printf X | dd of=$file bs=1 seek=$(($(stat -c %s $file) - 1)) conv=notrunc status=none
touch -r /run/time $file; systemctl start k3s-agent`

// TestCostsToHosts pins counts that make bench would show only as times.
func TestCostsToHosts(t *testing.T) {
	t.Parallel()
	s, hosts := newSite(t, rancher("k3s"), "cost", lab.Options{Controllers: 1, Workers: 1}), []string{"c1", "w1"}
	var err error
	s.pkg, err = lab.PayloadPackage(s.ctx, s.path("package"), payloadFiles, payloadSize)
	must(t, err)
	c := s.config(hosts...).with(t, func(c *config) { c.Provider.ConnectTimeout = patientTimeout })
	ws := s.workspace(t, "main", c)

	t.Run("finished files are not sent again", func(t *testing.T) {
		s.sh(t, "w1", slowUploads)
		apply := ws.command("apply", "-auto-approve")
		must(t, apply.Start())
		s.eventually(t, func() error {
			_, err := s.lab.Exec(s.ctx, "w1", nil, "sh", "-c", "ls /var/lib/cargoship/staging | grep -qv '[.]'")
			return err
		})
		must(t, apply.Process.Signal(os.Interrupt))
		equal(t, "the apply was stopped", apply.Wait() != nil, true)
		s.sh(t, "w1", "rm /usr/local/bin/sync; while pgrep -x sleep; do /usr/bin/timeout 0.3 tail -f /dev/null || :; done")
		// An upload that had all its bytes goes on to check them.
		s.eventually(t, func() error {
			_, err := s.lab.Exec(s.ctx, "w1", nil, "sh", "-c", `! pgrep -x 'sudo|sync|sha256sum|truncate|mv'`)
			return err
		})

		staged, err := s.lab.Staged(s.ctx, "w1", payloadSize)
		must(t, err)
		before, err := s.lab.Received(s.ctx, "w1")
		must(t, err)
		ws.apply(t, c)
		after, err := s.lab.Received(s.ctx, "w1")
		must(t, err)
		equal(t, "some files were finished, and some not", staged > 0 && staged < payloadFiles, true)
		// The engine and the scripts are smaller than one of them.
		equal(t, "files received", int((after-before)/payloadSize), payloadFiles-staged)
	})

	t.Run("a plan is one short command", func(t *testing.T) {
		for _, host := range hosts {
			must(t, s.lab.CountLogins(s.ctx, host))
		}
		ws.tryPlan(t, c, "-detailed-exitcode").mustSucceed(t)
		for _, host := range hosts {
			logins, err := s.lab.Logins(s.ctx, host)
			must(t, err)
			equal(t, "connections to "+host, logins.Connections, 1)
			equal(t, "commands on "+host, logins.Commands, 1)
			t.Logf("%s: %+v", host, logins)
			if logins.Received == 0 || logins.Received > 48<<10 || logins.Sent > 48<<10 {
				t.Errorf("%s received %d bytes and sent %d", host, logins.Received, logins.Sent)
			}
		}
	})

	t.Run("a plan starts few programs on a worker", func(t *testing.T) {
		s.sh(t, "w1", `systemd-run --unit tracer strace -f -qq -z -e trace=execve -e signal=none -o /run/started -p "$(systemctl show -P MainPID ssh)"
			until grep -q '^TracerPid:.[1-9]' "/proc/$(systemctl show -P MainPID ssh)/status"; do sleep 0.1; done`)
		ws.tryPlan(t, c, "-detailed-exitcode").mustSucceed(t)
		// Those before sudo are the login's.
		started := s.sh(t, "w1", `systemctl stop tracer; sed -n '/bin\/sudo"/,$s/.*execve("\([^"]*\)".*/\1/p' /run/started`)
		programs := strings.Fields(started)
		t.Log(programs)
		if len(programs) == 0 || len(programs) > 10 || strings.Contains(started, "sha256sum") || strings.Contains(started, "k3s") {
			t.Errorf("it started %q", programs)
		}
	})

	t.Run("a binary replaced in place is noticed", func(t *testing.T) {
		s.sh(t, "w1", swapBinary)
		equal(t, "changed hosts", ws.plan(t, c).after(t).changedHosts(), "w1")
	})
}
