package phase

import (
	"cmp"
	"slices"
	"strings"

	"terraform-provider-cargoship/internal/bundle"
	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/distro"
	"terraform-provider-cargoship/internal/drift"
	"terraform-provider-cargoship/internal/facts"
	"terraform-provider-cargoship/internal/record"
)

// Input is all that a plan is made from.
type Input struct {
	Spec   *cluster.Spec
	Memory cluster.Memory
	Seen   facts.Snapshot
	// Package is nil when the configuration names none.
	Package *bundle.Package
	Distro  distro.Distro
	// Final is set when the plan is about to run, and so can put nothing off.
	Final bool
}

// View is desired and observed state, paired host by host.
type View struct {
	Input
	Hosts Hosts
	// Cluster is never nil, and empty when no controller could be asked.
	Cluster *facts.Cluster
	// UID is empty until the cluster exists.
	UID string
	// Leader is the controller that gives access to the cluster, or that will
	// start it. It is nil when none can.
	Leader *Host
	// Version is the package's.
	Version cluster.Version

	refusals, warnings cluster.Problems
}

// Host is an entry of hosts with all that is known of its machine.
type Host struct {
	cluster.Host
	// Facts is nil when the host was not observed, and Err may then say why.
	Facts *facts.Host
	Err   error
	// Known is nil when state does not recall the host as joined.
	Known *cluster.Remembered

	// NodeName and Address are empty where only facts could tell them.
	NodeName string
	Address  string
	Node     *facts.Node
	Member   *facts.Member
	// Joined is set when the host is a node, of this cluster if no check refuses.
	Joined bool

	Want  distro.Desired
	Files []drift.File
}

// Hosts is a list of hosts, controllers first.
type Hosts []*Host

// Where keeps the hosts that pass every test.
func (hs Hosts) Where(tests ...func(*Host) bool) Hosts {
	var out Hosts
	for _, h := range hs {
		if !slices.ContainsFunc(tests, func(test func(*Host) bool) bool { return !test(h) }) {
			out = append(out, h)
		}
	}
	return out
}

// First returns the first host, or nil.
func (hs Hosts) First() *Host {
	if len(hs) == 0 {
		return nil
	}
	return hs[0]
}

// Keys lists the hosts' keys.
func (hs Hosts) Keys() []string {
	keys := make([]string, len(hs))
	for i, h := range hs {
		keys[i] = h.Key
	}
	return keys
}

func controller(h *Host) bool { return h.Role.IsController() }
func worker(h *Host) bool     { return !h.Role.IsController() }
func observed(h *Host) bool   { return h.Facts != nil }
func joined(h *Host) bool     { return h.Joined }
func joining(h *Host) bool    { return !h.Joined }

func not(test func(*Host) bool) func(*Host) bool { return func(h *Host) bool { return !test(h) } }

// IsNew reports whether the host's place in a plan comes from configuration alone.
func (h *Host) IsNew() bool { return h.Known == nil }

// Record is the host's record, or nil.
func (h *Host) Record() *record.Record {
	if h.Facts == nil {
		return nil
	}
	return h.Facts.Record
}

func (h *Host) in(state record.State) bool { return h.Record() != nil && h.Record().State == state }

// Survey pairs hosts with their facts, their past and their Nodes.
func Survey(in Input) *View {
	v := &View{Input: in, Cluster: &facts.Cluster{}, UID: in.Memory.UID}
	known := in.Memory.Recall(in.Spec.Hosts)
	for _, spec := range in.Spec.Hosts {
		seen := in.Seen[facts.KeyOf(spec.Target)]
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
	for _, h := range v.Hosts {
		h.identify(index)
		if i := slices.IndexFunc(v.Cluster.Members, func(m facts.Member) bool { return m.Is(h.NodeName, h.Address) }); i >= 0 {
			h.Member = &v.Cluster.Members[i]
		}
	}
	v.Leader = v.chooseLeader()
	return v
}

// identify settles which node the host is, or will be. What the machine proves
// comes before what state recalls, and that before any likeness of names.
func (h *Host) identify(index nodeIndex) {
	switch r := h.Record(); {
	case h.Facts == nil && h.Known != nil:
		h.NodeName, h.Address, h.Joined = h.Known.NodeName, h.Known.PrivateAddress, true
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
		h.Node = index.find(name, address, h.Target.Address)
		if h.Joined && h.Node != nil {
			name = h.Node.Name
		}
	}
	h.NodeName, h.Address = cmp.Or(h.NodeName, strings.ToLower(name)), cmp.Or(h.Address, address)
}

// Owns reports whether an observed machine proves to be part of this cluster:
// by its record, or else by a kubelet certificate from the cluster's CA. Before
// state holds a cluster, only a record of the same name is proof.
func (v *View) Owns(h *Host) bool {
	if h.Facts == nil {
		return false
	}
	r, e := h.Record(), h.Facts.Engine
	if v.Memory.Exists() && e.Joined && !facts.SameCA(e.CA, v.Memory.CA) && e.CA != "" {
		return false // whatever its record says, it has since joined another
	}
	switch {
	case r != nil && r.ClusterUID != "" && v.UID != "" && r.ClusterUID != v.UID:
		return false
	case r != nil && v.Memory.Exists() && r.ClusterUID != "":
		return true
	case r != nil:
		return r.ClusterName == v.Spec.Name && (!v.Memory.Exists() || r.State == record.Installing)
	}
	return v.Memory.Exists() && e.NodeName != "" && facts.SameCA(e.CA, v.Memory.CA)
}

// Creating reports whether the cluster's first apply has yet to finish.
func (v *View) Creating() bool { return !v.Memory.Exists() }

// chooseLeader goes by evidence: a controller that serves, else the one that
// began the cluster, else the first, but only if nothing hints at a cluster.
func (v *View) chooseLeader() *Host {
	controllers := v.Hosts.Where(controller)
	if h := controllers.Where(observed, joined, v.Owns, func(h *Host) bool { return h.Facts.Engine.APIReady }).First(); h != nil {
		return h
	}
	if !v.Creating() {
		return nil
	}
	if h := controllers.Where(func(h *Host) bool { return h.in(record.Initialising) }).First(); h != nil {
		return h
	}
	if v.UID != "" || len(v.Hosts.Where(observed, holdsCluster)) > 0 {
		return nil
	}
	return controllers.First()
}

// holdsCluster reports whether a machine has, or once had, part of any cluster.
func holdsCluster(h *Host) bool {
	e := h.Facts.Engine
	return e.Joined || e.Datastore != facts.NoDatastore || (h.Record() != nil && !h.in(record.Installing))
}

// Initialiser is the host that starts the cluster in this plan, or nil.
func (v *View) Initialiser() *Host {
	if v.Leader != nil && !v.Leader.Joined {
		return v.Leader
	}
	return nil
}

// NodeOf gathers what the engine needs to set up h.
func (v *View) NodeOf(h *Host) distro.Node {
	via := ""
	if v.Leader != nil && v.Leader != h {
		via = v.Leader.Address
	} else if other := v.Hosts.Where(controller, joined, func(o *Host) bool { return o != h }).First(); other != nil {
		via = other.Address
	}
	return distro.Node{
		Via: via, Spec: v.Spec, Host: h.Host, Name: h.NodeName, Address: h.Address,
		Package: v.Package, Version: v.Version, Facts: h.Facts,
	}
}
