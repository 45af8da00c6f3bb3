package rancher

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"terraform-provider-cargoship/internal/bundle"
	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/distro"
)

// Needs implements distro.Distro.
func (d Distro) Needs(n distro.Node) distro.Needs {
	needs, own, servers := distro.NetworkNeeds(n), d.wanted(n), d.wanted(n.AsController())
	needs.Units = d.units(n)
	needs.ProgramDirs = []string{"/var/lib/rancher", "/opt/cni", "/run/k3s", "/var/lib/kubelet", d.dataDir(n)}
	if n.Host.Role.IsController() {
		needs.Open(slices.Compact([]string{cluster.APIPort, d.supervisorPort})...)
		needs.Listens = append(needs.Listens, 2379, 2380)
	} else if own["lb-server-port"] == nil {
		needs.Listens = append(needs.Listens, 6444)
	}
	pods, services := defaultRanges(n.Address)
	needs.AddRanges(cmp.Or(servers.text("cluster-cidr"), pods), cmp.Or(servers.text("service-cidr"), services))
	if n.Facts.Bare() {
		_, services = defaultRanges(cmp.Or(n.LeaderAddress, n.Address))
	}
	if n.Package != nil && !needs.RangesUnknown && own["node-ip"] == nil {
		needs.Serve(n, distro.ParseRanges(cmp.Or(servers.text("service-cidr"), services)))
	}
	// Both engines tell the kubelet to put up with swap.
	needs.NoSwap = slices.Contains(flagValues(own["kubelet-arg"], "fail-swap-on"), "true")
	profile := ""
	if !d.isK3s() {
		profile = own.text("profile")
	}
	if strings.HasPrefix(profile, "cis") || own.text("protect-kernel-defaults") == "true" {
		needs.ProtectKernel()
	}
	needs.EtcdUser = profile != "" && n.Host.Role.IsController()
	return needs
}

// defaultRanges are of the family of a server's first address.
func defaultRanges(address string) (pods, services string) {
	if strings.Contains(address, ":") {
		return "fd00:42::/56", "fd00:43::/112"
	}
	return "10.42.0.0/16", "10.43.0.0/16"
}

// units names the service of n: its original one, else the package's, else the usual.
func (d Distro) units(n distro.Node) []string {
	if n.Facts.Adopted() && len(n.Facts.Engine.UnitFiles) > 0 {
		return []string{strings.TrimSuffix(path.Base(n.Facts.Engine.UnitFiles[0]), ".service")}
	}
	usual := []string{d.product + "-" + string(sideOf(n))}
	if n.Package == nil {
		return usual
	}
	var packaged []string
	config := &n.Package.Definition.Spec.Config
	for _, files := range [][]bundle.FileSpec{config.OS.Files, config.Files} {
		for _, f := range files {
			name, isUnit := strings.CutSuffix(path.Base(f.Target), ".service")
			if isUnit && strings.HasPrefix(name, d.product) && (f.Selector.Profile == "" || f.Selector.Profile == n.Host.Role.Base()) {
				packaged = append(packaged, name)
			}
		}
	}
	if len(packaged) == 0 || slices.Contains(packaged, usual[0]) {
		return usual
	}
	return packaged
}

// AddOns implements distro.Distro. The engine's own controller applies them.
func (Distro) AddOns(distro.Node) distro.AddOnChange { return distro.AddOnChange{} }
