package kubeadm

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/distro"
	"terraform-provider-cargoship/internal/yamldoc"
)

const clusterKeys = `apiVersion kind apiServer caCertificateValidityPeriod certificateValidityPeriod certificatesDir clusterName
	controlPlaneEndpoint controllerManager dns encryptionAlgorithm etcd featureGates imageRepository kubelet kubernetesVersion
	networking proxy scheduler`

// Check implements distro.Distro.
func (Distro) Check(n distro.Node) (refusals, warnings cluster.Problems) {
	refuse := func(hosts []string, format string, args ...any) {
		refusals.Add(cluster.Problem{
			Summary: "Engine configuration cannot be used", Detail: fmt.Sprintf(format, args...),
			Hosts: hosts, Attribute: "engine_config",
		})
	}
	if n.Package != nil && n.Version.Compare(cluster.Version{Major: 1, Minor: 31}) < 0 {
		refusals.Addf("", "Kubernetes version not supported",
			"The package holds Kubernetes %s, whose kubeadm does not read %s. Use v1.31 or later.", n.Version, apiVersion)
	}
	for _, owned := range [][2]string{{"kubernetesVersion", "package"}, {"controlPlaneEndpoint", "load_balancer"}} {
		if _, set := n.Spec.EngineConfig[owned[0]]; set {
			refuse(nil, "%s comes from %s. Set that, and take the key out of engine_config.", owned[0], owned[1])
		}
	}
	fragment := declaredFragment(n)
	if yamldoc.Get(fragment, "etcd", "external") != nil {
		refuse(nil, "etcd.external is not supported: etcd runs on the controllers. Take the key out.")
	}
	if dir, set := fragment["certificatesDir"]; set && dir != etc+"/pki" {
		refuse(nil, "certificatesDir cannot be moved from %s/pki. Take the key out.", etc)
	}
	for _, component := range [][]string{{"apiServer"}, {"controllerManager"}, {"scheduler"}, {"etcd", "local"}} {
		if !validArgs(yamldoc.Get(fragment, append(component, "extraArgs")...)) {
			refuse(nil, `%s.extraArgs must be a list such as [{name: v, value: "2"}], with each value in quotes.`, strings.Join(component, "."))
		}
	}
	for _, layer := range []yamldoc.Map{n.Spec.EngineConfig, n.Host.EngineConfig} {
		if _, isMap := layer[kubeletKey].(yamldoc.Map); layer[kubeletKey] != nil && !isMap {
			refuse(nil, "%s must be a mapping of KubeletConfiguration fields.", kubeletKey)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(n.Host.EngineConfig)) {
		if key != kubeletKey {
			refuse([]string{n.Host.Key}, "kubeadm has one ClusterConfiguration for all nodes, so %s cannot be set on a host or a profile. "+
				"Move it to the cluster's engine_config; only %s can differ between hosts.", key, kubeletKey)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(fragment)) {
		if known := strings.Fields(clusterKeys); !slices.Contains(known, key) {
			warnings.Add(distro.UnknownKey(key, "kubeadm's ClusterConfiguration", known, "kubeadm ignores it"))
		}
	}
	for _, r := range n.Spec.Registries {
		if len(r.Rewrite) > 0 {
			refusals.Add(cluster.Problem{
				Summary: "Registry cannot be set up", Attribute: "registries",
				Detail: fmt.Sprintf("%q has rewrite, which only k3s and RKE2 carry out. Take it out.", r.Name),
			})
		}
	}
	if n.Package != nil && n.Facts != nil && n.Facts.Engine.Joined && !n.Facts.Adopting() && n.Host.Role.IsController() {
		checkPlacedNetwork(n, &refusals)
	}
	if n.Package != nil && n.Inherited() {
		checkInherited(n, &refusals, &warnings)
	}
	return refusals, warnings
}

func validArgs(value any) bool {
	list, isList := value.([]any)
	return value == nil || isList && !slices.ContainsFunc(list, func(item any) bool {
		entry, _ := item.(yamldoc.Map)
		_, named := entry["name"].(string)
		_, valued := entry["value"].(string)
		return !named || !valued
	})
}
