package engine

import (
	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/distro"
	"terraform-provider-cargoship/internal/facts"
)

// Ports are those that a node's firewall opens for its engine, unasked.
func Ports(h *facts.Host, role cluster.Role) []cluster.Port {
	d := distroNamed(h.Engine.Distro)
	if d == nil {
		return nil
	}
	return d.Needs(distro.Node{Spec: &cluster.Spec{}, Host: cluster.Host{Role: role}, Facts: h}).Ports
}
