package phase

import (
	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/firewall"
	"terraform-provider-cargoship/internal/prepare"
)

// checkForgotten refuses to take away firewall settings that an earlier state
// declared. Until this configuration has been applied with them, leaving one out
// cannot be told from forgetting it.
func (v *View) checkForgotten(h *Host, t prepare.Target) {
	if !v.Memory.Imported.Unconfirmed(h.NodeName) {
		return
	}
	if lacking := firewall.Forgotten(t); lacking != "" {
		v.refusals.Addf(h.Key, "Firewall settings were left out after the import", "the configuration lacks what its firewall was last given: %s. Nothing was changed. "+
			"They are in tofu state show, in a configuration from -generate-config-out, and on the host under /var/lib/cargoship/prepared/firewall/kept. "+
			"Put them in and apply. After that, a plan takes away whichever you leave out.", lacking)
	}
}

// ConfirmsFirewalls reports whether this plan is the first since the import to
// find a firewall of ours as declared. State must take note, even of an empty plan.
func (v *View) ConfirmsFirewalls() bool {
	return len(v.Hosts.Where(v.firewallCompared, func(h *Host) bool {
		return v.Memory.Imported.Unconfirmed(h.NodeName) && h.Record().Preparation(firewall.Task{}.Name()) != nil
	})) > 0
}

// StillImported is what is left of the import once this plan is applied.
func (v *View) StillImported() *cluster.Imported {
	if v.Memory.Imported == nil {
		return nil
	}
	left := *v.Memory.Imported
	left.FirewallsCompared, left.FirewallsLeft = true, nil
	for _, h := range v.Hosts.Where(joined, not((*Host).Leaving), not(v.firewallCompared)) {
		if v.Memory.Imported.Unconfirmed(h.NodeName) {
			left.FirewallsLeft = append(left.FirewallsLeft, h.NodeName)
		}
	}
	return &left
}

func (v *View) firewallCompared(h *Host) bool { return managed(h) && !h.IsNew() && !v.Imagined }
