// Package kubeadm runs upstream Kubernetes, set up by kubeadm on containerd.
package kubeadm

import (
	"cmp"
	"context"
	_ "embed"
	"fmt"
	"path"
	"strings"

	"terraform-provider-cargoship/internal/distro"
	"terraform-provider-cargoship/internal/facts"
	"terraform-provider-cargoship/internal/record"
	"terraform-provider-cargoship/internal/yamldoc"
)

var (
	//go:embed detect.sh
	detection string
	//go:embed actions.sh
	actions string
	//go:embed live.sh
	liveActions string
)

const manifestDir = record.Dir + "/manifests/"

// Distro is the engine of packages whose type is "upstream".
type Distro struct{}

var _ distro.Distro = Distro{}

// Name implements distro.Distro.
func (Distro) Name() string { return "upstream" }

// Detection implements distro.Distro.
func (Distro) Detection() string { return detection }

// Actions implements distro.Distro.
func (Distro) Actions() string { return actions + liveActions }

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
	if n.Host.Role.IsController() && (!n.Facts.Adopted() || n.Facts.Engine.Datastore == facts.Etcd) {
		dir, _ := yamldoc.Get(clusterFragment(n), "etcd", "local", "dataDir").(string)
		if n.Facts.Adopted() {
			dir = cmp.Or(podFlag(n, "etcd", "data-dir"), dir)
		}
		dirs.Own = append(dirs.Own, path.Join(cmp.Or(dir, "/var/lib/etcd"), "member"))
	}
	return dirs
}

// Prepare implements distro.Distro.
func (d Distro) Prepare(ctx context.Context, sh distro.Shell, n distro.Node) error {
	want, err := distro.Desire(d, n)
	if err != nil {
		return err
	}
	return sh.Do(ctx, "job prepare", want.Paths(record.KindImage)...)
}

// Init implements distro.Distro.
func (Distro) Init(ctx context.Context, sh distro.Shell, n distro.Node) error {
	skip := ""
	for _, addon := range [][2]string{{"dns", "coredns"}, {"proxy", "kube-proxy"}} {
		if yamldoc.Get(clusterFragment(n), addon[0], "disabled") == true {
			skip += ",addon/" + addon[1]
		}
	}
	if err := sh.Do(ctx, "job initialise", apiURL(n.Address), n.Spec.Endpoint(), skip); err != nil {
		return err
	}
	return sh.Do(ctx, "acknowledge_init")
}

// Join implements distro.Distro. A controller's authorities are copied over
// SSH, so that their keys are never stored in the cluster.
func (Distro) Join(ctx context.Context, sh distro.Shell, n distro.Node, via distro.Peer) error {
	admin, err := via.Shell.Output(ctx, "admin_kubeconfig")
	if err != nil {
		return fmt.Errorf("reading the cluster's CA: %w", err)
	}
	credentials, err := distro.ParseKubeconfig(admin)
	if err != nil {
		return err
	}
	token, err := distro.MintToken(ctx, via.Shell, "kubeadm", n.Spec.Timeout)
	if err != nil {
		return fmt.Errorf("creating a join token: %w", err)
	}
	server := apiURL(via.Address)
	if !n.Host.Role.IsController() {
		server = cmp.Or(kubeletServer(n), server)
	}
	discovery, err := distro.Credentials{Server: server, CA: credentials.CA, Token: token}.Kubeconfig("join")
	if err != nil {
		return err
	}
	config, err := yamldoc.Marshal(joinConfiguration(n))
	if err != nil {
		return err
	}
	var authority []byte
	if n.Host.Role.IsController() {
		if authority, err = via.Shell.Output(ctx, "export_authority"); err != nil {
			return fmt.Errorf("reading the cluster's authorities: %w", err)
		}
	}
	return sh.Do(ctx, "job join", string(config), string(discovery), string(authority), kubeletServer(n))
}
