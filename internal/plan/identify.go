package plan

import (
	"cmp"
	"slices"
	"strings"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/distro"
	"terraform-provider-cargoship/internal/record"
	"terraform-provider-cargoship/internal/survey"
)

// Identify decides who is who: it pairs each entry with its machine, its past and its Node.
func Identify(in Input) *Fleet {
	f := &Fleet{Input: in, Cluster: &survey.Cluster{}, UID: in.Memory.UID, shared: &distro.Shared{}}
	known := in.Memory.Recall(in.Spec.Hosts)
	for _, spec := range in.Spec.Hosts {
		seen := in.Seen[survey.KeyOf(spec.Target)]
		if !spec.Dialable() {
			seen = survey.Observation{} // another entry may have its address
		}
		h := &Host{Host: spec, Facts: seen.Host, Err: seen.Err, Known: known[spec.Key]}
		f.Hosts = append(f.Hosts, h)
		if r := h.Record(); r != nil {
			f.UID = cmp.Or(f.UID, r.ClusterUID)
		}
		if seen.Cluster != nil && f.Cluster.Nodes == nil && f.Owns(h) && (f.UID == "" || seen.Cluster.UID == "" || seen.Cluster.UID == f.UID) {
			f.Cluster, f.UID = seen.Cluster, cmp.Or(f.UID, seen.Cluster.UID)
			f.witness, f.missing = h.Key, seen.Cluster.Objects.Missing(h.Facts)
		}
	}
	index := indexNodes(f.Cluster.Nodes)
	dualStack := f.Hosts.Any(func(h *Host) bool { return h.Record() != nil && h.Record().SecondAddress != "" })
	f.networks = networksOf(f.Hosts, f.Cluster.Nodes, in.Spec)
	for _, h := range f.Hosts.Where(func(h *Host) bool { return !h.Removed }) {
		h.identify(index, f.networks)
		if dualStack && h.Facts == nil && h.Joined && h.Node != nil {
			h.SecondAddress = h.Node.SecondIP
		}
		name, address := h.NodeName, h.Address
		if h.succeeds() {
			name, address = h.Known.NodeName, h.Known.PrivateAddress
			h.Node = cmp.Or(index.named(name), h.Node)
		} else if h.Node != nil {
			name = h.Node.Name
		}
		h.Member = f.memberOf(name, address)
		h.Replaced = h.Replaced || f.succeeded(h)
		if controller(h) && h.Leaving() {
			f.leaving = append(f.leaving, h.Address)
		}
	}
	f.leader = slices.Index(f.Hosts, f.chooseLeader())
	return f
}

// memberOf finds a node's etcd member. Addresses are reused, so one that is
// named after another Node is never taken for it.
func (f *Fleet) memberOf(name, address string) *survey.Member {
	for i, m := range f.Cluster.Members {
		anothers := func(n survey.Node) bool { return n.Name != name && m.Is(n.Name, "") }
		if m.Is(name, "") || m.Is("", address) && !slices.ContainsFunc(f.Cluster.Nodes, anothers) {
			return &f.Cluster.Members[i]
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
func (h *Host) identify(index nodeIndex, networks networks) {
	switch r := h.Record(); {
	case h.Facts == nil && h.Known != nil:
		h.NodeName, h.Address, h.Joined = h.Known.NodeName, h.Known.PrivateAddress, !h.Replaced
	case r != nil && r.State != record.Installing:
		h.NodeName, h.Address, h.SecondAddress = r.NodeName, r.PrivateAddress, r.SecondAddress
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
	}
	if h.Facts != nil && h.Address+address == "" {
		address = networks.pick(h)
	}
	if h.NodeName == "" {
		if h.State == cluster.Lost { // it need have no address
			name = cmp.Or(name, h.Key)
		}
		h.Node = index.find(name, address, h.Reached())
		if h.Node != nil && (h.Joined || !h.Dialable() && !present(h)) {
			name, address, h.Joined = h.Node.Name, cmp.Or(address, h.Node.InternalIP), true
		}
	}
	h.NodeName, h.Address = cmp.Or(h.NodeName, strings.ToLower(name)), cmp.Or(h.Address, address)
}

// chooseLeader goes by evidence: a controller that stays and serves, else a
// member that may be brought to, else the one that began the cluster, else the
// first, but only if nothing hints at a cluster.
func (f *Fleet) chooseLeader() *Host {
	controllers := f.Hosts.Where(controller, present)
	members := controllers.Where(managed, f.Owns)
	serving := members.Where(func(h *Host) bool { return h.Facts.Engine.APIReady })
	steady := serving.Where(func(h *Host) bool { return !h.Facts.Unsteady() })
	if h := cmp.Or(serving.Where(f.Review.snapshotsOn).First(), steady.First(), serving.First()); h != nil {
		return h
	}
	if !f.Creating() {
		return members.First()
	}
	if h := controllers.Where(func(h *Host) bool { return h.in(record.Initialising) }).First(); h != nil {
		return h
	}
	unseen := f.Hosts.Where(controller, not(observed), func(h *Host) bool { return h.State == cluster.Paused || h.Leaving() && h.Dialable() })
	if f.UID != "" || len(unseen) > 0 || f.Hosts.Any(observed, holdsCluster) {
		return members.First()
	}
	return controllers.First()
}

// holdsCluster reports whether a machine has, or once had, part of any cluster.
func holdsCluster(h *Host) bool {
	e := h.Facts.Engine
	return e.Joined || e.Datastore != survey.NoDatastore || (h.Record() != nil && !h.in(record.Installing))
}
