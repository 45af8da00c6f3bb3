// Package distro defines what the lifecycle engine needs from a Kubernetes
// distribution, and works out the files that a host should have.
package distro

import (
	"net/netip"

	"terraform-provider-cargoship/internal/bundle"
	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/host"
	"terraform-provider-cargoship/internal/problem"
	"terraform-provider-cargoship/internal/record"
	"terraform-provider-cargoship/internal/survey"
)

// Distro is one Kubernetes distribution. All its methods are pure.
//
// Its Detection must define use_<name> to call read_unit and to set: binary,
// units, data_dir, etcd_dir, controller, datastore, joined, ca_file, kubelet_certificate,
// peer and peer_ca; and the functions run_kubectl, kube, etcd_members,
// with_leaf_certificates, with_config_files, probe_networks and probe_original.
type Distro interface {
	host.Engine
	Describer
	Rules
}

// Rules is what a plan asks of an engine.
type Rules interface {
	Name() string
	Renderer
	Layout
	Judge
	Actor
}

// Layout says what on a host is the engine's.
type Layout interface {
	// Directories lists where the engine keeps its data on n.
	Directories(n Node) Directories
	// Prunable reports whether a manifest has a name of the kind that we write.
	// It is deleted only if the host's record lists it as well.
	Prunable(manifest string) bool
	// Parts are those of a controller or a worker. The first is the program that tells the engine's version.
	Parts(role cluster.Role) []Part
	// Leftovers are the files, or directories of them, that Check looks at on a host that has yet to join.
	Leftovers(n Node) []string
}

// Judge compares a configuration with what the engine takes, and with what a host runs.
type Judge interface {
	// Check finds what is wrong with the configuration that n would get.
	Check(n Node) problem.List
	// Fixed lists the settings of n that a live cluster cannot change.
	Fixed(n Node) []record.Setting
	// Migrations lists those of them that are Movable, where the files of n tell
	// their values. next is the host with the files that it is to get.
	Migrations(n Node, next *survey.Host) []Migration
	// Unapplied names declared keys that are not in effect on a joined host,
	// although its rendered files are as they should be.
	Unapplied(n Node) []string
	// AddOns says how the new files of a joined host change what the engine itself puts in the cluster.
	AddOns(n Node) AddOnChange
	// OwnServer says how a joined host depends on a server of its own, where it could use the load balancer.
	OwnServer(n Node) OwnServer
}

// Actor gives the engine's part in the steps of an observed host. Each is a plain
// value that holds no Node and no secret, and fetches tokens as it runs.
type Actor interface {
	// Vet has the engine's own validator judge the files that n is sent, if it has one.
	Vet(n Node, want Desired) []host.Trial
	// Ready readies a host whose files and image archives are in place, short of joining it.
	Ready(n Node, images []string) host.Action
	// Init starts a new cluster on n, or finishes starting it.
	Init(n Node) host.Action
	// Join adds n to the cluster, or finishes adding it.
	Join(n Node) host.Action
	// Restart puts a joined host's files into effect. It bounds each of its waits by the timeout, as RollBack does.
	Restart(n Node, change Change) host.Action
	// RollBack starts a host whose previous files have been put back. It is nil if this change cannot be taken back.
	RollBack(n Node, change Change) host.Action
	// Revive starts a halted controller in a restore: the seed on the data that it was given, and any other as a new member.
	Revive(n Node, r Revival) host.Action
}

// Renderer says which files a host gets.
type Renderer interface {
	// Render returns the configuration files of n.
	Render(n Node) ([]File, error)
	// Relocate is where a packaged file goes on n.
	Relocate(n Node, target string) string
	// ManifestPath is where a controller keeps the named manifest.
	ManifestPath(n Node, name string) string
	// Watches reports whether the engine applies a file by itself, unless the same path with ".skip" exists.
	Watches(n Node, file string) bool
	// Needs says what the engine needs of the machine of n.
	Needs(n Node) Needs
}

// Describer reads a node that no configuration describes.
type Describer interface {
	// Describe says what a node's own files tell of its cluster.
	Describe(h *survey.Host) Description
	Needs(n Node) Needs
}

// Change says what a restart is for.
type Change struct {
	// Configure is false on a host whose files are not today's package's.
	Configure      bool
	Upgrade, Renew bool
	// Repoint moves the host from its OwnServer to the load balancer.
	Repoint bool
	// Restored is set after a restore, which may have put the only controller at another address.
	Restored bool
}

// Revival says how a controller comes back in a restore.
type Revival struct {
	// Seed is set for the one that has the data, and Bare when its machine was no node before.
	Seed, Bare bool
	// Configure is set when the engine's own files are to be made anew from ours.
	Configure bool
}

// AddOnChange is what a restart does to the engine's add-ons.
type AddOnChange struct {
	Edited  bool
	Deletes []cluster.Object
}

// OwnServer is the one server that a host depends on. It is zero if there is none.
type OwnServer struct {
	// File holds that server's address.
	File string
	// Address is that server's, or invalid if it goes by a name.
	Address netip.Addr
	// Leaving is set when the server is a controller that is being removed.
	Leaving bool
}

// Node is everything that decides how one host is set up.
type Node struct {
	Spec    *cluster.Spec
	Host    cluster.Host
	Name    string
	Address string
	// SecondAddress is that of the other family, in a dual-stack cluster.
	SecondAddress string
	// JoinAddress is the address of another controller that serves the cluster, or
	// will. It is empty if there is none.
	JoinAddress string
	// Leaving are the addresses of the controllers that are being removed.
	Leaving []string
	// Package is nil when the configuration names none.
	Package *bundle.Package
	Version cluster.Version
	// Facts is nil for Check on a host that was not observed.
	Facts *survey.Host
	// Leader is the controller that gives access to the cluster, if one was observed.
	Leader *survey.Host
	// LeaderAddress is that controller's private address.
	LeaderAddress string
	Shared        *Shared
}

// Description is what an import learns from a node's files.
type Description struct {
	// Name suits a cluster that has no other.
	Name string
	// Endpoint is the name or address, with a port if it has one, that the node
	// has for the control plane. It is empty if there is none.
	Endpoint string
	// ControllerTaint is the key of the taint that tells a plain controller from
	// one that takes workloads. It is empty if the engine sets none.
	ControllerTaint string
	// Unsupported names the settings of the node that the provider cannot manage.
	Unsupported []string
}

// Directories are those that uninstalling an engine wipes.
type Directories struct {
	// Own belong to the engine alone. The first holds its bulk.
	Own []string
	// Shared may be another program's, and are wiped only if the host did not
	// have them before.
	Shared []string
	// Volumes are where the engine's own provisioner keeps volume data.
	Volumes []string
}
