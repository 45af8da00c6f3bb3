package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/distro"
	"terraform-provider-cargoship/internal/phase"
	"terraform-provider-cargoship/internal/step"
)

func (o outputsModel) setIn(ctx context.Context, plan *tfsdk.Plan, diags *diag.Diagnostics) {
	for name, value := range map[string]attr.Value{
		"id": o.ID, "distro": o.Distro, "engine_version": o.EngineVersion, "package_digest": o.PackageDigest,
		"endpoint": o.Endpoint, "cluster_ca_certificate": o.CA, "kubeconfig": o.Kubeconfig, "nodes": o.Nodes, "changes": o.Changes,
		"disrupted_hosts": o.DisruptedHosts, "unreachable_hosts": o.UnreachableHosts, "applied_at": o.AppliedAt,
	} {
		diags.Append(plan.SetAttribute(ctx, path.Root(name), value)...)
	}
}

// describesSame reports whether o says nothing new about the cluster.
func (o outputsModel) describesSame(prior outputsModel) bool {
	return o.EngineVersion.Equal(prior.EngineVersion) && o.PackageDigest.Equal(prior.PackageDigest) &&
		o.Endpoint.Equal(prior.Endpoint) && o.Kubeconfig.Equal(prior.Kubeconfig)
}

// idleOutputs are those of an update that does nothing on any host.
func idleOutputs(prior *clusterModel) outputsModel {
	o := prior.outputsModel
	o.Changes, o.DisruptedHosts, o.AppliedAt = stringMap(nil), stringList(nil), types.StringUnknown()
	return o
}

// openOutputs are what can be promised without a plan. Whatever a change cannot
// move stays known, so that dependent resources do not churn.
func openOutputs(c *config, prior *clusterModel, in phase.Input) outputsModel {
	unknown := types.StringUnknown()
	o := outputsModel{
		ID: unknown, Distro: unknown, EngineVersion: unknown, PackageDigest: unknown, Endpoint: unknown, CA: unknown, Kubeconfig: unknown,
		Nodes: types.MapUnknown(nodeType()), Changes: types.MapUnknown(types.StringType), AppliedAt: unknown,
		DisruptedHosts: types.ListUnknown(types.StringType), UnreachableHosts: types.ListUnknown(types.StringType),
	}
	if prior != nil {
		o.ID, o.Distro, o.CA = prior.ID, prior.Distro, prior.CA
	}
	if in.Package != nil {
		o.Distro, o.PackageDigest = types.StringValue(in.Package.Distro), types.StringValue(in.Package.Digest)
		if v, err := cluster.ParseVersion(in.Package.EngineVersion); err == nil {
			o.EngineVersion = types.StringValue(v.String())
		}
	} else if prior != nil && !c.unknown["package"] {
		o.EngineVersion, o.PackageDigest = prior.EngineVersion, types.StringNull()
	}
	if !c.unknown["load_balancer"] && in.Spec.APIHost() != "" {
		o.Endpoint = types.StringValue(in.Spec.Endpoint())
	}
	switch {
	case c.unknown["export_kubeconfig"]:
	case !c.ExportKubeconfig.ValueBool():
		o.Kubeconfig = types.StringNull()
	case prior != nil && !c.unknown["name"] && !o.Endpoint.IsUnknown():
		o.Kubeconfig = keptKubeconfig(prior.Kubeconfig, in)
	}
	return o
}

// keptKubeconfig is the stored kubeconfig under today's name and endpoint, or
// unknown if it has to be fetched.
func keptKubeconfig(stored types.String, in phase.Input) types.String {
	credentials, err := distro.ParseKubeconfig([]byte(stored.ValueString()))
	if err != nil {
		return types.StringUnknown()
	}
	credentials.Server = in.Spec.Endpoint()
	text, err := credentials.Kubeconfig(in.Spec.Name)
	if err != nil {
		return types.StringUnknown()
	}
	return types.StringValue(string(text))
}

// plannedOutputs are those of a whole plan.
func plannedOutputs(c *config, prior *clusterModel, plan *phase.Plan) outputsModel {
	v := plan.View
	o := openOutputs(c, prior, v.Input)
	o.Changes, o.DisruptedHosts = stringMap(plan.Changes()), stringList(plan.Disrupted())

	moves := map[string]bool{}
	for _, s := range plan.Steps() {
		moves[s.Host] = moves[s.Host] || s.Kind == step.Configure
	}
	recalled := prior.nodeFacts()
	nodes := map[string]nodeModel{}
	var unreachable []string
	for _, h := range v.Hosts {
		nodes[h.Key] = pendingNode(h)
		if h.IsNew() {
			continue
		}
		if h.Facts == nil {
			unreachable = append(unreachable, h.Key)
		}
		was := prior.Hosts[h.Known.Key]
		sameMachine := h.Known.Place == h.Place() && was.HostKey.Equal(c.Hosts[h.Key].HostKey) && was.Hostname.Equal(c.Hosts[h.Key].Hostname)
		if n := recalled[h.Known.Key]; sameMachine && !moves[h.Key] {
			nodes[h.Key] = n
		}
	}
	o.Nodes = nodesValue(nodes)
	if prior != nil {
		o.UnreachableHosts = stringList(unreachable)
	}
	return o
}
