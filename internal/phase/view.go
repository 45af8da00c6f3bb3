package phase

import (
	"time"

	"terraform-provider-cargoship/internal/bundle"
	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/distro"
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
	// Resumed is set when no refresh came before, as when a saved plan is applied.
	// That apply may itself have just destroyed a machine.
	Resumed bool
	Now     time.Time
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

// serving reports whether the leader was seen to serve the API.
func (v *View) serving() bool {
	return v.Leader != nil && v.Leader.Facts != nil && v.Leader.Facts.Engine.APIReady
}

// initialiser is the host that starts the cluster in this plan, or nil.
func (v *View) initialiser() *Host {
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
