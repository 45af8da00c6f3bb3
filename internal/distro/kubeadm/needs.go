package kubeadm

import (
	"cmp"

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
	needs.AddRanges(field[string](config, "networking.podSubnet"), serviceSubnet(config))
	needs.AddOns = !disabled(config, "dns") || !disabled(config, "proxy")
	if n.Package != nil && !needs.RangesUnknown {
		needs.Serve(n, distro.ParseRanges(serviceSubnet(config)))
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

func serviceSubnet(config yamldoc.Map) string {
	return cmp.Or(field[string](config, "networking.serviceSubnet"), defaultServices)
}
