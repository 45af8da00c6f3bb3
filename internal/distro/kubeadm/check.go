package kubeadm

import (
	"maps"
	"slices"
	"strings"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/distro"
	"terraform-provider-cargoship/internal/problem"
	"terraform-provider-cargoship/internal/yamldoc"
)

// Check implements distro.Distro.
func (Distro) Check(n distro.Node) (problems problem.List) {
	unusable := problem.EngineConfigUnusable
	if n.Package != nil && n.Version.Compare(cluster.Version{Major: 1, Minor: 31}) < 0 {
		problems.Add(problem.KubernetesUnsupported.New("The package holds Kubernetes %s, whose kubeadm does not read %s.", n.Version, apiVersion))
	}
	if len(n.Spec.SecretEngineConfig) > 0 {
		// Refusing what the host has already would hide nothing, and stand in the way of a repair.
		published := n.Facts == nil || n.Facts.Record != nil && n.Facts.Record.Declared == n.Spec.Declared(n.Host)
		problems.Add(problem.SecretWouldShow.New("kubeadm publishes its configuration in ConfigMaps and pods in kube-system.").WarningIf(published))
	}
	for _, owned := range []struct{ key, attribute string }{{"kubernetesVersion", "package"}, {"controlPlaneEndpoint", "load_balancer"}} {
		if _, set := n.Spec.EngineConfig[owned.key]; set {
			problems.Add(unusable.New("%s comes from %s.", owned.key, owned.attribute).Advising("Set that, and take the key out of engine_config."))
		}
	}
	fragment := declaredFragment(n)
	if yamldoc.Get(fragment, "etcd", "external") != nil {
		problems.Add(unusable.New("etcd.external is not supported: etcd runs on the controllers."))
	}
	if dir, set := fragment["certificatesDir"]; set && dir != etc+"/pki" {
		problems.Add(unusable.New("certificatesDir cannot be moved from %s/pki.", etc))
	}
	for _, c := range components() {
		if slices.ContainsFunc(field[[]any](fragment, c.section+".extraArgs"), malformedArg) {
			problems.Add(unusable.New("each of %s.extraArgs needs a name, without dashes before it, and a value.", c.section).
				Advising(`Write it as [{name: v, value: "2"}].`))
		}
	}
	for _, layer := range []yamldoc.Map{n.Spec.EngineConfig, n.Host.EngineConfig} {
		if _, isMap := layer[kubeletKey].(yamldoc.Map); layer[kubeletKey] != nil && !isMap {
			problems.Add(unusable.New("%s must be a mapping of KubeletConfiguration fields.", kubeletKey).Advising("Correct it."))
		}
	}
	for _, key := range slices.Sorted(maps.Keys(n.Host.EngineConfig)) {
		if key != kubeletKey {
			problems.Add(unusable.On(n.Host.Key, "kubeadm has one ClusterConfiguration for all nodes, so %s cannot be set on a host or a profile.", key).
				At("hosts.engine_config").Advising("Move it to the cluster's engine_config; only %s can differ between hosts.", kubeletKey))
		}
	}
	problems.Add(checkFields(n)...)
	problems.Add(checkLeftovers(n)...)
	problems.Add(checkHost(n)...)
	problems.Add(checkAddOns(n)...)
	for _, r := range n.Spec.Registries {
		if len(r.Rewrite) > 0 {
			problems.Add(problem.RegistryUnsupported.New("%q has rewrite, which only k3s and RKE2 carry out.", r.Name))
		}
	}
	if n.Package != nil && n.Facts != nil && n.Facts.Engine.Joined && !n.Facts.Unpackaged() && n.Host.Role.IsController() {
		checkPlacedNetwork(n, &problems)
	}
	if n.Package != nil && n.ClusterAdopted() {
		checkAdoptedCluster(n, &problems)
	}
	return problems
}

func malformedArg(item any) bool {
	entry, _ := item.(yamldoc.Map)
	name := field[string](entry, "name")
	return name == "" || strings.HasPrefix(name, "-") || entry["value"] == nil
}
