//go:build lab

package acceptance

import (
	"strings"
	"testing"
)

// sudoer adds a user to both hosts, and has every call of sudo noted in the journal.
func (a *access) sudoer(t *testing.T, user, sudoers string) {
	t.Helper()
	for _, host := range []string{"c1", "w1"} {
		a.sh(t, host, `useradd -m "$1"; echo "$1:$2" | chpasswd; echo "$3" >"/etc/sudoers.d/$1"
cp -p /etc/ssh/authorized_keys/ops "/etc/ssh/authorized_keys/$1"
printf '#!/bin/sh\nlogger sudo was called\nexec /usr/bin/sudo "$@"\n' >/usr/local/bin/sudo; chmod 755 /usr/local/bin/sudo`, user, secret, sudoers)
	}
}

// pair is a cluster with a host on each transport.
func (a *access) pair(t *testing.T) config {
	return a.config("c1", "w1").with(t, func(c *config) {
		c.Provider.ConnectTimeout, c.Cluster.Hosts["w1"].Transport = patientTimeout, "openssh"
	})
}

func (a *access) sudoPassword(t *testing.T) {
	a.sudoer(t, "careful", "careful ALL=(ALL) ALL")
	a.ws.logIn(t, sshBlock{User: "careful", KeyPath: a.lab.KeyPath, SudoPassword: "${var.secret}"}, a.direct()).mustReachAll(t)
}

func (a *access) sudoRefuses(t *testing.T) {
	a.sudoer(t, "asked", "asked ALL=(ALL) ALL")
	a.sudoer(t, "seated", "Defaults:seated requiretty\nseated ALL=(ALL) NOPASSWD: ALL")
	for _, bad := range []struct {
		user, password, cause string
		guesses               int
	}{
		{"asked", "", "sudo wants a password", 0},
		{"asked", "wrong", "sudo refused the password", 1},
		{"seated", "", "sudo wants a terminal", 0},
	} {
		t.Run(bad.cause, func(t *testing.T) {
			calls, guesses := map[string]func() int{}, map[string]func() int{}
			for _, host := range []string{"c1", "w1"} {
				calls[host], guesses[host] = a.counter(t, host, "^sudo was called"), a.counter(t, host, `sudo:auth\): authentication failure`)
			}
			// An apply that its plan stops shows that nothing is tried again later.
			r := a.ws.tryApply(t, a.pair(t).with(t, func(c *config) { c.Provider.SSH.User, c.Provider.SSH.SudoPassword = bad.user, bad.password }))
			r.mustRefuse(t, `\bc1\b[^:]*: cannot become root: `+bad.cause, `\bw1\b[^:]*: cannot become root: `+bad.cause)
			equal(t, "errors for the one cause", strings.Count(r.stderr, "Error: "), 1)
			equal(t, "the apply began", strings.Contains(r.stdout, "Creating..."), false)
			for host := range calls {
				equal(t, "calls of sudo on "+host, calls[host](), 1)
				equal(t, "wrong passwords on "+host, guesses[host](), bad.guesses)
			}
		})
	}
}
