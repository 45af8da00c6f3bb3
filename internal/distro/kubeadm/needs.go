package kubeadm

import (
	"cmp"
	"net/netip"
	"slices"
	"strings"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/distro"
	"terraform-provider-cargoship/internal/yamldoc"
)

// Needs implements distro.Distro.
func (Distro) Needs(n distro.Node) distro.Needs {
	needs := distro.NetworkNeeds(n)
	needs.Units = []string{"kubelet", "containerd"}
	needs.ProgramDirs = []string{"/var/lib/containerd", "/opt/cni", "/run/containerd", "/var/lib/kubelet"}
	if n.Host.Role.IsController() {
		needs.Open(cluster.APIPort)
		needs.Listens = append(needs.Listens, 2379, 2380, 2381, 10257, 10259)
	}
	config := clusterFragment(n.AsController())
	needs.AddRanges(field[string](config, "networking.podSubnet"), cmp.Or(field[string](config, "networking.serviceSubnet"), defaultServices))
	needs.AddOns = !disabled(config, "dns") || !disabled(config, "proxy")
	if n.Package != nil && !needs.RangesUnknown {
		needs.Services = serviceRanges(config)
	}
	if !n.Facts.Adopted() && slices.ContainsFunc(needs.Services, func(p netip.Prefix) bool { return p.Addr().Is6() }) {
		needs.Sysctl["net.ipv6.conf.all.forwarding"], needs.Sysctl["net.ipv6.conf.default.forwarding"] = "1", "1"
	}
	if n.Package != nil && !n.Facts.Adopted() {
		kubelet := yamldoc.Merge(originalsOf(n.AsController()).kubelet, kubeletConfiguration(n, n.Host.EngineConfig))
		needs.NoSwap = kubelet["failSwapOn"] != false
		if kubelet["protectKernelDefaults"] == true {
			needs.ProtectKernel()
		}
	}
	return needs
}

func serviceRanges(config yamldoc.Map) (ranges []netip.Prefix) {
	for cidr := range strings.SplitSeq(cmp.Or(field[string](config, "networking.serviceSubnet"), defaultServices), ",") {
		if prefix, err := netip.ParsePrefix(strings.TrimSpace(cidr)); err == nil { // kubeadm reports one that is malformed
			ranges = append(ranges, prefix)
		}
	}
	return ranges
}
