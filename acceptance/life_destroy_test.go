//go:build lab

package acceptance

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"terraform-provider-cargoship/internal/remote"
)

func (l *life) destroyRefused(t *testing.T) {
	l.leavesAlone(t, []string{"c1", "w1"}, func() {
		l.ws.tryApply(t, l.applied, "-destroy").mustRefuse(t, "Destroy refused", "on_destroy")
	})
	l.mustBeWhole(t)
}

func (l *life) replaceRefused(t *testing.T) {
	l.update(t, func(c *config) { c.Cluster.OnDestroy = "uninstall" })
	l.leavesAlone(t, l.members, func() {
		l.ws.tryApply(t, l.applied, "-replace", clusterAddress).mustRefuse(t, "Cluster already exists")
	})
	l.mustBeWhole(t)
}

func (l *life) destroy(t *testing.T) {
	t.Helper()
	l.ws.tryApply(t, l.applied, "-destroy").mustSucceed(t)
	equal(t, "id in state", l.ws.stored(t).ID, "")
}

// The Deployment gives the workers containers, mounts and network namespaces to clear.
func (l *life) uninstall(t *testing.T) {
	l.mustRunDeployment(t)
	l.destroy(t)
	for _, host := range l.members {
		l.mustBeBare(t, l.bare, host)
	}
}

// installMethod is a way to install system packages, of which the first needs the second.
type installMethod struct {
	pkg func(*life, *testing.T) string
	// state prints the test packages and their pins, and installed is what it prints with them in place.
	state, installed string
}

var (
	apt = installMethod{
		pkg: func(l *life, t *testing.T) string {
			return l.systemPackage(t, "apt", l.deb(t, "app", "acceptance-lib"), l.deb(t, "lib", "dpkg"))
		},
		state:     `dpkg-query -W -f '${Package} ${Status}\n' 'acceptance-*' 2>/dev/null || :; apt-mark showhold`,
		installed: "acceptance-app hold ok installed acceptance-lib hold ok installed acceptance-app acceptance-lib app lib",
	}
	// The hosts have the real rpm, dnf and versionlock, and only claim to be Enterprise Linux.
	rpm = installMethod{
		pkg: func(l *life, t *testing.T) string {
			for _, host := range l.members {
				l.sh(t, host, `printf 'ID=rocky\nVERSION_ID=9\n' >/etc/os-release; mkdir -p /etc/dnf/vars; echo 9 >/etc/dnf/vars/releasever`)
			}
			return l.systemPackage(t, "rpm", l.rpm(t, "app", "Requires: acceptance-lib"), l.rpm(t, "lib", ""))
		},
		state:     `rpm -qa --qf '%{NAME}\n' | sort; grep -o '^acceptance-[a-z]*' /etc/dnf/plugins/versionlock.list | sort`,
		installed: "acceptance-app acceptance-lib acceptance-app acceptance-lib app lib",
	}
)

// packageState gives the test packages, their pins, and the files that they installed.
func (l *life) packageState(t *testing.T, host string) string {
	t.Helper()
	return strings.Join(strings.Fields(l.sh(t, host, l.engine.method.state+"; cat /etc/acceptance-*.conf 2>/dev/null || :")), " ")
}

// One create serves for three variations, since each would cost a cluster.
func (l *life) createAgain(t *testing.T) {
	soakOnly(t)
	client, err := exec.LookPath("ssh")
	must(t, err)
	calls := writeFile(t, l.path("ssh-calls"), "", 0o600)
	writeFile(t, l.path("bin", "ssh"), fmt.Sprintf("#!/bin/sh\necho \"$*\" >>%s\nexec %s \"$@\"\n", remote.Quote(calls), remote.Quote(client)), 0o755)
	knownHosts := writeFile(t, l.path("known_hosts"), "", 0o600)

	l.members = []string{"c1", "w1"}
	l.applied = l.config(l.members...).with(t, func(c *config) {
		c.Provider.SSH.Transport, c.Provider.SSH.KnownHostsFile = "openssh", knownHosts
		c.Cluster.Package, c.Cluster.OnDestroy, c.LateHosts = l.engine.method.pkg(l, t), "uninstall", true
	})
	l.ws.apply(t, l.applied)

	l.mustHaveNodes(t, l.members...)
	uid := l.clusterUID(t)
	equal(t, "id in state", l.ws.stored(t).ID, uid)
	equal(t, "the cluster is the earlier one", uid == l.uid, false)
	equal(t, "object of the earlier cluster", l.configMapValue(t, "witness"), "")
	for _, host := range l.members {
		equal(t, "packages on "+host, l.packageState(t, host), l.engine.method.installed)
		equal(t, "ssh was run for "+host, strings.Contains(readFile(t, calls), l.lab.Hosts[host].Address), true)
	}

	known := readFile(t, knownHosts)
	l.onlyReads(t, l.members, func() { l.ws.emptyPlan(t, l.applied) })
	equal(t, "known_hosts after a plan", readFile(t, knownHosts), known)
}

func (l *life) purge(t *testing.T) {
	soakOnly(t)
	l.destroy(t)
	for _, host := range l.members {
		equal(t, "packages on "+host, l.packageState(t, host), "")
		l.mustBeBare(t, l.bare, host)
	}
}
