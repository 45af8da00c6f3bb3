package kubeadm

import (
	"regexp"
	"slices"
	"strings"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/distro"
	"terraform-provider-cargoship/internal/host"
	"terraform-provider-cargoship/internal/problem"
)

// Parts implements distro.Distro. containerd may be the host's own.
func (Distro) Parts(role cluster.Role) []distro.Part {
	parts := []distro.Part{{Name: "kubelet"}, {Name: "kubeadm"}, {Name: "kubelet.service"}}
	if role.IsController() {
		parts = append(parts, distro.Part{Name: "kubectl"})
	}
	return parts
}

// Vet implements distro.Distro. It takes the kubeadm of the package's version, which
// a system package brings only later, and which is strict about a package's own keys too.
func (Distro) Vet(n distro.Node, want distro.Desired) []host.Trial {
	config, kubeadm := want.File(configFileOf(n)), host.Staged{Path: "kubeadm"}
	if config == nil || len(packageFaults(n)) > 0 {
		return nil
	}
	if accepted := n.Facts.Record.File(config.Path); accepted != nil && accepted.Source == config.Source {
		return nil
	}
	if packaged := want.Part(distro.Part{Name: "kubeadm"}); packaged != nil {
		kubeadm = packaged.Staged()
	} else if n.Facts.Engine.Version != n.Version {
		return nil
	}
	return []host.Trial{{Program: kubeadm, Args: []string{"config", "validate", "--config"}, Input: config.Staged()}}
}

var (
	// remains would be taken up by a new kubelet, and kubeletSettings can give it flags.
	remains = []string{
		etc + "/manifests/etcd.yaml", etc + "/manifests/kube-apiserver.yaml", etc + "/manifests/kube-controller-manager.yaml",
		etc + "/manifests/kube-scheduler.yaml", "/var/lib/kubelet/pki/kubelet-client-current.pem",
	}
	kubeletSettings = []string{"/etc/default/kubelet", "/etc/sysconfig/kubelet"}
	nameOverride    = regexp.MustCompile(`(?m)^[^#\n]*--hostname-override[= ]"?([\w.-]+)`)
)

// Leftovers implements distro.Distro.
func (Distro) Leftovers(distro.Node) []string {
	return slices.Concat(remains, kubeletSettings, []string{flexProbe})
}

func checkLeftovers(n distro.Node) (problems problem.List) {
	if !n.Facts.Bare() {
		return nil
	}
	for _, file := range remains {
		if _, there := n.Facts.Files[file]; there {
			problems.Add(problem.Leftovers.On(n.Host.Key, "%s is from another cluster.", file).Advising(`Run "kubeadm reset" there, or start from a clean machine.`))
		}
	}
	for _, file := range kubeletSettings {
		if name := nameOverride.FindSubmatch(n.Facts.Files[file].Content); name != nil && !strings.EqualFold(string(name[1]), n.Name) {
			problems.Add(problem.Leftovers.On(n.Host.Key, "%s has --hostname-override, so it would join as %q.", file, name[1]))
		}
	}
	return problems
}
