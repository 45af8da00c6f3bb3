package firewall

import (
	"net/netip"
	"slices"

	"terraform-provider-cargoship/internal/cluster"
)

// A login is our SSH connection as the host sees it: behind a bastion or NAT,
// the client is that. It is zero if the host is not reached over SSH.
type login struct {
	client netip.Addr
	server netip.AddrPort
}

// cutsOff returns the rule that would stop a login, or its replies.
func (p policy) cutsOff(l login) (rule, bool) {
	if !l.client.IsValid() || l.client.IsLoopback() {
		return rule{}, false
	}
	// The next login comes from another of the ports that clients pick from.
	clientPorts := cluster.Ports{Low: 32768, High: 65535}
	serverPort := cluster.Ports{Low: l.server.Port(), High: l.server.Port()}
	if r, stops := p.stops(cluster.In, l.client, l.server.Addr(), serverPort); stops {
		return r, true
	}
	return p.stops(cluster.Out, l.server.Addr(), l.client, clientPorts)
}

// stops returns the rule that denies or rejects TCP to any of the ports.
func (p policy) stops(d cluster.Direction, from, to netip.Addr, ports cluster.Ports) (rule, bool) {
	for _, r := range p {
		if r.Direction == d && !r.Translated && holds(r.From, from) && holds(r.To, to) && (r.Protocol == "" || r.Protocol == "tcp") &&
			(!r.hasPorts() || r.Ports.Low <= ports.High && ports.Low <= r.Ports.High) {
			return r, r.Tier == denied || r.Tier == rejected
		}
	}
	return rule{}, false
}

func holds(prefixes []netip.Prefix, a netip.Addr) bool {
	return len(prefixes) == 0 || slices.ContainsFunc(prefixes, func(p netip.Prefix) bool { return p.Contains(a) })
}
