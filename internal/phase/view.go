package phase

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"terraform-provider-cargoship/internal/bundle"
	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/distro"
	"terraform-provider-cargoship/internal/drift"
	"terraform-provider-cargoship/internal/facts"
	"terraform-provider-cargoship/internal/prepare"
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
	// Tasks prepare a host, in this order.
	Tasks []prepare.Task
	// Final is set when the plan is about to run, and so can put nothing off.
	Final bool
	// Imagined is set when Seen comes from Imagine.
	Imagined bool
	Now      time.Time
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

	// leaving are the addresses of the controllers that are being removed.
	leaving []string
	shared  *distro.Shared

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
	Work  Work
	// Preparing are the tasks to run before anything else, and Withdrawing those
	// to run once other hosts have left.
	Preparing, Withdrawing []Preparation
	// Leftover is the record of a removal that must be finished before it joins.
	Leftover *record.Record
	// postponed is set when a present host is left to the next plan.
	postponed bool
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
func present(h *Host) bool    { return h.IsPresent() && !h.postponed }
func joining(h *Host) bool    { return present(h) && !h.Joined }

func not(test func(*Host) bool) func(*Host) bool { return func(h *Host) bool { return !test(h) } }

// IsNew reports whether the host's place in a plan comes from configuration alone.
func (h *Host) IsNew() bool { return h.IsPresent() && (h.Known == nil || h.Replaced) }

// Record is the host's record, or nil.
func (h *Host) Record() *record.Record {
	if h.Facts == nil {
		return nil
	}
	return h.Facts.Record
}

func (h *Host) pending() record.Pending {
	if h.Record() == nil {
		return ""
	}
	return h.Record().Pending
}

func (h *Host) in(state record.State) bool { return h.Record() != nil && h.Record().State == state }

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
		}
		if i := slices.IndexFunc(v.Cluster.Members, func(m facts.Member) bool { return m.Is(name, address) }); i >= 0 {
			h.Member = &v.Cluster.Members[i]
		}
		if controller(h) && h.Leaving() {
			v.leaving = append(v.leaving, h.Address)
		}
	}
	v.Leader = v.chooseLeader()
	return v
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

// serving reports whether the leader was seen to serve the API.
func (v *View) serving() bool {
	return v.Leader != nil && v.Leader.Facts != nil && v.Leader.Facts.Engine.APIReady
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
	switch {
	case v.Imagined: // which controller leads must not show as a change
	case v.Leader != nil && v.Leader != h:
		via = v.Leader.Address
	default:
		if other := v.Hosts.Where(controller, present, joined, func(o *Host) bool { return o != h }).First(); other != nil {
			via = other.Address
		}
	}
	var leader *facts.Host
	if v.Leader != nil && !v.Imagined {
		leader = v.Leader.Facts
	}
	return distro.Node{
		Leader: leader, Via: via, Leaving: v.leaving, Spec: v.Spec, Host: h.Host, Name: h.NodeName, Address: h.Address,
		Package: v.Package, Version: v.Version, Facts: h.Facts, Shared: v.shared,
	}
}
