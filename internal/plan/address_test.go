package plan_test

import (
	"net/netip"
	"strings"
	"testing"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/survey"
	"terraform-provider-cargoship/internal/yamldoc"
)

// wire gives both hosts addresses, written as "eth0=10.0.0.N/24". N is the host's number, and a link that begins with ~ is virtual.
func (w *world) wire(links string) {
	for number, key := range map[string]string{"1": "c1", "2": "w1"} {
		m := w.machine(key)
		m.Addresses, m.DefaultInterface = nil, "eth0"
		for link := range strings.FieldsSeq(strings.ReplaceAll(links, "N", number)) {
			name, cidr, _ := strings.Cut(link, "=")
			prefix := netip.MustParsePrefix(cidr)
			m.Addresses = append(m.Addresses, survey.Address{
				Interface: strings.TrimPrefix(name, "~"), Virtual: name[0] == '~', IP: prefix.Addr(), Network: prefix.Masked(),
			})
		}
	}
}

func TestANewHostJoinsOnTheNetworkThatTheHostsShare(t *testing.T) {
	const dual, sixFirst = "10.96.0.0/16,fd00:96::/112", "fd00:96::/112,10.96.0.0/16"
	for _, c := range []struct{ name, links, first, services, want, refusal, warning string }{
		{name: "a bridge of containers", links: "~br-1a=10.0.8.1/24 ~lxdbr0=10.N.9.1/24 eth0=203.0.113.N/24", want: "203.0.113.2"},
		{name: "a VPN beside the network", links: "~wg0=10.8.0.N/24 ~tailscale0=100.64.0.N/32 eth1=192.168.1.N/24", want: "192.168.1.2"},
		{name: "a VPN beside a public network", links: "~wg0=10.8.0.N/24 eth0=203.0.113.N/24", want: "203.0.113.2"},
		{name: "a VPN that is all that they share", links: "eth0=203.0.N.1/24 ~wg0=10.8.0.N/24", want: "10.8.0.2"},
		{name: "a VPN over routed networks", links: "eth0=10.0.N.1/24 ~wg0=10.8.0.N/24", refusal: "10.0.2.1 on eth0 or 10.8.0.2 on wg0"},
		{name: "an anchor address", links: "eth0=203.0.113.N/24 eth0=10.10.0.N/16 eth1=10.114.0.N/20", want: "10.114.0.2", warning: "also has 10.10.0.2 on eth0"},
		{name: "an anchor address alone", links: "eth0=203.0.113.N/24 eth0=10.10.0.N/16", want: "10.10.0.2", warning: "also has 203.0.113.2 on eth0"},
		{name: "dialled through a tunnel, on networks of their own", links: "eth0=10.0.N.1/24 ~tailscale0=127.0.1.N/32", refusal: "on tailscale0"},
		{name: "the same address behind NAT", links: "eth0=10.0.2.15/24 eth1=192.168.56.N/24", want: "192.168.56.2"},
		{name: "private addresses that stand alone", links: "eth0=203.0.113.N/24 eth1=10.0.0.N/32", want: "10.0.0.2"},
		{name: "two networks", links: "eth1=10.1.0.N/24 eth0=10.0.0.N/24", want: "10.0.0.2", warning: "also has 10.1.0.2 on eth1"},
		{name: "two networks, one of them chosen", links: "eth1=10.1.0.N/24 eth0=10.0.0.N/24", first: "10.1.0.1", want: "10.1.0.2"},
		{name: "two networks alike", links: "eth1=10.1.0.N/24 eth2=10.2.0.N/24", refusal: "10.1.0.2 on eth1 or 10.2.0.2 on eth2"},
		{name: "IPv6 beside an IPv4 cluster", links: "eth0=fd00::N/64 eth0=10.0.0.N/24", want: "10.0.0.2"},
		{name: "dual-stack", links: "eth0=fd00::N/64 eth0=10.0.0.N/24", services: dual, want: "10.0.0.2 fd00::2"},
		{name: "dual-stack with IPv6 first", links: "eth0=fd00::N/64 eth0=10.0.0.N/24", services: sixFirst, want: "fd00::2 10.0.0.2"},
		{name: "dual-stack without IPv6", links: "eth0=10.0.0.N/24", services: dual, refusal: "has no IPv6 address"},
		{name: "IPv6 only with the default range", links: "eth0=fd00::N/64", refusal: "first service range is IPv4"},
	} {
		t.Run(c.name, func(t *testing.T) {
			w := bare(t, "c1", "w1")
			w.wire(c.links)
			if w.host("c1").PrivateAddress = c.first; c.services != "" {
				w.spec.EngineConfig = yamldoc.Map{"networking": yamldoc.Map{"serviceSubnet": c.services}}
			}
			p, err := attempt(w.input())
			if says(t, "refusal", err, c.refusal); err != nil {
				return
			}
			says(t, "warning", warnings(p), c.warning)
			if h := p.Fleet.Hosts[1]; h.Role != cluster.Worker || strings.TrimSpace(h.Address+" "+h.SecondAddress) != c.want {
				t.Errorf("%s joins at %s %s, want %s", h.Key, h.Address, h.SecondAddress, c.want)
			}
		})
	}
}
