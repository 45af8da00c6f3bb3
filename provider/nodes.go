package provider

import (
	"cmp"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cargoship/internal/collection"
	"terraform-provider-cargoship/internal/plan"
)

// nodeModel is an entry of nodes: all that state ever learns about a machine.
type nodeModel struct {
	Address        types.String
	Hostname       types.String
	NodeName       types.String
	Role           types.String
	OS             types.String
	OSVersion      types.String
	Arch           types.String
	PrivateAddress types.String
	EngineVersion  types.String
	HostKey        types.String
	BastionHostKey types.String
	Removed        types.Bool
	// These two change by themselves, so only the data source has them.
	Kernel         types.String
	RebootRequired types.Bool
}

// factsOf is the allowlist between a probe and state. It copies named facts
// one by one, so that a new fact stays private until it is added here.
func factsOf(h *plan.Host) nodeModel {
	n := nodeModel{Address: textOrNull(h.Place()), Role: textOrNull(string(h.Role)), Removed: types.BoolValue(h.Removed)}
	if h.Facts == nil {
		return n
	}
	n.Hostname = textOrNull(cmp.Or(h.Hostname, h.Facts.Hostname))
	n.OS = textOrNull(h.Facts.OS)
	n.OSVersion = textOrNull(h.Facts.OSVersion)
	n.Arch = textOrNull(h.Facts.Arch)
	n.Kernel, n.RebootRequired = textOrNull(h.Facts.Kernel.Release), types.BoolValue(h.Facts.Kernel.RebootRequired)
	n.PrivateAddress = textOrNull(h.Address)
	n.EngineVersion = textOrNull(h.Facts.Engine.Version.String())
	n.HostKey = textOrNull(h.Facts.HostKey)
	n.BastionHostKey = textOrNull(string(h.Facts.BastionKey))
	if h.Joined {
		n.NodeName = textOrNull(h.NodeName)
	}
	return n
}

// nodeText is a string attribute of a node.
type nodeText struct {
	field       *types.String
	description string
}

func (n *nodeModel) texts() map[string]nodeText {
	return map[string]nodeText{
		"address":          {&n.Address, "The address connected to, with `:port` unless that is 22."},
		"hostname":         {&n.Hostname, "The configured `hostname`, or the machine's own."},
		"node_name":        {&n.NodeName, "Name of its Node; null until it has joined."},
		"role":             {&n.Role, "Its role."},
		"os":               {&n.OS, "`ID` from os-release."},
		"os_version":       {&n.OSVersion, "`VERSION_ID` from os-release."},
		"arch":             {&n.Arch, "Architecture, such as `amd64`."},
		"private_address":  {&n.PrivateAddress, "The address that other nodes use."},
		"engine_version":   {&n.EngineVersion, "Version of the engine on its disk; `v0.0.0` if there is none."},
		"host_key":         {&n.HostKey, "Its SSH host key, pinned at first use."},
		"bastion_host_key": {&n.BastionHostKey, "The SSH host key of its bastion, pinned at first use, as a line of `known_hosts`. Null without a bastion."},
	}
}

func nodeAttributes() attributes {
	attrs := collection.MapValues(new(nodeModel).texts(), func(t nodeText) schema.Attribute { return computed(t.description) })
	attrs["removed"] = computedFlag("Whether it has been removed from the cluster.")
	return attrs
}

func nodeType() types.ObjectType {
	return schema.NestedAttributeObject{Attributes: nodeAttributes()}.Type().(types.ObjectType)
}

func (n nodeModel) joined() bool { return n.NodeName.ValueString() != "" }

// pendingNode is the entry of a host that the apply has yet to observe.
func pendingNode(h *plan.Host) nodeModel {
	n := nodeModel{Removed: types.BoolValue(false)}
	if h.Leaving() {
		n.Removed = types.BoolUnknown()
	}
	for _, text := range n.texts() {
		*text.field = types.StringUnknown()
	}
	if n.Role = textOrNull(string(h.Role)); h.Place() != "" {
		n.Address = textOrNull(h.Place())
	}
	return n
}

// pending reports whether a plan has left any fact for the apply to fill in.
func (n nodeModel) pending() bool { return n != n.filledFrom(nodeModel{}) }

func nodesValue(nodes map[string]nodeModel) types.Map {
	typ := nodeType()
	entries := make(map[string]attr.Value, len(nodes))
	for key, n := range nodes {
		values := map[string]attr.Value{"removed": n.Removed}
		for name, text := range n.texts() {
			values[name] = *text.field
		}
		entries[key] = types.ObjectValueMust(typ.AttrTypes, values)
	}
	return types.MapValueMust(typ, entries)
}

// knownNodes reads the entries of a nodes attribute. In a plan, their facts may be unknown.
func knownNodes(value types.Map) map[string]nodeModel {
	nodes := map[string]nodeModel{}
	for key, entry := range value.Elements() {
		if entry.IsUnknown() || entry.IsNull() {
			continue
		}
		values := entry.(types.Object).Attributes()
		n := nodeModel{Removed: values["removed"].(types.Bool)}
		for name, text := range n.texts() {
			*text.field = values[name].(types.String)
		}
		nodes[key] = n
	}
	return nodes
}

// nodeFacts returns the nodes of a cluster in state, which may be nil.
func (m *clusterModel) nodeFacts() map[string]nodeModel {
	if m == nil {
		return nil
	}
	return knownNodes(m.Nodes)
}

// currentNodes is what is true of each host now. One that was not seen as a
// member of this cluster keeps what was recalled, which may yet refuse a plan.
// Only a run, whose plan was checked, changes which Node an entry stands for.
func currentNodes(f *plan.Fleet, recalled map[string]nodeModel) map[string]nodeModel {
	nodes := map[string]nodeModel{}
	for _, h := range f.Hosts {
		n := factsOf(h)
		itself := h.Known == nil || f.Final || h.NodeName == h.Known.NodeName
		switch member := h.Joined && f.Owns(h) && itself; {
		case member, h.Removed:
		case h.Known != nil:
			n = recalled[h.Known.Key]
			n.Address = textOrNull(h.Place())
			if h.Replaced && h.Facts != nil { // so that a later plan can reach the new machine
				n.HostKey = textOrNull(h.Facts.HostKey)
			}
		default:
			n.NodeName = types.StringNull()
			if was := recalled[h.Key]; h.Facts == nil && was.Address.Equal(n.Address) && !was.Removed.ValueBool() {
				n = was
			}
		}
		nodes[h.Key] = n
	}
	return nodes
}

// unobserved lists the hosts that were dialled and gave no facts.
func unobserved(f *plan.Fleet) []string {
	return f.Hosts.Where(func(h *plan.Host) bool { return h.Err != nil }).Keys()
}
