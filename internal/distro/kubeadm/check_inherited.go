package kubeadm

import (
	"bytes"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strings"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/distro"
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
		"kube-controller-manager": client + `allocate-node-cidrs=true client-ca-file=* cluster-cidr=* cluster-name=* cluster-signing-* controllers=*,bootstrapsigner,tokencleaner
			requestheader-client-ca-file=* root-ca-file=* service-account-private-key-file=* service-cluster-ip-range=* use-service-account-credentials=true`,
		"kube-scheduler": client,
		"etcd": `advertise-client-urls=* cert-file=* client-cert-auth=true data-dir=* experimental-initial-corrupt-check=* experimental-watch-progress-notify-interval=*
			watch-progress-notify-interval=* feature-gates=* initial-* key-file=* listen-client-urls=* listen-peer-urls=* listen-metrics-urls=http://127.0.0.1:2381
			name=* peer-* snapshot-count=10000 trusted-ca-file=*`,
	}
}

func policyFlags() [][3]string {
	return [][3]string{{"audit policy", "audit-policy-file", auditFile}, {"pod security", "admission-control-config-file", podSecurityFile}}
}

func serverFlag(config yamldoc.Map, name string) string {
	args := extraArgs(config["apiServer"])
	if i := slices.IndexFunc(args, func(a arg) bool { return a.Name == name }); i >= 0 {
		return args[i].Value
	}
	return ""
}

// checkInherited judges a package on a cluster that was made by other means.
func checkInherited(n distro.Node, refusals, warnings *cluster.Problems) {
	if n.Facts.Adopted() {
		checkKubelet(n, refusals)
	}
	if n.Facts.Adopting() {
		checkFoundNetwork(n, refusals)
		checkRegistries(n, refusals)
	}
	if !n.Host.Role.IsController() || n.Facts == nil {
		return
	}
	found, config := heritageOf(n).cluster, clusterConfiguration(n)
	endpoint, _ := found["controlPlaneEndpoint"].(string)
	switch host, _, err := net.SplitHostPort(endpoint); {
	case found == nil:
		refusals.Add(distro.Unmanageable(n, "the ConfigMap kube-system/kubeadm-config could not be read, so the cluster's settings could not be kept. Plan again when the API serves."))
		return
	case yamldoc.Get(found, "etcd", "external") != nil, found["certificatesDir"] != nil && found["certificatesDir"] != etc+"/pki":
		refusals.Add(distro.Unmanageable(n, "its cluster has an external etcd, or its certificates are not in %s/pki. Neither is supported.", etc))
		return
	case endpoint == "" && !n.Facts.Engine.Joined:
		refusals.Addf(n.Host.Key, "Cluster has room for one controller", "it was made without controlPlaneEndpoint, and kubeadm joins no controller to such a cluster.")
	case endpoint != "" && !strings.EqualFold(endpoint, n.Spec.APIHost()) && (err != nil || !strings.EqualFold(host, n.Spec.APIHost())):
		refusals.Addf("", cannotChange, "The cluster's controlPlaneEndpoint is %q. Set load_balancer to that, without a port.", endpoint)
	}
	for i, policy := range policyFlags() {
		switch packaged := []yamldoc.Map{distro.AuditPolicy(n), distro.PodSecurity(n)}[i]; {
		case serverFlag(config, policy[1]) != "" && serverFlag(found, policy[1]) == "" && serverFlag(n.Asked(), policy[1]) == "":
			refusals.Add(distro.Unasked("the API server's " + policy[1]))
		case packaged != nil && serverFlag(config, policy[1]) != policy[2] && n.Facts.Adopting():
			warnings.Add(distro.Withheld(policy[0], fmt.Sprintf("apiServer: {extraArgs: [{name: %s, value: %s}]}", policy[1], policy[2])))
		}
	}
	if n.Facts.Adopting() {
		checkStaticPods(n, config, refusals)
		checkVolumes(n, config, refusals)
		checkServingNames(n, config, refusals)
	}
}

