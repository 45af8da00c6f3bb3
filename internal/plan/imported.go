package plan

import (
	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/prepare"
	"terraform-provider-cargoship/internal/prepare/firewall"
	"terraform-provider-cargoship/internal/problem"
)

// checkForgotten refuses to take away firewall settings that an earlier state
// declared, and that this configuration may never have known of.
func (f *Fleet) checkForgotten(h *Host, t prepare.Target) problem.List {
	if !f.Memory.Imported.Unconfirmed(h.NodeName) {
		return nil
	}
	switch lacking := firewall.Forgotten(t); {
	case lacking == "":
		return nil
	case f.Memory.Imported.FirewallsRestated:
		return problem.List{problem.ImportedFirewallEdited.On(h.Key, "this apply removes %s.", lacking)}
	default:
		return problem.List{problem.ForgottenFirewall.On(h.Key, "the configuration lacks what its firewall was last given: %s.", lacking)}
	}
}

// StillImported is what is left of the import once this plan is applied.
func (f *Fleet) StillImported() *cluster.Imported {
	if f.Memory.Imported == nil {
		return nil
	}
	left := *f.Memory.Imported
	left.FirewallsCompared, left.FirewallsRestated, left.FirewallsLeft = true, false, nil
	for _, h := range f.Hosts.Where(joined, not((*Host).Leaving), not(f.firewallCompared)) {
		if f.Memory.Imported.Unconfirmed(h.NodeName) {
			left.FirewallsLeft = append(left.FirewallsLeft, h.NodeName)
		}
	}
	return &left
}

func (f *Fleet) firewallCompared(h *Host) bool { return managed(h) && !h.IsNew() && !f.ManifestMode }
