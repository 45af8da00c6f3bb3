// Package cluster describes the desired state of a cluster, and what the last
// run remembers of it. It does no I/O.
package cluster

import (
	"cmp"
	"net"
	"net/netip"
	"slices"
	"strconv"
	"time"

	"terraform-provider-cargoship/internal/collection"
	"terraform-provider-cargoship/internal/remote"
	"terraform-provider-cargoship/internal/yamldoc"
)

// APIPort is where every engine serves the Kubernetes API.
const APIPort = "6443"

// Spec is one cluster as its configuration describes it, with profiles
// already folded into the hosts.
type Spec struct {
	Name string
	// Hosts are in the order SortHosts gives.
	Hosts        []Host
	LoadBalancer string
	// DefaultAPIHost, if it is set, stands for the controller where there is no load balancer.
	DefaultAPIHost string
	TLSSAN         []string
	EngineConfig   yamldoc.Map
	Values         yamldoc.Map
	// SecretEngineConfig and SecretValues go over the two above. They are
	// write-only, as the registries' passwords and tokens are.
	SecretEngineConfig yamldoc.Map
	SecretValues       yamldoc.Map
	// Registries are in name order.
	Registries []Registry
	// Manifests maps a name to Kubernetes YAML, and so does SecretManifests, which is write-only.
	Manifests           map[string]string
	SecretManifests     map[string]string
	WaitForNodeReady    bool
	Timeout             time.Duration
	AllowUnmanagedNodes bool
	AllowDowngrade      bool
	WorkerConcurrency   Limit
	Drain               Drain
	ModifyHosts         bool
	ModifyFirewall      bool
	TrustedSources      []Addresses
	// SecretsVersion stands for the write-only values where those cannot be compared.
	SecretsVersion string

	// VirtualIP is the address that a healthy controller holds, if it is valid.
	VirtualIP netip.Addr
	// These are nil unless they are set.
	Maintenance *Maintenance
	Backup      *Backup
	Restore     *Restore
}

// APIHost is the name or address at which clients and nodes reach the API.
func (s *Spec) APIHost() string {
	if s.LoadBalancer != "" {
		return s.LoadBalancer
	}
	if h := s.FirstController(); h != nil {
		return cmp.Or(s.DefaultAPIHost, h.Reached())
	}
	return ""
}

// FirstController is the first that stays, or nil.
func (s *Spec) FirstController() *Host {
	return collection.Find(s.Hosts, func(h Host) bool { return h.Role.IsController() && !h.Leaving() })
}

// Endpoint is the URL of the Kubernetes API.
func (s *Spec) Endpoint() string {
	return "https://" + net.JoinHostPort(s.APIHost(), APIPort)
}

// Role says what a host runs.
type Role string

// The roles a host can have.
const (
	Controller       Role = "controller"
	Worker           Role = "worker"
	ControllerWorker Role = "controller+worker"
)

// IsController reports whether the role runs the control plane.
func (r Role) IsController() bool { return r == Controller || r == ControllerWorker }

// Base is Controller or Worker, the two roles that packages and engines know.
func (r Role) Base() Role {
	if r.IsController() {
		return Controller
	}
	return Worker
}

// State says what is to become of a host.
type State string

// The states of a host. The zero value means Present.
const (
	Present State = "present"
	Paused  State = "paused"
	Absent  State = "absent"
	Lost    State = "lost"
)

// Host is one entry of a cluster's hosts.
type Host struct {
	Key   string
	Role  Role
	State State
	// Removed is set once the removal of an absent or lost host has finished.
	Removed bool
	// Replaced is set when a joined host's machine is said to be a new one.
	Replaced bool
	Profile  string
	// Target has no address while that is still unknown.
	Target remote.Target
	// Resolved is what the operator's ssh_config makes of that address, if it is an alias there.
	Resolved         string
	Hostname         string
	PrivateAddress   string
	PrivateInterface string
	Environment      map[string]string
	Settings
}

// IsPresent reports whether the host is to be a working node.
func (h Host) IsPresent() bool { return h.State == "" || h.State == Present }

// Leaving reports whether the host is to be out of the cluster.
func (h Host) Leaving() bool { return h.State == Absent || h.State == Lost }

// Dialable reports whether the host is to be contacted, and its address known.
func (h Host) Dialable() bool {
	return h.Target.Address != "" && (h.IsPresent() || h.State == Absent && !h.Removed)
}

// Reached is the host's address on the network, which an alias is not.
func (h Host) Reached() string { return cmp.Or(h.Resolved, h.Target.Address) }

// Place is the address that the host is reached at, with its port unless that is 22.
func (h Host) Place() string {
	if t := h.Target; t.Port != 0 && t.Port != 22 && t.Address != "" {
		return net.JoinHostPort(t.Address, strconv.Itoa(t.Port))
	}
	return h.Target.Address
}

// SortHosts puts controllers first, and each group in key order.
func SortHosts(hosts []Host) {
	slices.SortFunc(hosts, func(a, b Host) int {
		return cmp.Or(cmp.Compare(a.Role.Base(), b.Role.Base()), cmp.Compare(a.Key, b.Key))
	})
}
