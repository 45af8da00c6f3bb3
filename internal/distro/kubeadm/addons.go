package kubeadm

import (
	"reflect"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/digest"
	"terraform-provider-cargoship/internal/distro"
	"terraform-provider-cargoship/internal/problem"
	"terraform-provider-cargoship/internal/yamldoc"
)

const (
	// proxyKey, in engine_config, holds a KubeProxyConfiguration fragment.
	proxyKey  = "kubeProxy"
	proxyKind = "KubeProxyConfiguration"
)

// proxyConfiguration is nil where kubeadm's default, or an adopted cluster's own, stands.
func proxyConfiguration(n distro.Node) yamldoc.Map {
	declared := section(n.Declared(nil), proxyKey)
	if len(declared) == 0 || n.ClusterAdopted() {
		return nil
	}
	c, _ := proxyFields.Read(declared) // Check reports its faults
	c["apiVersion"], c["kind"] = "kubeproxy.config.k8s.io/v1alpha1", proxyKind
	return c
}

// An addOnEdit names the shell function that puts a setting of an add-on into effect.
type addOnEdit string

const (
	applyDNS   addOnEdit = "apply_dns"
	dropDNS    addOnEdit = "drop_dns"
	applyProxy addOnEdit = "apply_proxy"
	dropProxy  addOnEdit = "drop_proxy"
	moveProxy  addOnEdit = "move_proxy"
)

// addOnEdits compares a controller's configuration with the one that it has. kubeadm by itself
// reads these settings only as it creates or upgrades a cluster.
func addOnEdits(n distro.Node) (edits []addOnEdit) {
	if n.Package == nil || n.Facts == nil || !n.Facts.Engine.Joined || !n.Host.Role.IsController() {
		return nil
	}
	was, now := writtenConfiguration(n), clusterConfiguration(n)
	// After an interruption, the file may be new already.
	resumed := n.Facts.Record != nil && n.Facts.Record.Pending != ""
	edited := func(key string) bool {
		asked := n.Asked()[key] != nil
		differs := was != nil && !reflect.DeepEqual(was[key], now[key]) && (asked || !n.Facts.Unpackaged())
		return differs || resumed && asked
	}
	// Only the edit that switches one off deletes it.
	drops := func(key string) bool { return was != nil && disabled(now, key) && !disabled(was, key) && edited(key) }
	switch {
	case drops("dns"):
		edits = append(edits, dropDNS)
	case !disabled(now, "dns") && (edited("dns") || edited("imageRepository")):
		edits = append(edits, applyDNS)
	}
	wanted, written := proxyConfiguration(n), writtenDocument(n, proxyKind)
	reconfigured := was != nil && digest.Of(written) != digest.Of(wanted) || resumed && n.Asked()[proxyKey] != nil
	switch {
	case drops("proxy"):
		edits = append(edits, dropProxy)
	case disabled(now, "proxy"):
	case disabled(was, "proxy") || reconfigured:
		edits = append(edits, applyProxy)
	case edited("imageRepository"):
		edits = append(edits, moveProxy)
	}
	return edits
}

// AddOns implements distro.Distro.
func (Distro) AddOns(n distro.Node) (change distro.AddOnChange) {
	objects := map[addOnEdit]cluster.Object{
		dropDNS:   {APIVersion: "apps/v1", Kind: "Deployment", Namespace: "kube-system", Name: "coredns"},
		dropProxy: {APIVersion: "apps/v1", Kind: "DaemonSet", Namespace: "kube-system", Name: "kube-proxy"},
	}
	for _, edit := range addOnEdits(n) {
		if o, drops := objects[edit]; drops {
			change.Deletes = append(change.Deletes, o)
		}
		change.Edited = true
	}
	return change
}

func checkAddOns(n distro.Node) (problems problem.List) {
	if n.ClusterAdopted() && n.Spec.EngineConfig[proxyKey] != nil {
		problems.Add(problem.EngineConfigUnusable.New("%s would replace the settings that this imported cluster's kube-proxy has.", proxyKey).
			Advising("Edit the ConfigMap kube-system/kube-proxy, which upgrades keep, and take the key out."))
	}
	for _, o := range (Distro{}).AddOns(n).Deletes {
		problems.Add(problem.AddOnRemoved.New("Disabling it deletes kubeadm's own %s from the cluster.", o))
	}
	return problems
}
