package distro

import (
	"maps"
	"slices"
	"strings"

	"terraform-provider-cargoship/internal/cluster"
)

const kubeletPort = 10250

// Needs is what an engine needs of a machine.
type Needs struct {
	Sysctl  map[string]string
	Modules []string
	// NoSwap is set when its kubelet would not start with swap on.
	NoSwap bool
	// EtcdUser is set when the user and group etcd must exist.
	EtcdUser bool
	// Ports are those that clients and load balancers reach. Nodes trust each other on all.
	Ports []cluster.Port
	// Listens are the TCP ports that must be free before it is installed.
	Listens []uint16
	// Ranges are the pod and service ranges, unless RangesUnknown is set: the
	// cluster was made by other means, and no controller told of them.
	Ranges        []cluster.Addresses
	RangesUnknown bool
	// Services are the service ranges, if a new node takes its families from them.
	Services Ranges
	// AddOns is set when the engine itself puts DNS or a proxy in the cluster, and moves them at an upgrade.
	AddOns bool
	// Units are the names of its systemd services.
	Units []string
	// ProgramDirs are where it and its network plugins unpack programs and run them.
	ProgramDirs []string
}

// NetworkNeeds is what every engine needs for pod networking. An adopted host
// is taken to have it, since it runs.
func NetworkNeeds(n Node) Needs {
	needs := Needs{Sysctl: map[string]string{}, Listens: []uint16{kubeletPort}, RangesUnknown: n.ClusterAdopted() && n.Leader == nil}
	if !n.Facts.Adopted() {
		needs.Modules = []string{"br_netfilter", "overlay"}
		needs.Sysctl = map[string]string{"net.ipv4.ip_forward": "1", "net.bridge.bridge-nf-call-iptables": "1", "net.bridge.bridge-nf-call-ip6tables": "1"}
	}
	return needs
}

// ProtectKernel adds the settings that a kubelet insists on when it may not set them itself.
func (needs *Needs) ProtectKernel() {
	maps.Copy(needs.Sysctl, map[string]string{
		"vm.overcommit_memory": "1", "vm.panic_on_oom": "0", "kernel.panic": "10", "kernel.panic_on_oops": "1",
		"kernel.keys.root_maxkeys": "1000000", "kernel.keys.root_maxbytes": "25000000",
	})
}

// Open adds TCP ports.
func (needs *Needs) Open(ports ...string) {
	for _, port := range ports {
		parsed, _ := cluster.ParsePorts(port) // the engine's own
		needs.Ports = append(needs.Ports, cluster.Port{Ports: parsed, Protocol: "tcp"})
		needs.Listens = append(needs.Listens, parsed.Low)
	}
}

// Reached are those of Listens that other nodes connect to.
func (needs Needs) Reached() []uint16 {
	local := []uint16{2381, 6444, 10257, 10259}
	return slices.DeleteFunc(slices.Sorted(slices.Values(needs.Listens)), func(port uint16) bool { return slices.Contains(local, port) })
}

// AddRanges adds CIDRs as the engines take them, joined by commas.
func (needs *Needs) AddRanges(lists ...string) {
	for _, prefix := range ParseRanges(strings.Join(lists, ",")) {
		addresses, _ := cluster.ParseAddresses(prefix.Masked().String())
		needs.Ranges = append(needs.Ranges, addresses)
	}
}

// AsController is a controller of the cluster of n, for settings that only those have.
func (n Node) AsController() Node {
	if i := slices.IndexFunc(n.Spec.Hosts, func(h cluster.Host) bool { return h.Role.IsController() && !h.Leaving() }); i >= 0 && !n.Host.Role.IsController() {
		n.Host, n.Facts = n.Spec.Hosts[i], n.Leader
	}
	return n
}
