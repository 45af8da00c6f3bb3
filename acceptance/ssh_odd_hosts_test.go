//go:build lab

package acceptance

import (
	"cmp"
	"os"
	"strings"
	"testing"

	"terraform-provider-cargoship/lab"
)

// makeOdd gives ops the login shell $1, and the host every habit that breaks a careless script.
const makeOdd = `usermod -s "$1" ops
printf 'echo "Welcome"; printf "no newline"; echo "a complaint" >&2; umask 077; export PATH=/nowhere\n' | tee ~ops/.zshenv >~ops/.bashrc
printf 'echo "Welcome"; echo -n "no newline"; umask 077; setenv PATH /nowhere\n' >~ops/.tcshrc
echo 'Authorised use only' >/etc/ssh/banner
echo 'Defaults umask=0077, umask_override, secure_path=/nowhere' >/etc/sudoers.d/strict
rm -f /usr/bin/python* /usr/bin/curl /usr/bin/wget
mount -t tmpfs -o noexec,mode=1777 tmpfs /tmp
mount -t tmpfs -o noexec,mode=1777 tmpfs /var/tmp`

// holdStart keeps the engine from starting until /run/released exists.
const holdStart = `mkdir -p "/run/systemd/system/$1.service.d"
printf '[Service]\nExecStartPre=/bin/sh -c "touch /run/held; until [ -e /run/released ]; do sleep 0.2; done"\n' >"/run/systemd/system/$1.service.d/hold.conf"`

// dropLogins ends the two processes that sshd has for each connection.
const dropLogins = `monitors=$(pgrep -d, -P "$(systemctl show -P MainPID ssh)")
kill -KILL $(pgrep -P "$monitors") $(echo "$monitors" | tr , ' ') || :`

func TestOddHostsMakeACluster(t *testing.T) {
	t.Parallel()
	s, hosts := newSite(t, rancher("k3s"), "odd", lab.Options{Controllers: 1, Workers: 2}), []string{"c1", "w1", "w2"}
	// As on Enterprise Linux. Unlike dash, it complains of a locale that is not installed.
	s.sh(t, "w2", "ln -sf bash /usr/bin/sh")
	for host, shell := range map[string]string{"c1": "/usr/bin/tcsh", "w1": "/usr/bin/zsh", "w2": "/bin/bash"} {
		s.sh(t, host, makeOdd, shell)
		s.configureSSHD(t, host, "DisableForwarding yes", "MaxSessions 1", "Banner /etc/ssh/banner", "SetEnv LANG=de_DE.UTF-8 LC_ALL=de_DE.UTF-8")
	}
	s.sh(t, "c1", holdStart, "k3s-server")
	bare := s.snapshot(t, hosts...)
	c := s.config(hosts...).with(t, func(c *config) {
		c.Provider.ConnectTimeout, c.Cluster.OnDestroy, c.Cluster.Hosts["w1"].Transport = patientTimeout, "uninstall", "openssh"
		c.Provider.Progress = s.path("progress.log")
	})
	ws := s.workspace(t, "main", c)
	s.sshConfig(t, "")

	// The workers lose their connections while they wait for the controller.
	var created result
	done := make(chan struct{})
	go func() {
		defer close(done)
		created = ws.run("apply", "-auto-approve")
	}()
	s.eventually(t, func() error {
		select {
		case <-done:
			t.Fatalf("the engine was never started by %s", created)
		default:
		}
		_, err := s.lab.Exec(s.ctx, "c1", nil, "test", "-e", "/run/held")
		progress, _ := os.ReadFile(c.Provider.Progress) // it is there once a step has begun
		return cmp.Or(err, errorUnless(strings.Count(string(progress), "configure done") == len(hosts), "a host is still being set up"))
	})
	again := map[string]func() int{}
	for _, host := range hosts[1:] {
		again[host] = s.counter(t, host, "^Accepted ")
		s.sh(t, host, dropLogins)
	}
	s.sh(t, "c1", "touch /run/released")
	<-done
	created.mustSucceed(t)
	for host, count := range again {
		equal(t, host+" was logged in to again", count() > 0, true)
	}
	s.mustHaveNodes(t, hosts...)
	for _, host := range hosts {
		equal(t, "modes on "+host, s.sh(t, host, "stat -c %a /usr/local/bin/k3s /etc/rancher/k3s/config.yaml | xargs"), "755 600")
	}
	settled := ws.tryPlan(t, c, "-detailed-exitcode").mustSucceed(t)
	equal(t, "a host went unobserved", strings.Contains(settled.stdout, "could not be observed"), false)

	resume := s.silence(t, hosts...)
	hasty := c.with(t, func(c *config) { c.Provider.ConnectTimeout = "1s" })
	silent := []string{`\bc1\b[^:]*: ` + noLogin, `\bw1\b[^:]*: ` + noLogin, `\bw2\b[^:]*: ` + noLogin}
	promptly(t, func() result { return ws.tryPlan(t, hasty) }).mustSucceed(t).mustWarn(t, silent...)
	promptly(t, func() result { return ws.tryApply(t, hasty, "-destroy") }).mustRefuse(t, append(silent, "stays in state")...)
	equal(t, "id in state", ws.stored(t).ID, s.clusterUID(t))
	resume()

	defer s.silence(t, "w2")()
	c.Provider.ConnectTimeout = "15s"
	promptly(t, func() result { return ws.tryApply(t, c, "-destroy", "-refresh=false") }).mustSucceed(t).
		mustWarn(t, `\bw2\b[^:]*: `+noLogin, "still installed")
	equal(t, "id in state", ws.stored(t).ID, "")
	s.mustBeBare(t, bare, "c1")
	s.mustBeBare(t, bare, "w1")
}
