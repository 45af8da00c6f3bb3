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

// debState gives each test package's selection and status, and the files that they installed.
func (l *life) debState(t *testing.T, host string) string {
	t.Helper()
	const script = `dpkg-query -W -f '${Package} ${Status}\n' 'acceptance-*' 2>/dev/null || :; cat /etc/acceptance-*.conf 2>/dev/null || :`
	return strings.Join(strings.Fields(l.sh(t, host, script)), " ")
}

// One create serves for three variations, since each would cost a cluster.
func (l *life) createAgain(t *testing.T) {
	client, err := exec.LookPath("ssh")
	must(t, err)
	calls := writeFile(t, l.path("ssh-calls"), "", 0o600)
	writeFile(t, l.path("bin", "ssh"), fmt.Sprintf("#!/bin/sh\necho \"$*\" >>%s\nexec %s \"$@\"\n", remote.Quote(calls), remote.Quote(client)), 0o755)
	knownHosts := writeFile(t, l.path("known_hosts"), "", 0o600)

	l.members = []string{"c1", "w1"}
	l.applied = l.config(l.members...).with(t, func(c *config) {
		c.Provider.SSH.Transport, c.Provider.SSH.KnownHostsFile = "openssh", knownHosts
		c.Cluster.Package, c.Cluster.OnDestroy, c.LateHosts = l.aptPackage(t), "uninstall", true
	})
	l.ws.apply(t, l.applied)

	l.mustHaveNodes(t, l.members...)
	uid := l.clusterUID(t)
	equal(t, "id in state", l.ws.stored(t).ID, uid)
	equal(t, "the cluster is the earlier one", uid == l.uid, false)
	equal(t, "object of the earlier cluster", l.configMapValue(t, "witness"), "")
	for _, host := range l.members {
		equal(t, "packages on "+host, l.debState(t, host), "acceptance-app hold ok installed acceptance-lib hold ok installed app lib")
		equal(t, "ssh was run for "+host, strings.Contains(readFile(t, calls), l.lab.Hosts[host].Address), true)
	}

	known := readFile(t, knownHosts)
	l.onlyReads(t, l.members, func() { l.ws.emptyPlan(t, l.applied) })
	equal(t, "known_hosts after a plan", readFile(t, knownHosts), known)
}

func (l *life) purge(t *testing.T) {
	l.destroy(t)
	for _, host := range l.members {
		equal(t, "packages on "+host, l.debState(t, host), "")
		equal(t, "holds on "+host, l.sh(t, host, "apt-mark showhold"), "")
		l.mustBeBare(t, l.bare, host)
	}
}
