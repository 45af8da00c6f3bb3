package phase

import (
	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/firewall"
	"terraform-provider-cargoship/internal/prepare"
)

// checkForgotten refuses to take away firewall settings that an earlier state
// declared, and that this configuration may never have known of.
func (v *View) checkForgotten(h *Host, t prepare.Target) {
	if !v.Memory.Imported.Unconfirmed(h.NodeName) {
		return
	}
	switch lacking := firewall.Forgotten(t); {
	case lacking == "":
	case v.Memory.Imported.FirewallsRestated:
		v.warnings.Addf(h.Key, "Imported firewall settings are taken away", "this apply removes %s.", lacking)
	default:
		v.refusals.Addf(h.Key, "Firewall settings were left out after the import", "the configuration lacks what its firewall was last given: %s. Nothing was changed. "+
			"Put them back, from tofu state show, a configuration from -generate-config-out, or /var/lib/cargoship/prepared/firewall/kept on the host. "+
			"To take some away, first apply your other changes. If there are none, spell out what is to remain, with [] for nothing, or set modify_firewall = false.", lacking)
	}
}

// StillImported is what is left of the import once this plan is applied.
func (v *View) StillImported() *cluster.Imported {
	if v.Memory.Imported == nil {
		return nil
	}
	left := *v.Memory.Imported
	left.FirewallsCompared, left.FirewallsRestated, left.FirewallsLeft = true, false, nil
	for _, h := range v.Hosts.Where(joined, not((*Host).Leaving), not(v.firewallCompared)) {
		if v.Memory.Imported.Unconfirmed(h.NodeName) {
			left.FirewallsLeft = append(left.FirewallsLeft, h.NodeName)
		}
	}
	return &left
}

func (v *View) firewallCompared(h *Host) bool { return managed(h) && !h.IsNew() && !v.Imagined }
