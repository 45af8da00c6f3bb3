package kubeadm

import (
	"bytes"
	"fmt"
	"net"
	"strings"

	"terraform-provider-cargoship/internal/distro"
	"terraform-provider-cargoship/internal/problem"
	"terraform-provider-cargoship/internal/systemd"
	"terraform-provider-cargoship/internal/yamldoc"
)

// checkAdoptedCluster judges a package on a cluster that was made by other means.
func checkAdoptedCluster(n distro.Node, problems *problem.List) {
	if n.Facts.Adopted() {
		checkKubelet(n, problems)
	}
	if n.Facts.Unpackaged() {
		checkOriginalNetwork(n, problems)
		checkRegistries(n, problems)
	}
	if !n.Host.Role.IsController() || n.Facts == nil {
		return
	}
	original, config := originalsOf(n).cluster, clusterConfiguration(n)
	endpoint := field[string](original, "controlPlaneEndpoint")
	switch host, _, err := net.SplitHostPort(endpoint); {
	case original == nil:
		problems.Add(distro.Unmanageable(n, "the ConfigMap kube-system/kubeadm-config could not be read, so the cluster's settings could not be kept. "+
			"Plan again when the API serves."))
		return
	case yamldoc.Get(original, "etcd", "external") != nil, original["certificatesDir"] != nil && original["certificatesDir"] != etc+"/pki":
		problems.Add(distro.Unmanageable(n, "its cluster has an external etcd, or its certificates are not in %s/pki. Neither is supported.", etc))
		return
	case endpoint == "" && !n.Facts.Engine.Joined:
		problems.Add(problem.RoomForOneController.On(n.Host.Key,
			"it was made without controlPlaneEndpoint, and kubeadm joins no controller to such a cluster."))
	case endpoint != "" && !strings.EqualFold(endpoint, n.Spec.APIHost()) && (err != nil || !strings.EqualFold(host, n.Spec.APIHost())):
		problems.Add(problem.CannotChange.New("The cluster's controlPlaneEndpoint is %q.", endpoint).
			At("load_balancer").Advising("Set load_balancer to that, without a port."))
	}
	for _, p := range distro.Policies(n, etc) {
		switch flag := serverFlag(config, p.Flag); {
		case flag != "" && serverFlag(original, p.Flag) == "" && serverFlag(n.Asked(), p.Flag) == "":
			problems.Add(distro.Unasked("the API server's " + p.Flag))
		case p.Document != nil && flag != p.Path && n.Facts.Unpackaged():
			problems.Add(p.Withheld(fmt.Sprintf("apiServer: {extraArgs: [{name: %s, value: %s}]}", p.Flag, p.Path)))
		}
	}
	if n.Facts.Unpackaged() {
		for _, c := range components() {
			checkStaticPod(n, c, config, problems)
		}
		checkServingNames(n, config, problems)
	}
}

// checkKubelet refuses another runtime, and declared fields that a flag overrides.
func checkKubelet(n distro.Node, problems *problem.List) {
	service, err := distro.Service(n.Facts)
	if err != nil {
		problems.Add(distro.Unmanageable(n, "its kubelet's flags cannot be read: %v.", err))
	}
	runtime := field[string](originalsOf(n).node, "containerRuntimeEndpoint")
	asked := section(n.Asked(), kubeletKey)
	for _, f := range systemd.Flags(service.Command()) {
		if f.Name == "container-runtime-endpoint" {
			runtime = f.Value
		}
		for key, value := range asked {
			if strings.EqualFold(strings.ReplaceAll(f.Name, "-", ""), key) && !satisfies(f.Value, value) {
				problems.Add(problem.EngineConfigUnusable.
					On(n.Host.Key, "%s.%s would have no effect, since its kubelet is started with --%s, which wins.", kubeletKey, key, f.Name).
					Advising("Take that flag out of its unit or environment file, such as /etc/default/kubelet, or drop the key."))
			}
		}
	}
	if runtime != "" && !strings.HasSuffix(runtime, "/run/containerd/containerd.sock") {
		problems.Add(distro.Unmanageable(n, "its container runtime is %s, and packages run on containerd at its usual socket.", runtime))
	}
}

// checkRegistries refuses entries that an adopted host's containerd would not
// read, or that would cost it its credentials.
func checkRegistries(n distro.Node, problems *problem.List) {
	for _, r := range n.Spec.Registries {
		ours := hostsFile(r)
		switch have := n.Facts.Files[ours.Path].Content; {
		case !bytes.Contains(n.Facts.Files[containerdFile].Content, []byte(registryDir)):
			problems.Add(distro.Unmanageable(n, "registries would have no effect, since its %s does not set config_path = %q. "+
				"Set that, and restart containerd.", containerdFile, registryDir))
		case bytes.Contains(bytes.ToLower(have), []byte("authorization")) && !bytes.Contains(ours.Content, []byte("Authorization")):
			problems.Add(distro.Unmanageable(n, "its %s holds credentials, and the entry %q has none. "+
				"Set password_wo or token_wo, or take the entry out.", ours.Path, r.Name))
		}
	}
}
