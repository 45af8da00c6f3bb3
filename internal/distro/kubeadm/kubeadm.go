// Package kubeadm runs upstream Kubernetes, set up by kubeadm on containerd.
package kubeadm

import (
	"cmp"
	_ "embed"
	"path"
	"strings"

	"terraform-provider-cargoship/internal/distro"
	"terraform-provider-cargoship/internal/record"
	"terraform-provider-cargoship/internal/survey"
)

var (
	//go:embed detect.sh
	detection string
	//go:embed actions.sh
	actions string
	//go:embed live.sh
	liveActions string
	//go:embed addons.sh
	addOnActions string
	//go:embed restore.sh
	restoreActions string
)

const (
	manifestDir     = record.Dir + "/manifests/"
	defaultEtcdDir  = "/var/lib/etcd"
	defaultServices = "10.96.0.0/12"
)

// Distro is the engine of packages whose type is "upstream".
type Distro struct{}

var _ distro.Distro = Distro{}

// Name implements distro.Distro.
func (Distro) Name() string { return "upstream" }

// Detection implements distro.Distro.
func (Distro) Detection() string { return detection }

// Actions implements distro.Distro.
func (Distro) Actions() string { return actions + liveActions + addOnActions + restoreActions }

// ManifestPath implements distro.Distro.
func (Distro) ManifestPath(_ distro.Node, name string) string {
	return manifestDir + name + ".yaml"
}

// Prunable implements distro.Distro.
func (Distro) Prunable(manifest string) bool { return strings.HasPrefix(manifest, manifestDir) }

// Watches implements distro.Distro.
func (Distro) Watches(distro.Node, string) bool { return false }

// Relocate implements distro.Distro.
func (Distro) Relocate(_ distro.Node, target string) string { return target }

// Directories implements distro.Distro.
func (Distro) Directories(n distro.Node) distro.Directories {
	dirs := distro.Directories{
		Own: []string{"/var/lib/kubelet", etc, "/var/log/pods", "/var/log/containers"},
		Shared: []string{
			"/var/lib/containerd", "/run/containerd", "/opt/containerd", "/run/nri", "/etc/cni", "/opt/cni", "/var/lib/cni",
			"/var/lib/etcd", "/usr/libexec/kubernetes", auditLogDir, "/run/flannel", "/var/lib/calico", "/var/log/calico", "/run/calico",
		},
	}
	if n.Host.Role.IsController() && (!n.Facts.Adopted() || n.Facts.Engine.Datastore == survey.Etcd) {
		dir := field[string](clusterFragment(n), "etcd.local.dataDir")
		if n.Facts.Adopted() {
			dir = cmp.Or(podOf(n, "etcd").flag("data-dir"), dir)
		}
		dirs.Own = append(dirs.Own, path.Join(cmp.Or(dir, defaultEtcdDir), "member"))
	}
	return dirs
}
