//go:build lab

package acceptance

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"testing"

	"terraform-provider-cargoship/lab"
)

const (
	// halfLoans has each loan to a host stop after its first megabytes, and stay open.
	halfLoans = `printf '#!/bin/sh\n/usr/bin/ssh "$@" | { head -c 5000000; cat >/dev/null; while ls /run/hold >/dev/null; do sleep 0.2; done; }\n' >/usr/local/bin/ssh
		chmod +x /usr/local/bin/ssh; touch /run/hold`
	// loanTraces prints all that a loan leaves while it lasts.
	loanTraces = `ls -d /run/cargoship-loan-* /var/lib/cargoship/loans /root/.ssh/* /home/ops/.ssh/* 2>/dev/null || :; sha256sum /etc/ssh/authorized_keys/*`
	// secondKeyFile has sshd read a file that is not there yet, as on Debian. Otherwise a loan's key goes beside the operator's.
	secondKeyFile = `echo 'AuthorizedKeysFile /etc/ssh/authorized_keys/%u .ssh/authorized_keys2' >/etc/ssh/sshd_config.d/debian.conf
		mkdir -p /home/ops/.ssh; systemctl restart ssh`
)

func TestHostsPassFilesOn(t *testing.T) {
	t.Parallel()
	const files = 3
	s, hosts := newSite(t, rancher("k3s"), "spread", lab.Options{Controllers: 1, Workers: 4}), []string{"c1", "w1", "w2", "w3", "w4"}
	var err error
	s.pkg, err = lab.PayloadPackage(s.ctx, s.path("package"), files, payloadSize)
	must(t, err)
	c := s.config(hosts...).with(t, func(c *config) {
		c.Provider.ConnectTimeout, c.Provider.Progress = patientTimeout, s.path("progress.log")
	})
	c.Cluster.Hosts["w1"].User = "root"
	ws, untouched := s.workspace(t, "main", c), map[string]string{}
	for i, host := range hosts {
		if untouched[host] = s.sh(t, host, loanTraces); i%2 == 1 {
			s.sh(t, host, secondKeyFile)
		}
	}
	everywhere := func(script string) (out string) {
		for _, host := range hosts {
			out += s.sh(t, host, script)
		}
		return out
	}
	noTraces := func() error {
		for _, host := range hosts {
			if now := s.sh(t, host, loanTraces+"; ls -d /run/cargoship-ticket-* 2>/dev/null || :"); now != untouched[host] {
				return fmt.Errorf("%s has %s", host, now)
			}
		}
		return nil
	}
	// sent applies, and gives the bytes that the runner has sent. All hosts then have the payload.
	sent := func(t *testing.T, dir string) int64 {
		before, err := s.lab.Uplinked()
		must(t, err)
		ws.apply(t, c)
		after, err := s.lab.Uplinked()
		must(t, err)
		const sums = `cd "$1" && sha256sum *`
		want := s.command(t, "", nil, "sh", "-c", sums, "sh", s.path(dir, "payload"))
		for _, host := range hosts {
			equal(t, "the files on "+host, s.sh(t, host, sums, lab.PayloadDir), strings.TrimSpace(want))
		}
		must(t, noTraces())
		t.Logf("the runner sent %d MB", (after-before)/1e6)
		return after - before
	}

	t.Run("a loan opens nothing else, and ends with a killed run", func(t *testing.T) {
		everywhere(halfLoans)
		r, borrower := ws.start(t, c), ""
		s.eventually(t, func() error {
			for _, borrower = range hosts {
				if s.sh(t, borrower, `pgrep -fx 'sleep 0.2' || :`) != "" {
					return nil
				}
			}
			return errors.New("no loan is half done")
		})
		// The borrower's own command line, with something else asked of the lender.
		const again = `set -- $(pgrep -fa '^/bin/sh /usr/local/bin/ssh' | head -n 1 | cut -d' ' -f4-)
			timeout 3 /usr/bin/ssh "$@" 'echo a shell' || :; /usr/bin/ssh -W 127.0.0.1:22 "$@" 2>&1 || :`
		if said := s.sh(t, borrower, again); strings.Contains(said, "a shell") || !strings.Contains(said, "stdio forwarding failed") {
			t.Errorf("the loan's key got %q", said)
		}
		key := strings.Split(readFile(t, s.lab.KeyPath), "\n")[2]
		equal(t, "files with the operator's key", s.sh(t, borrower, `grep -rlF -D skip -e "$1" /run/cargoship* /var/lib/cargoship /root /home || :`, key), "")
		equal(t, "the provider was caught", r.freeze(), true)
		must(t, r.provider.Kill())
		r.wait()
		everywhere("rm /run/hold /usr/local/bin/ssh; rm -f /run/lock/ctl")
		s.eventually(t, noTraces)
	})
	t.Run("the next run goes on from there, and the package crosses the uplink once", func(t *testing.T) {
		bytes := sent(t, "package")
		size, err := strconv.ParseInt(s.sh(t, "c1", `echo $(($(sed -n 's/.*"stamp": "\([0-9]*\).*/\1 +/p' /var/lib/cargoship/record.json) 0))`), 10, 64)
		if must(t, err); bytes > size+payloadSize {
			t.Errorf("the runner sent %d bytes, and the controller's files have %d", bytes, size)
		}
		s.mustHaveNodes(t, hosts...)
	})
	t.Run("a host that gets nothing right from its peers gets it from the runner", func(t *testing.T) {
		c.Cluster.Package, err = lab.PayloadPackage(s.ctx, s.path("other"), files, payloadSize+1)
		must(t, err)
		c.Cluster.WorkerConcurrency = "100%"
		s.sh(t, "w1", `printf '#!/bin/sh\n/usr/bin/ssh "$@" | tr a b\n' >/usr/local/bin/ssh; chmod +x /usr/local/bin/ssh`)
		s.sh(t, "w2", "iptables -A OUTPUT -p tcp --dport 22 -j DROP")
		s.sh(t, "w3", "rm /usr/bin/ssh")
		// What a loss of power in the middle of a loan leaves.
		s.sh(t, "w4", `keys=/etc/ssh/authorized_keys/ops; echo $keys >/var/lib/cargoship/loans
			echo 'restrict,command="cat /run/cargoship-loan-OLD" ecdsa-sha2-nistp256 AAAA' >>$keys`)
		if bytes := sent(t, "other"); bytes < 2*files*payloadSize {
			t.Errorf("the runner sent only %d bytes", bytes)
		}
	})
}
