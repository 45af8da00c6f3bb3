package kubeadm

import (
	"net/netip"
	"slices"
	"strings"

	"terraform-provider-cargoship/internal/distro"
	"terraform-provider-cargoship/internal/problem"
	"terraform-provider-cargoship/internal/systemd"
	"terraform-provider-cargoship/internal/yamldoc"
)

// ownFlags are those that kubeadm gives each static pod by itself, as globs.
// One that people often edit has its value.
func ownFlags() map[string]string {
	const client = "authentication-kubeconfig=* authorization-kubeconfig=* kubeconfig=* bind-address=127.0.0.1 leader-elect=true "
	return map[string]string{
		"kube-apiserver": `advertise-address=* allow-privileged=true authorization-mode=Node,RBAC client-ca-file=* enable-admission-plugins=NodeRestriction
			enable-bootstrap-token-auth=true etcd-cafile=* etcd-certfile=* etcd-keyfile=* etcd-servers=https://127.0.0.1:2379
			etcd-servers=https://[::1]:2379 kubelet-client-* kubelet-preferred-address-types=InternalIP,ExternalIP,Hostname proxy-client-* requestheader-*
			secure-port=6443 service-account-issuer=https://kubernetes.default.svc.* service-account-key-file=` + etc + `/pki/sa.pub
			service-account-signing-key-file=` + etc + `/pki/sa.key service-cluster-ip-range=* tls-cert-file=` + etc + `/pki/apiserver.crt
			tls-private-key-file=` + etc + `/pki/apiserver.key`,
		"kube-controller-manager": client + `allocate-node-cidrs=true client-ca-file=* cluster-cidr=* cluster-name=* cluster-signing-*
			controllers=*,bootstrapsigner,tokencleaner requestheader-client-ca-file=* root-ca-file=*
			service-account-private-key-file=* service-cluster-ip-range=* use-service-account-credentials=true`,
		"kube-scheduler": client,
		"etcd": `advertise-client-urls=* cert-file=* client-cert-auth=true data-dir=* experimental-initial-corrupt-check=*
			experimental-watch-progress-notify-interval=* watch-progress-notify-interval=* feature-gates=* initial-* key-file=*
			listen-client-urls=* listen-peer-urls=* listen-metrics-urls=http://127.0.0.1:2381 listen-metrics-urls=http://[::1]:2381
			name=* peer-* snapshot-count=10000 trusted-ca-file=*`,
	}
}

// ownVolumes are those that kubeadm gives the static pods by itself.
const ownVolumes = `k8s-certs kubeconfig flexvolume-dir etcd-certs etcd-data ca-certs etc-ca-certificates
	etc-pki etc-pki-ca-trust etc-pki-tls-certs usr-share-ca-certificates usr-local-share-ca-certificates`

// checkStaticPod refuses to lose flags and volumes that were edited into a
// manifest, which kubeadm writes anew from its configuration.
func checkStaticPod(n distro.Node, c component, config yamldoc.Map, problems *problem.List) {
	pod := podOf(n, c.program)
	var flags []string
	for _, f := range systemd.Flags(pod.command) {
		known := slices.ContainsFunc(strings.Fields(ownFlags()[c.program]), func(glob string) bool {
			prefix, open := strings.CutSuffix(glob, "*")
			return f.Name+"="+f.Value == glob || open && strings.HasPrefix(f.Name+"="+f.Value, prefix)
		})
		if f.Name != "" && !known && !hasExtraArg(config, c.section, f.Name) {
			flags = append(flags, "--"+f.Name)
		}
	}
	if len(flags) > 0 {
		problems.Add(distro.Unmanageable(n, "its %s runs with %s, which kubeadm's configuration lacks and an upgrade would drop. "+
			"Declare those flags, and any volumes they need, under %s in engine_config.", c.program, strings.Join(flags, ", "), c.section))
	}
	volumes := slices.DeleteFunc(pod.volumes, func(name string) bool {
		named := func(item any) bool { volume, _ := item.(yamldoc.Map); return volume["name"] == name }
		return slices.Contains(strings.Fields(ownVolumes), name) || slices.ContainsFunc(field[[]any](config, c.section+".extraVolumes"), named)
	})
	if len(volumes) > 0 {
		problems.Add(distro.Unmanageable(n, "its %s has the volume %s, which kubeadm's configuration lacks and an upgrade would drop. "+
			"Declare it by that name as extraVolumes in engine_config, or take it out of the static pod.", c.program, strings.Join(volumes, ", ")))
	}
}

// checkServingNames refuses to lose names that the API's certificate was given by hand.
func checkServingNames(n distro.Node, config yamldoc.Map, problems *problem.List) {
	listed, server := field[[]any](config, "apiServer.certSANs"), podOf(n, "kube-apiserver")
	services := strings.Split(server.flag("service-cluster-ip-range"), ",")
	lost := slices.DeleteFunc(slices.Clone(n.Facts.Engine.ServingNames), func(name string) bool {
		ip, _ := netip.ParseAddr(name)
		return slices.Contains(listed, any(name)) || slices.Contains([]string{n.Name, n.Spec.APIHost(), "kubernetes"}, name) ||
			strings.HasPrefix(name, "kubernetes.default") || name == server.flag("advertise-address") ||
			slices.ContainsFunc(services, func(cidr string) bool { prefix, _ := netip.ParsePrefix(cidr); return prefix.Contains(ip) })
	})
	if len(lost) > 0 {
		problems.Add(distro.Unmanageable(n, "its API certificate names %s, which kubeadm's configuration lacks and a new certificate would drop. "+
			"Add them to tls_san.", strings.Join(lost, ", ")))
	}
}
