package provider

import (
	"maps"
	"reflect"
	"slices"

	"terraform-provider-cargoship/internal/cluster"
)

// importedFor is what a plan of c is told of an import.
func (c *config) importedFor(imported *cluster.Imported, prior *clusterModel, edited []string) *cluster.Imported {
	if imported == nil || !imported.FirewallsRead || imported.FirewallsCompared || !c.restatesFirewall(prior, edited) {
		return imported
	}
	restated := *imported
	restated.FirewallsRestated = true
	return &restated
}

// restatesFirewall reports whether c is state with other firewall settings, each
// of them spelled out. That is an edit of what the import found, and no oversight.
func (c *config) restatesFirewall(prior *clusterModel, edited []string) bool {
	other := func(name string) bool {
		return name != "hosts" && name != "trusted_sources" && name != "modify_firewall"
	}
	if len(edited) == 0 || slices.ContainsFunc(edited, other) || c.ModifyFirewall.IsNull() {
		return false
	}
	stated := func(was int, isNull bool) bool { return was == 0 || !isNull || !c.ModifyFirewall.ValueBool() }
	return stated(len(prior.TrustedSources), c.TrustedSources == nil) && maps.EqualFunc(prior.Hosts, c.Hosts, func(was, now hostModel) bool {
		spelled := stated(len(was.Ports), now.Ports == nil) && stated(len(was.FirewallRules), now.FirewallRules == nil)
		now.Ports, now.FirewallRules = was.Ports, was.FirewallRules
		return spelled && reflect.DeepEqual(was, now)
	})
}
