// Package survey observes hosts and clusters with read-only probes, and holds
// what they report. Facts can contain secrets, and stay in process memory.
package survey

import (
	"io/fs"
	"net/netip"
	"slices"
	"time"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/record"
	"terraform-provider-cargoship/internal/remote"
)

// Host is what one probe found on one machine.
type Host struct {
	Hostname  string
	OS        string
	OSLike    string
	OSVersion string
	// Arch has Go's spelling.
	Arch    string
	Systemd bool
	// Skew is how far, at least, the host's clock is ahead of ours.
	Skew             time.Duration
	Addresses        []Address
	DefaultInterface string
	// Routes are the networks that a machine that is no node can send to. They are nil where it has no ip to ask.
	Routes        []netip.Prefix
	Kernel        Kernel
	Prerequisites Prerequisites
	// Disks are known once the host has been examined.
	Disks []Disk
	// Listeners are the TCP sockets of a machine that is no node.
	Listeners []netip.AddrPort
	// ReadOnly maps each examined path that could not be written to the directory that is the cause.
	ReadOnly   map[string]string
	HostKey    string
	BastionKey remote.BastionKey
	Record     *record.Record
	// Unclaimed is set when the provider that created its cluster was killed before the CLI could store that.
	Unclaimed bool
	// Files are those that the record lists and the engine's configuration
	// files, by path. One that does not exist has no entry.
	Files  map[string]File
	Engine Engine
	// Reports are those of the tasks that prepare a host, by name.
	Reports map[string]Report
}

// File is a file on a host.
type File struct {
	Size    int64
	ModTime int64
	Mode    fs.FileMode
	// SHA256 is empty when the file could not be read.
	SHA256 string
	// Content is non-nil for the small configuration files that were read.
	Content []byte
	// Keys stand in for the content where state remembers the file: a digest of each top-level key's value.
	Keys map[string]string
	// Examined is set when only the look before an install or a take-over saw the file.
	Examined bool
}

// Datastore says where a controller keeps the cluster.
type Datastore string

// The datastores a host can hold.
const (
	NoDatastore Datastore = ""
	Etcd        Datastore = "etcd"
	SQLite      Datastore = "sqlite"
)

// Engine is the Kubernetes engine on a host. Distro is empty if there is none.
type Engine struct {
	Distro string
	// Version is that of the binary on disk, or the record's where that has gone or does not run.
	Version cluster.Version
	Binary  string
	DataDir string
	// ConfigFile is the main configuration file of k3s or RKE2.
	ConfigFile string
	// UnitFiles are the engine's unit and its drop-ins, in the order they apply.
	UnitFiles  []string
	Controller bool
	Datastore  Datastore
	// Services are the engine's systemd units, its own first.
	Services []Service
	// Joined is set when the host holds a node's credentials, and its join is
	// not known to have been cut short.
	Joined bool
	// NodeName is the node that the kubelet's certificate names.
	NodeName string
	// CA is the cluster's certificate authority as this host has it, in PEM.
	CA string
	// Certificate is the first to expire of those that need renewing.
	Certificate Validity
	// ServingNames are those on the API server's certificate.
	ServingNames []string
	APIReady     bool
	EtcdHealthy  bool
	// Applied is the index of the last entry in its etcd's database. It is 0 unless a plan has asked for it.
	Applied uint64

	// Stored is the configuration that kubeadm keeps in the cluster. It is read
	// only on a cluster that was made by other means.
	Stored []byte
	// Lacking are the token files and the kubelet's certificate of k3s or RKE2, where they are not there.
	Lacking []string
	// Networks names a kubeadm host's CNI configuration files.
	Networks []string
}

// Validity is the life of a certificate.
type Validity struct{ Issued, Expires time.Time }

// Service is a systemd unit.
type Service struct {
	Name    string
	Enabled bool
	Active  bool
	// Starting is set while it comes up, or fails and is tried again.
	Starting bool
}

// NodeName is the node that the machine proves to be, if any: by its record, else by its kubelet's certificate.
func (h *Host) NodeName() string {
	switch {
	case h.Record != nil && h.Record.State != record.Installing:
		return h.Record.NodeName
	case h.Engine.Joined:
		return h.Engine.NodeName
	}
	return ""
}

// Unsteady reports whether the engine is in the middle of a restart, or keeps
// failing. Its health then comes and goes, so no plan may hang on it.
func (h *Host) Unsteady() bool {
	return h.Record != nil && h.Record.Pending != "" || slices.ContainsFunc(h.Engine.Services, func(s Service) bool { return s.Starting })
}

// Adopted reports whether the host is a node whose engine was installed by other means.
func (h *Host) Adopted() bool {
	return h != nil && h.Engine.Joined && (h.Record == nil || h.Record.Adopted)
}

// Unpackaged reports whether the host is a node that no package has taken over yet.
func (h *Host) Unpackaged() bool {
	return h != nil && h.Engine.Joined && (h.Record == nil || h.Record.Declared == "")
}

// ClusterAdopted reports whether the host is part of a cluster that was made by other means.
func (h *Host) ClusterAdopted() bool {
	return h.Adopted() || h != nil && h.Record != nil && h.Record.ClusterAdopted
}

// Bare reports whether the host was observed, and nothing has been started on it.
func (h *Host) Bare() bool {
	return h != nil && !h.Engine.Joined && (h.Record == nil || h.Record.State == record.Installing)
}
