//go:build lab

package acceptance

import (
	"fmt"
	"testing"

	"terraform-provider-cargoship/lab"
)

// The first release admits every NodePort, and keeps nothing on a host but its rules.
func TestFirewallsOfTheFirstReleaseAreImportedAndClosed(t *testing.T) {
	t.Parallel()
	soakOnly(t)
	released, err := lab.Releases()[0].Provider(testContext(t))
	must(t, err)
	g := &guarded{
		site:    newSite(t, rancher("k3s"), "fwold", lab.Options{Controllers: 1, Workers: 4}),
		members: []string{"c1", "w1", "w2"}, firewalls: siteFirewalls, files: map[string]string{},
	}
	_, err = g.lab.CLIConfig(released)
	must(t, err)
	g.setUp(t)
	g.ws.apply(t, g.applied)
	g.publish(t)
	for _, host := range g.members {
		equal(t, "what the release admits on "+host, g.sh(t, "w4", `PORTS="30002 30003" python3 /opt/ports.py "$1"`, g.ipv4(host)), "30002 30003")
	}

	_, err = g.lab.CLIConfig(providerBinary)
	must(t, err)
	generated := g.generating(t)
	generated.run("plan", "-generate-config-out", generatedFile).mustSucceed(t).mustWarn(t, "NodePorts and host ports will close")
	g.refusesForgotten(t)
	g.restartsNothing(t, g.members, func() { generated.run("apply", "-auto-approve").mustSucceed(t) })
	generated.run("plan", "-detailed-exitcode").mustSucceed(t)
	g.strangerMustReach(t, configuredPorts, g.members...)
	g.mustBePublished(t, "w4", admittedPorts)

	g.ws.apply(t, g.applied)
	equal(t, "disrupted hosts", fmt.Sprint(g.ws.stored(t).Disrupted), "[]")
	g.mustBePublished(t, "w4", admittedPorts)
}
