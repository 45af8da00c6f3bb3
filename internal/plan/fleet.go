package plan

import (
	"runtime"
	"sync"
	"time"

	"terraform-provider-cargoship/internal/backup"
	"terraform-provider-cargoship/internal/bundle"
	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/distro"
	"terraform-provider-cargoship/internal/prepare"
	"terraform-provider-cargoship/internal/record"
	"terraform-provider-cargoship/internal/step"
	"terraform-provider-cargoship/internal/survey"
)

// Input is all that a plan is made from.
type Input struct {
	Spec   *cluster.Spec
	Memory cluster.Memory
	Seen   survey.Snapshot
	// LastApplied is what the last apply left on each node, by its name.
	LastApplied map[string]Applied
	// Package is nil when the configuration names none.
	Package *bundle.Package
	Distro  distro.Rules
	// Backup describes the one to restore, where NeedsBackup holds and BackupErr does not say why it cannot.
	Backup    *backup.Description
	BackupErr error
	// Tasks prepare a host, in this order.
	Tasks []prepare.Task
	Now   time.Time
	// ManifestMode is set when Seen is what state remembers, and no host was asked.
	ManifestMode bool
	// Unrefreshed is set when no refresh came before, as when a saved plan is applied.
	// That apply may itself have just destroyed a machine.
	Unrefreshed bool
	// Final is set when the plan is about to run, and so can put nothing off.
	Final bool
	// Review bounds a final plan.
	Review *Review
}

// Fleet is desired and observed state, paired host by host. Nothing changes one:
// each stage that learns more returns another.
type Fleet struct {
	Input
	Hosts Hosts
	// Cluster is never nil, and empty when no controller could be asked.
	Cluster *survey.Cluster
	// UID is empty until the cluster exists.
	UID string
	// Version is the package's.
	Version cluster.Version

	// witness is the key of the controller that told of the cluster, and missing are the objects that have gone from its manifests.
	witness string
	missing []cluster.Object
	// leader is the index of the Leader in Hosts, or -1.
	leader int
	// leaving are the addresses of the controllers that are being removed.
	leaving  []string
	shared   *distro.Shared
	networks networks
	assessed bool
	// badVersion and unrendered say why the package cannot be used.
	badVersion, unrendered error
	// restoration is nil unless the plan makes a restore, and the leader is then its seed.
	restoration *restoration
	// deferred are the steps that are left to a later plan.
	deferred map[slot]step.Step
}

// Leader is the controller that gives access to the cluster, or that will start it. It is nil when none can.
func (f *Fleet) Leader() *Host {
	if f.leader < 0 {
		return nil
	}
	return f.Hosts[f.leader]
}

// Owns reports whether an observed machine proves to be part of this cluster:
// by its record, or else by a kubelet certificate from the cluster's CA. Before
// state holds a cluster, only a record of the same name is proof.
func (f *Fleet) Owns(h *Host) bool {
	if h.Facts == nil {
		return false
	}
	r, e := h.Record(), h.Facts.Engine
	if f.Memory.Exists() && e.Joined && !survey.SameCA(e.CA, f.Memory.CA) && e.CA != "" {
		return false // whatever its record says, it has since joined another
	}
	switch {
	case r != nil && r.ClusterUID != "" && f.UID != "" && r.ClusterUID != f.UID:
		return false
	case r != nil && f.Memory.Exists() && r.ClusterUID != "":
		return true
	case r != nil:
		return r.ClusterName == f.Spec.Name && (!f.Memory.Exists() || r.State == record.Installing)
	}
	return f.Memory.Exists() && e.NodeName != "" && survey.SameCA(e.CA, f.Memory.CA)
}

// Creating reports whether the cluster's first apply has yet to finish.
func (f *Fleet) Creating() bool { return !f.Memory.Exists() }

// serving reports whether the leader was seen to serve the API.
func (f *Fleet) serving() bool {
	return f.leader >= 0 && observed(f.Leader()) && f.Leader().Facts.Engine.APIReady
}

// initialises reports whether h starts the cluster in this plan.
func (f *Fleet) initialises(h *Host) bool {
	return f.leader >= 0 && h.Key == f.Leader().Key && !h.Joined
}

// follows reports whether the package decides a joined host's files.
func (f *Fleet) follows(h *Host) bool {
	return f.Package != nil && (!h.Holds() || h.Facts.Engine.Version == f.Version)
}

// compared hosts are those that the plan repairs. One that is new to the
// configuration is only adopted, since the plan could promise no more, unless a restore restarts it anyway.
func (f *Fleet) compared(h *Host) bool {
	return managed(h) && (f.Creating() || f.restoration != nil || !h.IsNew())
}

// NodeOf gathers what the engine needs to set up h.
func (f *Fleet) NodeOf(h *Host) distro.Node {
	n := distro.Node{
		Leaving: f.leaving, Spec: f.Spec, Host: h.Host, Name: h.NodeName, Address: h.Address, SecondAddress: h.SecondAddress,
		Package: f.Package, Version: f.Version, Facts: h.Facts, Shared: f.shared,
	}
	leader := f.Leader()
	if f.ManifestMode { // which controller leads must not show as a change
		return n
	}
	if leader != nil {
		n.Leader, n.LeaderAddress = leader.Facts, leader.Address
	}
	if leader != nil && leader.Key != h.Key {
		n.JoinAddress = leader.Address
	} else if other := f.Hosts.Where(controller, present, joined, func(o *Host) bool { return o.Key != h.Key }).First(); other != nil {
		n.JoinAddress = other.Address
	}
	return n
}

// inParallel maps hosts on all processors, in order.
func inParallel[T any](hosts Hosts, do func(*Host) T) []T {
	var workers sync.WaitGroup
	out, share := make([]T, len(hosts)), 1+len(hosts)/runtime.GOMAXPROCS(0)
	for from := 0; from < len(hosts); from += share {
		workers.Go(func() {
			for i := from; i < min(from+share, len(hosts)); i++ {
				out[i] = do(hosts[i])
			}
		})
	}
	workers.Wait()
	return out
}

// withHosts is f with each host as assess leaves a copy of it.
func (f Fleet) withHosts(assess func(*Fleet, *Host)) *Fleet {
	next := f
	next.Hosts = inParallel(f.Hosts, func(h *Host) *Host {
		h = new(*h)
		assess(&f, h)
		return h
	})
	return &next
}

// Missed lists the members that were dialled and gave no facts.
func (f *Fleet) Missed() []string {
	return f.Hosts.Where(func(h *Host) bool { return h.Err != nil && !h.IsNew() }).Keys()
}
