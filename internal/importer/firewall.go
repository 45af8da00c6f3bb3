package importer

import (
	"cmp"
	"net/netip"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/collection"
	"terraform-provider-cargoship/internal/distro"
	"terraform-provider-cargoship/internal/prepare/firewall"
)

// recoverFirewalls reads back what this provider gave the hosts' firewalls.
func (s *search) recoverFirewalls() {
	s.Memory.Imported.FirewallsRead = true
	var nodes []netip.Addr
	for _, h := range s.Hosts {
		text := ""
		if h.Facts != nil && h.Facts.Record != nil {
			text = h.Facts.Record.PrivateAddress
		}
		if h.Node != nil {
			text = cmp.Or(text, h.Node.InternalIP)
		}
		if address, err := netip.ParseAddr(text); err == nil {
			nodes = append(nodes, address)
		}
	}
	if s.VirtualIP.IsValid() {
		nodes = append(nodes, s.VirtualIP)
	}
	for i := range s.Hosts {
		h := &s.Hosts[i]
		if h.Facts == nil || h.Facts.Record.Preparation(firewall.Task().Name()) == nil {
			continue
		}
		var engine distro.Needs
		if d := s.Distro(h.Facts.Engine.Distro); d != nil {
			engine = d.Needs(distro.Node{Spec: &cluster.Spec{}, Host: cluster.Host{Role: h.Role}, Facts: h.Facts})
		}
		had := firewall.Recover(h.Facts, nodes, engine.Ports)
		s.ModifyFirewall, h.Ports, h.Rules = true, had.Ports, had.Rules
		s.TrustedSources = collection.Unique(append(s.TrustedSources, had.Trusted...))
	}
}
