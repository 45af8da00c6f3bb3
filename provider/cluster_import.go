package provider

import (
	"context"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/engine"
	"terraform-provider-cargoship/internal/importer"
	"terraform-provider-cargoship/internal/problem"
	"terraform-provider-cargoship/internal/remote"
	"terraform-provider-cargoship/internal/yamldoc"
)

var _ resource.ResourceWithImportState = (*clusterResource)(nil)

// ImportState sets all that a generated configuration needs, and only what
// differs from the defaults, so that the plan after it is empty.
func (r *clusterResource) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	diags := &resp.Diagnostics
	id, uid := wanted(ctx, req, diags)
	if diags.HasError() {
		return
	}
	found, err := r.engine.Import(ctx, id, func(t remote.Target) remote.Target { return connectionOf(t).target(r.ssh) })
	if fail(diags, err, problem.ImportFailed, "") {
		return
	}
	if uid != "" && uid != found.Memory.UID {
		report(diags, problem.ImportFailed.New("The cluster there has the id %q, and the identity has %q.", found.Memory.UID, uid).Advising("Correct the identity."))
		return
	}
	warn(diags, found.Warnings)
	if registries := found.Stated.Registries; len(registries) > 0 {
		report(diags, problem.RegistriesLeftOut.New("OpenTofu does not quote the keys that it generates, and a registry's name needs quotes. "+
			"Put this in the configuration:\n\n%s\n\n", registriesHCL(registries)))
	}
	m, err := importedModel(found)
	if fail(diags, err, problem.ImportFailed, "") {
		return
	}
	spec := m.spec(r.settings, nil)
	nodes := currentNodes(found.Fleet(spec), nil)
	for _, h := range found.Hosts {
		if n := nodes[h.Key]; h.Paused && h.Node != nil {
			n.NodeName, n.PrivateAddress, n.EngineVersion = textOrNull(h.Node.Name), textOrNull(h.Node.InternalIP), textOrNull(h.Node.Version.String())
			nodes[h.Key] = n
		}
	}
	m.outputsModel = outputsModel{
		ID: textOrNull(found.Memory.UID), Distro: textOrNull(found.Memory.Distro), CA: textOrNull(found.Memory.CA),
		EngineVersion: textOrNull(found.Version.String()), Endpoint: textOrNull(spec.Endpoint()), Nodes: nodesValue(nodes),
		Changes: stringMap(nil), Effects: effectsValue(nil), Warnings: warningsValue(nil), DisruptedHosts: stringList(nil), UnreachableHosts: stringList(nil),
	}
	diags.Append(resp.State.Set(ctx, m)...)
	m.identify(ctx, resp.Identity, diags)
	private{Kept: engine.Kept{Imported: found.Memory.Imported}}.write(ctx, resp.Private, diags)
}

func importedModel(found *importer.Cluster) (*clusterModel, error) {
	stated := found.Stated
	m := &clusterModel{
		Name: textOrNull(stated.Name), LoadBalancer: textOrNull(stated.LoadBalancer), TLSSAN: textsOrNull(stated.TLSSAN), Hosts: map[string]hostModel{},
		Restore: restoreOf(found.Memory.Restore),
	}
	if found.ModifyHosts {
		m.ModifyHosts = types.BoolValue(true)
	}
	if found.VirtualIP.IsValid() {
		m.VirtualIP = types.StringValue(found.VirtualIP.String())
	}
	if found.ModifyFirewall {
		m.ModifyFirewall = types.BoolValue(true)
	}
	for _, source := range found.TrustedSources {
		m.TrustedSources = append(m.TrustedSources, types.StringValue(source.String()))
	}
	for _, h := range found.Hosts {
		entry := hostModel{
			connectionModel: connectionOf(h.Target), settingsModel: settingsOf(h.Labels, h.Taints),
			Role: textOrNull(string(h.Role)), Hostname: textOrNull(h.Hostname), Profile: textOrNull(importer.Key(h.Profile)),
			PrivateAddress: textOrNull(h.PrivateAddress), PrivateInterface: textOrNull(h.PrivateInterface),
		}
		entry.setFirewall(h.Ports, h.Rules)
		if h.Paused {
			entry.State = textOrNull(string(cluster.Paused))
		}
		m.Hosts[h.Key] = entry
	}
	if len(stated.Profiles) > 0 {
		m.Profiles = map[string]profileModel{}
	}
	for name, p := range stated.Profiles {
		m.Profiles[importer.Key(name)] = profileModel{settingsModel: settingsOf(p.Labels, p.Taints), Concurrency: textOrNull(p.Concurrency)}
	}
	if len(stated.Values) == 0 {
		return m, nil
	}
	text, err := yamldoc.Marshal(stated.Values)
	m.Values = textOrNull(strings.TrimPrefix(string(text), "---\n"))
	return m, err
}

func settingsOf(labels map[string]string, taints []cluster.Taint) settingsModel {
	s := settingsModel{NodeLabels: textMapOrNull(labels)}
	if taints != nil { // an empty list cancels a profile's
		s.NodeTaints = []types.String{}
	}
	for _, t := range taints {
		s.NodeTaints = append(s.NodeTaints, types.StringValue(t.String()))
	}
	return s
}
