//go:build lab

package acceptance

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
)

// credentials opens the kubeconfig at every plan, with the nodes that %s gives.
const credentials = `
ephemeral "cargoship_kubeconfig" "admin" {
  nodes      = %s
  cluster_id = cargoship_cluster.test.id
}
`

const (
	allNodes = "cargoship_cluster.test.nodes"
	// earlierNodes is what the state of another workspace holds, if an earlier release wrote it.
	earlierNodes = `{ for key, node in cargoship_cluster.test.nodes : key => { for name, fact in node : name => fact if name != "bastion_host_key" } }`
	keyChanged   = `bastion \S+ host key not trusted: its key has changed since it was first seen.* set bastion\.host_key to it, or add it to known_hosts`
)

// pinnedBastion makes w1 a cluster of one, behind c1. It comes last, since w1 is then no longer bare.
func (a *access) pinnedBastion(t *testing.T) {
	c := a.config("w1").with(t, func(c *config) {
		c.Provider.ConnectTimeout, c.Provider.SSH.Bastion = patientTimeout, &login{Address: a.bastion}
		c.Cluster.LoadBalancer, c.Cluster.Hosts["w1"].Role = "", "controller"
	})
	ws := a.workspace(t, "pinned", c)
	ws.apply(t, c)
	a.mustPinBastion(t, ws, a.bastion)

	for _, c.Provider.SSH.Transport = range transports {
		t.Run(c.Provider.SSH.Transport, func(t *testing.T) {
			a.changedBastionKey(t, ws, c)
			a.importPinsBastion(t, c)
		})
	}
	t.Run("another address starts afresh, in manifest mode too", func(t *testing.T) {
		a.rekeyBastion(t)
		a.configureSSHD(t, "c1", "Port 22", "Port 2201")
		ws.apply(t, c.with(t, func(c *config) {
			c.Provider.DriftDetection, c.Cluster.Hosts["w1"].Bastion = "manifest", &login{Address: a.bastion, Port: 2201}
		}))
		a.mustPinBastion(t, ws, "["+a.bastion+"]:2201")
	})
	t.Run("the provider block names it late", func(t *testing.T) {
		ws.apply(t, c.with(t, func(c *config) {
			c.Provider.SSH.Bastion.Address = "${terraform_data.bastion.output}"
			c.Extra = fmt.Sprintf(`resource "terraform_data" "bastion" { input = %q }`, a.bastion)
		}))
		a.mustPinBastion(t, ws, a.bastion)
	})
}

func (a *access) changedBastionKey(t *testing.T, ws *workspace, c config) {
	opening := func(nodes string) config {
		return c.with(t, func(c *config) { c.Extra = fmt.Sprintf(credentials, nodes) })
	}
	ws.tryPlan(t, opening(earlierNodes), "-detailed-exitcode").mustSucceed(t)
	ws.tryPlan(t, c.with(t, func(c *config) { c.Provider.SSH.HostKeyPolicy = "strict" })).mustWarn(t, `bastion \S+ host key not trusted: .*"strict"`)

	for i, vouch := range []func(*config){
		func(c *config) { c.Provider.SSH.Bastion.HostKey = a.hostKey(t, "c1", "ed25519") },
		func(c *config) {
			c.Cluster.Hosts["w1"].Bastion = &login{Address: a.bastion, HostKey: a.hostKey(t, "c1", "ecdsa")}
		},
		func(*config) { a.knownHosts(t, a.knownBastion(t)) },
	} {
		// The sample shares the ways forward out between the transports.
		if !soak() && transports[i%len(transports)] != c.Provider.SSH.Transport {
			continue
		}
		a.rekeyBastion(t)
		accepted := a.counter(t, "c1", "^Accepted ")
		ws.tryApply(t, c).mustWarn(t, keyChanged)
		ws.tryPlan(t, opening(allNodes)).mustRefuse(t, keyChanged)
		equal(t, "logins at the bastion with the changed key", accepted(), 0)

		ws.apply(t, c.with(t, vouch))
		a.mustPinBastion(t, ws, a.bastion)
		a.knownHosts(t)
		ws.apply(t, opening(allNodes))
		equal(t, "unreachable hosts", fmt.Sprint(ws.stored(t).Unreachable), "[]")
	}
}

func (a *access) importPinsBastion(t *testing.T, c config) {
	ws := a.workspace(t, "imported-"+c.Provider.SSH.Transport, c)
	ws.run("import", clusterAddress, "ssh://"+a.target).mustSucceed(t)
	a.mustPinBastion(t, ws, a.bastion)
}

func (a *access) rekeyBastion(t *testing.T) {
	t.Helper()
	a.sh(t, "c1", `cd /etc/ssh; rm ssh_host_*; for kind in ed25519 ecdsa; do ssh-keygen -q -t $kind -N '' -f ssh_host_${kind}_key; done`)
	a.configureSSHD(t, "c1")
}

var storedBastionKey = regexp.MustCompile(`"bastion_host_key": ?"([^"]*)"`)

// mustPinBastion fails unless state holds one of c1's present keys under that name.
func (a *access) mustPinBastion(t *testing.T, ws *workspace, name string) {
	t.Helper()
	var line string
	if match := storedBastionKey.FindStringSubmatch(readFile(t, ws.statePath())); match != nil {
		line = match[1]
	}
	if key, ok := strings.CutPrefix(line, name+" "); !ok || key != a.hostKey(t, "c1", "ed25519") && key != a.hostKey(t, "c1", "ecdsa") {
		t.Fatalf("state pins %q, want a present key of %s", line, name)
	}
}
