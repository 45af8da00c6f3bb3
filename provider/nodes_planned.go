package provider

import (
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cargoship/internal/engine"
	"terraform-provider-cargoship/internal/plan"
	"terraform-provider-cargoship/internal/remote"
	"terraform-provider-cargoship/internal/step"
)

// plannedNodes is nodes after a whole plan. Whatever the apply cannot change
// stays known, since the CLI replaces resources that depend on an unknown value.
func plannedNodes(c *config, prior *clusterModel, p plan.Plan) map[string]nodeModel {
	f, recalled, effects, leaves := p.Fleet, prior.nodeFacts(), p.Effects(), plan.Departures(p.Steps())
	nodes := currentNodes(f, recalled)
	for _, h := range f.Hosts {
		switch {
		case h.Leaving() && leaves[h.Key] && f.ManifestMode: // it cannot know that there is anything to remove
			nodes[h.Key] = pendingNode(h)
		case h.Leaving() && leaves[h.Key]:
			gone := plan.Host{Host: h.Host}
			gone.Removed = true
			nodes[h.Key] = factsOf(&gone)
		case h.Known != nil:
			nodes[h.Key] = lastingNode(c, prior, f, h, recalled[h.Known.Key], effects[h.Key].Has(step.EffectUpgrade))
		case h.IsNew(), h.Dialable() && recalled[h.Key].Address.ValueString() != h.Place():
			nodes[h.Key] = pendingNode(h)
		}
	}
	return nodes
}

// openNodes is nodes when the steps cannot be planned yet, and so any host may be upgraded.
func openNodes(c *config, prior *clusterModel, p engine.Preview) map[string]nodeModel {
	f, recalled, nodes := p.Fleet, prior.nodeFacts(), map[string]nodeModel{}
	for _, h := range f.Hosts {
		undecided := slices.ContainsFunc(c.unknownIn[h.Key], func(name string) bool { return tellsMachine(name) || name == "state" || name == "role" })
		if h.Known != nil && !h.Leaving() && !undecided {
			n := lastingNode(c, prior, f, h, recalled[h.Known.Key], true)
			if p.Unconfigured { // it may name any bastion
				n.BastionHostKey = types.StringUnknown()
			}
			nodes[h.Key] = n
			continue
		}
		n := pendingNode(h)
		if n.Removed = types.BoolUnknown(); undecided {
			n.Address, n.Role = types.StringUnknown(), types.StringUnknown()
		}
		nodes[h.Key] = n
	}
	return nodes
}

// lastingNode is the entry of a host that state recalls as was, and that stays in the cluster.
func lastingNode(c *config, prior *clusterModel, f *plan.Fleet, h *plan.Host, was nodeModel, upgrades bool) nodeModel {
	unknown, n := types.StringUnknown(), was
	n.Address = textOrNull(h.Place())
	before, now := prior.Hosts[h.Known.Key], c.Hosts[h.Key]
	switch {
	case h.Replaced:
		// Whether it joins afresh or turns out to be the member, it has the name and address that are stated.
		n = pendingNode(h)
		if strings.EqualFold(h.Hostname, h.Known.NodeName) {
			n.NodeName = was.NodeName
		}
		if h.PrivateAddress == h.Known.PrivateAddress {
			n.PrivateAddress = was.PrivateAddress
		}
		return n
	case !h.Dialable():
		return n
	case h.IsPresent() && !h.Joined && h.Facts != nil:
		seen := factsOf(h)
		seen.NodeName = textOrNull(h.NodeName)
		n, upgrades = n.sharedWith(seen), true
	}
	if upgrades {
		n.EngineVersion = unknown
	}
	var seen nodeModel
	if h.Facts != nil && !f.ManifestMode {
		seen = factsOf(h)
	}
	rerouted := h.Known.Place != h.Place() || !before.HostKey.Equal(now.HostKey)
	// One that has yet to answer at its new address has the key that it had, if its instance_id says that it is the same machine.
	same := h.Facts == nil && !now.InstanceID.IsNull() && now.InstanceID.Equal(before.InstanceID) && before.HostKey.Equal(now.HostKey)
	if rerouted && !same && !seen.HostKey.Equal(was.HostKey) {
		n.HostKey = unknown
	}
	n.BastionHostKey = plannedBastionKey(h.Target.Bastion, n.BastionHostKey)
	if !before.Hostname.Equal(now.Hostname) && !seen.Hostname.Equal(was.Hostname) {
		n.Hostname = unknown
	}
	if supposed := c.supposed[h.Key]; len(supposed) > 0 {
		n.Address, n.BastionHostKey = unknown, unknown
		if h.Target.Bastion == (remote.Endpoint{}) && !slices.Contains(supposed, "bastion") {
			n.BastionHostKey = types.StringNull()
		}
		if slices.Contains(supposed, "hostname") {
			n.Hostname = unknown
		}
	}
	return n
}

// sharedWith is n with each fact unknown that differs in other.
func (n nodeModel) sharedWith(other nodeModel) nodeModel {
	theirs := other.texts()
	for name, text := range n.texts() {
		if !text.field.Equal(*theirs[name].field) {
			*text.field = types.StringUnknown()
		}
	}
	return n
}

// filledFrom is n with each unknown fact taken from now.
func (n nodeModel) filledFrom(now nodeModel) nodeModel {
	theirs := now.texts()
	for name, text := range n.texts() {
		if text.field.IsUnknown() {
			*text.field = *theirs[name].field
		}
	}
	if n.Removed.IsUnknown() {
		n.Removed = now.Removed
	}
	return n
}
