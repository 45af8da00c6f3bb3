//go:build lab

package acceptance

import (
	"net/netip"
	"strings"
	"testing"

	"terraform-provider-cargoship/lab"
)

// The sample has both families, a second network and each firewall at once. A soak has each by itself as well.
func TestNetworks(t *testing.T) {
	t.Parallel()
	const (
		dual = `networking: {podSubnet: "10.244.0.0/16,fd00:244::/56", serviceSubnet: "10.96.0.0/16,fd00:96::/112"}`
		six  = `networking: {podSubnet: "fd00:244::/56", serviceSubnet: "fd00:96::/112"}`
	)
	for _, shape := range []struct {
		name      string
		network   lab.Network
		ranges    string
		firewalls []string
		soakOnly  bool
		// upgrades, and removes a host in the same apply.
		upgrades bool
	}{
		{name: "dual-second", network: lab.Network{Family: lab.Dual, SecondNetwork: true}, ranges: dual, firewalls: []string{"firewalld", "ufw", "nftables"}},
		{name: "ipv6", network: lab.Network{Family: lab.IPv6}, ranges: six, soakOnly: true},
		{name: "second", network: lab.Network{SecondNetwork: true}, soakOnly: true},
		{
			name: "dual-ipv6-first", network: lab.Network{Family: lab.Dual}, soakOnly: true,
			ranges: `networking: {podSubnet: "fd00:244::/56,10.244.0.0/16", serviceSubnet: "fd00:96::/112,10.96.0.0/16"}`,
		},
		{name: "ufw", firewalls: []string{"ufw", "nftables", "firewalld"}, soakOnly: true},
		{name: "ipv6-nftables", network: lab.Network{Family: lab.IPv6}, ranges: six, firewalls: []string{"nftables", "firewalld", "ufw"}, soakOnly: true, upgrades: true},
	} {
		t.Run(shape.name, func(t *testing.T) {
			t.Parallel()
			if shape.soakOnly {
				soakOnly(t)
			}
			hosts := []string{"c1", "w1", "w2"}[:max(2, len(shape.firewalls))]
			n := newNetworked(t, shape.name, lab.Options{Controllers: 1, Workers: len(hosts) - 1, Network: shape.network})
			for i, firewall := range shape.firewalls {
				n.sh(t, hosts[i], readFile(t, "testdata/firewall/site.sh"), firewall)
			}
			if shape.network.Family == lab.IPv6 {
				n.ws.tryPlan(t, n.applied).mustRefuse(t, "first service range is IPv4", "networking.serviceSubnet")
			}
			n.applied.Cluster.EngineConfig = shape.ranges
			if len(shape.firewalls) > 0 {
				n.ws.tryPlan(t, n.applied).mustWarn(t, shape.firewalls[0]+" runs there", "TCP 2379, 2380, 6443, 10250")
			}
			n.change(t, func(c *clusterBlock) {
				// The others find the network that this one is given.
				c.Hosts["c1"].PrivateAddress, c.ModifyFirewall = n.lab.Hosts["c1"].PrivateAddress, len(shape.firewalls) > 0
			})
			for _, host := range hosts {
				addresses := strings.Fields(n.kubectl(t, "get", "node", host, "-o", `jsonpath={.status.addresses[?(@.type=="InternalIP")].address}`))
				equal(t, "families of "+host, len(addresses), strings.Count(shape.ranges, "/16")/2+1)
				equal(t, host+" has IPv6 first", netip.MustParseAddr(addresses[0]).Is6(), strings.Contains(shape.ranges, `serviceSubnet: "fd00`))
				if private := n.lab.Hosts[host].PrivateAddress; private != "" {
					equal(t, "address of "+host, addresses[0], private)
				}
			}
			n.deploy(t)
			n.mustCarryTraffic(t)
			n.ws.emptyPlan(t, n.applied)
			n.ws.tryPlan(t, n.applied.with(t, func(c *config) { c.Provider.DriftDetection = "manifest" }), "-detailed-exitcode").mustSucceed(t)
			if shape.upgrades {
				n.change(t, func(c *clusterBlock) { c.Package, c.Hosts["w2"].State = n.release(t, "new"), "absent" })
				n.mustHaveNodes(t, "c1", "w1")
				n.mustCarryTraffic(t)
			}
		})
	}
}
