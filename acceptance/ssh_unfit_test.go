//go:build lab

package acceptance

import (
	"testing"
	"time"
)

const noLogin = `host unreachable: no SSH login within`

// silence suspends sshd on the hosts, whose kernels go on accepting connections.
func (s *site) silence(t *testing.T, hosts ...string) (resume func()) {
	t.Helper()
	send := func(signal string) {
		for _, host := range hosts {
			s.sh(t, host, `kill -s "$1" "$(systemctl show -P MainPID ssh)"`, signal)
		}
	}
	send("STOP")
	return func() { send("CONT") }
}

// promptly fails a run that waits far beyond timeouts of a few seconds. The margin is for a loaded machine.
func promptly(t *testing.T, run func() result) result {
	t.Helper()
	began := time.Now()
	r := run()
	if took := time.Since(began); took > 90*time.Second {
		t.Errorf("it took %s to get %s", took, r)
	}
	return r
}

func (a *access) silentHost(t *testing.T) {
	defer a.silence(t, "c1", "w1")()
	c := a.pair(t).with(t, func(c *config) { c.Provider.ConnectTimeout, c.Cluster.Timeout = "1s", "2s" })
	r := promptly(t, func() result { return a.ws.tryApply(t, c) })
	r.mustWarn(t, `\bc1\b[^:]*: `+noLogin, `\bw1\b[^:]*: `+noLogin)
	r.mustRefuse(t, `\bc1\b.*`+noLogin, `\bw1\b.*`+noLogin, "No host was changed")
	equal(t, "id in state", a.ws.stored(t).ID, "")
}

func (a *access) unfitDataDirectory(t *testing.T) {
	for _, bad := range []struct{ name, dir, options, engineConfig, want string }{
		{"noexec", "/var/lib/rancher", "size=8g,noexec", "", `from /var/lib/rancher/k3s/agent, on /var/lib/rancher\. Mount it without noexec`},
		{"full", "/var/lib/rancher", "size=1m", "", `/var/lib/rancher has 1(\.0)? Mi?B free and needs about \d`},
		{"noexec volume of its own", "/var/lib/rancher/k3s", "size=8g,noexec", "", `on /var/lib/rancher/k3s\. Mount it without noexec`},
		{"noexec elsewhere", "/srv", "size=8g,noexec", "data-dir: /srv/k3s", `from /srv/k3s/agent, on /srv\. Mount it without noexec`},
		{"full elsewhere", "/srv", "size=1m", "data-dir: /srv/k3s", `/srv has 1(\.0)? Mi?B free and needs about \d`},
	} {
		t.Run(bad.name, func(t *testing.T) {
			for _, host := range []string{"c1", "w1"} {
				a.sh(t, host, `mkdir -p "$1"; mount -t tmpfs -o "$2" tmpfs "$1"`, bad.dir, bad.options)
				defer a.sh(t, host, `umount "$1"; rm -rf /var/lib/rancher`, bad.dir)
			}
			a.ws.tryPlan(t, a.pair(t).with(t, func(c *config) { c.Cluster.EngineConfig = bad.engineConfig })).
				mustRefuse(t, `\bc1\b[^:]*: [^:]*`+bad.want, `\bw1\b[^:]*: [^:]*`+bad.want)
		})
	}
}
