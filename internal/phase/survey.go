package phase

import (
	"cmp"
	"slices"
	"strings"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/distro"
	"terraform-provider-cargoship/internal/facts"
	"terraform-provider-cargoship/internal/record"
)

// Survey pairs hosts with their facts, their past and their Nodes.
func Survey(in Input) *View {
	v := &View{Input: in, Cluster: &facts.Cluster{}, UID: in.Memory.UID, shared: &distro.Shared{}}
	known := in.Memory.Recall(in.Spec.Hosts)
	for _, spec := range in.Spec.Hosts {
		seen := in.Seen[facts.KeyOf(spec.Target)]
		if !spec.Dialable() {
			seen = facts.Observation{} // another entry may have its address
		}
		h := &Host{Host: spec, Facts: seen.Host, Err: seen.Err, Known: known[spec.Key]}
		v.Hosts = append(v.Hosts, h)
		if r := h.Record(); r != nil {
			v.UID = cmp.Or(v.UID, r.ClusterUID)
		}
		if seen.Cluster != nil && v.Cluster.Nodes == nil && v.Owns(h) && (v.UID == "" || seen.Cluster.UID == "" || seen.Cluster.UID == v.UID) {
			v.Cluster, v.UID = seen.Cluster, cmp.Or(v.UID, seen.Cluster.UID)
		}
	}
	index := indexNodes(v.Cluster.Nodes)
	for _, h := range v.Hosts.Where(func(h *Host) bool { return !h.Removed }) {
		h.identify(index)
		name, address := h.NodeName, h.Address
		if h.succeeds() {
			name, address = h.Known.NodeName, h.Known.PrivateAddress
			h.Node = cmp.Or(index.named(name), h.Node)
		} else if h.Node != nil {
			name = h.Node.Name
		}
		h.Member = v.memberOf(name, address)
		h.Replaced = h.Replaced || v.succeeded(h)
		if controller(h) && h.Leaving() {
			v.leaving = append(v.leaving, h.Address)
		}
	}
	v.Leader = v.chooseLeader()
	return v
}

// memberOf finds a node's etcd member. Addresses are reused, so one that is
// named after another Node is never taken for it.
func (v *View) memberOf(name, address string) *facts.Member {
	for i, m := range v.Cluster.Members {
		anothers := func(n facts.Node) bool { return n.Name != name && m.Is(n.Name, "") }
		if m.Is(name, "") || m.Is("", address) && !slices.ContainsFunc(v.Cluster.Nodes, anothers) {
			return &v.Cluster.Members[i]
		}
	}
	return nil
}

// succeeds reports whether the entry stands for the Node that state recalls,
// although its machine does not: that has been replaced, or wiped by other means.
func (h *Host) succeeds() bool {
	bare := h.Facts == nil || !h.Facts.Engine.Joined
	return h.Known != nil && bare && (h.Replaced || h.State == cluster.Absent)
}

// identify settles which node the host is, or will be. What the machine proves
// comes before what state recalls, and that before any likeness of names.
func (h *Host) identify(index nodeIndex) {
	switch r := h.Record(); {
	case h.Facts == nil && h.Known != nil:
		h.NodeName, h.Address, h.Joined = h.Known.NodeName, h.Known.PrivateAddress, !h.Replaced
	case r != nil && r.State != record.Installing:
		h.NodeName, h.Address = r.NodeName, r.PrivateAddress
		h.Joined = r.State == record.Joined && h.Facts.Engine.Joined
	case h.Facts != nil && h.Facts.Engine.Joined:
		h.NodeName, h.Joined = h.Facts.Engine.NodeName, true
	}
	if h.NodeName != "" {
		if h.Node = index.named(h.NodeName); h.Node != nil {
			h.Address = cmp.Or(h.Address, h.Node.InternalIP)
		}
	}
	name, address := h.Hostname, h.PrivateAddress
	if h.Facts != nil {
		name = cmp.Or(name, h.Facts.Hostname)
		address = cmp.Or(address, h.Facts.PrivateAddress(h.PrivateInterface, h.Target.Address))
	}
	if h.NodeName == "" {
		if h.State == cluster.Lost { // it need have no address
			name = cmp.Or(name, h.Key)
		}
		h.Node = index.find(name, address, h.Target.Address)
		if h.Node != nil && (h.Joined || !h.Dialable() && !present(h)) {
			name, address, h.Joined = h.Node.Name, cmp.Or(address, h.Node.InternalIP), true
		}
	}
	h.NodeName, h.Address = cmp.Or(h.NodeName, strings.ToLower(name)), cmp.Or(h.Address, address)
}

// chooseLeader goes by evidence: a controller that stays and serves, else a
// member that may be brought to, else the one that began the cluster, else the
// first, but only if nothing hints at a cluster.
func (v *View) chooseLeader() *Host {
	controllers := v.Hosts.Where(controller, present)
	members := controllers.Where(managed, v.Owns)
	serving := members.Where(func(h *Host) bool { return h.Facts.Engine.APIReady })
	if h := cmp.Or(serving.Where(func(h *Host) bool { return !h.Facts.Unsteady() }).First(), serving.First()); h != nil {
		return h
	}
	if !v.Creating() {
		return members.First()
	}
	if h := controllers.Where(func(h *Host) bool { return h.in(record.Initialising) }).First(); h != nil {
		return h
	}
	unseen := v.Hosts.Where(controller, not(observed), func(h *Host) bool { return h.State == cluster.Paused || h.Leaving() && h.Dialable() })
	if v.UID != "" || len(unseen) > 0 || len(v.Hosts.Where(observed, holdsCluster)) > 0 {
		return members.First()
	}
	return controllers.First()
}

// holdsCluster reports whether a machine has, or once had, part of any cluster.
func holdsCluster(h *Host) bool {
	e := h.Facts.Engine
	return e.Joined || e.Datastore != facts.NoDatastore || (h.Record() != nil && !h.in(record.Installing))
}