// checkStaticPods refuses to lose flags that were edited into the manifests,
// which kubeadm writes anew from its configuration.
func checkStaticPods(n distro.Node, config yamldoc.Map, refusals *cluster.Problems) {
	for _, c := range components() {
		command, _ := podCommand(n, c[1])
		var edited []string
		for _, f := range systemd.Flags(command) {
			known := slices.ContainsFunc(strings.Fields(ownFlags()[c[1]]), func(glob string) bool {
				prefix, open := strings.CutSuffix(glob, "*")
				return f.Name+"="+f.Value == glob || open && strings.HasPrefix(f.Name+"="+f.Value, prefix)
			})
			declared := slices.ContainsFunc(extraArgs(section(config, c[0])), func(a arg) bool { return a.Name == f.Name })
			if f.Name != "" && !known && !declared {
				edited = append(edited, "--"+f.Name)
			}
		}
		if len(edited) > 0 {
			refusals.Add(distro.Unmanageable(n, "its %s runs with %s, which kubeadm's configuration lacks and an upgrade would drop. "+
				"Declare those flags, and any volumes they need, under %s in engine_config.", c[1], strings.Join(edited, ", "), c[0]))
		}
	}
}

// checkServingNames refuses to lose names that the API's certificate was given by hand.
func checkServingNames(n distro.Node, config yamldoc.Map, refusals *cluster.Problems) {
	listed, _ := section(config, "apiServer")["certSANs"].([]any)
	services := strings.Split(podFlag(n, "kube-apiserver", "service-cluster-ip-range"), ",")
	lost := slices.DeleteFunc(slices.Clone(n.Facts.Engine.ServingNames), func(name string) bool {
		ip, _ := netip.ParseAddr(name)
		return slices.Contains(listed, any(name)) || slices.Contains([]string{n.Name, n.Spec.APIHost(), "kubernetes"}, name) ||
			strings.HasPrefix(name, "kubernetes.default") || name == podFlag(n, "kube-apiserver", "advertise-address") ||
			slices.ContainsFunc(services, func(cidr string) bool { prefix, _ := netip.ParsePrefix(cidr); return prefix.Contains(ip) })
	})
	if len(lost) > 0 {
		refusals.Add(distro.Unmanageable(n, "its API certificate names %s, which kubeadm's configuration lacks and a new certificate would drop. Add them to tls_san.", strings.Join(lost, ", ")))
	}
}

// checkKubelet refuses another runtime, and declared fields that a flag overrides.
func checkKubelet(n distro.Node, refusals *cluster.Problems) {
	service, err := distro.Service(n.Facts)
	if err != nil {
		refusals.Add(distro.Unmanageable(n, "its kubelet's flags cannot be read: %v.", err))
	}
	runtime, _ := heritageOf(n).node["containerRuntimeEndpoint"].(string)
	asked := section(n.Asked(), kubeletKey)
	for _, f := range systemd.Flags(service.Command()) {
		if f.Name == "container-runtime-endpoint" {
			runtime = f.Value
		}
		for key, value := range asked {
			if strings.EqualFold(strings.ReplaceAll(f.Name, "-", ""), key) && !satisfies(f.Value, value) {
				refusals.Add(cluster.Problem{
					Summary: "Engine configuration cannot be used", Hosts: []string{n.Host.Key}, Attribute: "engine_config",
					Detail: fmt.Sprintf("%s.%s would have no effect, since its kubelet is started with --%s, which wins. "+
						"Take that flag out of its unit or environment file, such as /etc/default/kubelet, or drop the key.", kubeletKey, key, f.Name),
				})
			}
		}
	}
	if runtime != "" && !strings.HasSuffix(runtime, "/run/containerd/containerd.sock") {
		refusals.Add(distro.Unmanageable(n, "its container runtime is %s, and packages run on containerd at its usual socket.", runtime))
	}
}

// checkRegistries refuses entries that an adopted host's containerd would not
// read, or that would cost it its credentials.
func checkRegistries(n distro.Node, refusals *cluster.Problems) {
	for _, r := range n.Spec.Registries {
		ours := hostsFile(r)
		switch have := n.Facts.Files[ours.Path].Content; {
		case !bytes.Contains(n.Facts.Files[containerdFile].Content, []byte(registryDir)):
			refusals.Add(distro.Unmanageable(n, "registries would have no effect, since its %s does not set config_path = %q. Set that, and restart containerd.", containerdFile, registryDir))
		case bytes.Contains(bytes.ToLower(have), []byte("authorization")) && !bytes.Contains(ours.Content, []byte("Authorization")):
			refusals.Add(distro.Unmanageable(n, "its %s holds credentials, and the entry %q has none. Set password_wo or token_wo, or take the entry out.", ours.Path, r.Name))
		}
	}
}
