package provider

import (
	"context"
	"maps"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/collection"
	"terraform-provider-cargoship/internal/distro"
	"terraform-provider-cargoship/internal/engine"
	"terraform-provider-cargoship/internal/plan"
	"terraform-provider-cargoship/internal/problem"
	"terraform-provider-cargoship/internal/step"
	"terraform-provider-cargoship/internal/survey"
)

func (o outputsModel) setIn(ctx context.Context, plan *tfsdk.Plan, diags *diag.Diagnostics) {
	machinesOf(ctx).setNodes(ctx, o.Nodes, diags)
	setAttributes(ctx, &plan.Raw, diags, map[string]attr.Value{
		"id": o.ID, "distro": o.Distro, "engine_version": o.EngineVersion, "package_digest": o.PackageDigest,
		"endpoint": o.Endpoint, "cluster_ca_certificate": o.CA, "kubeconfig": o.Kubeconfig, "changes": o.Changes,
		"effects": o.Effects, "warnings": o.Warnings, "disrupted_hosts": o.DisruptedHosts, "unreachable_hosts": o.UnreachableHosts, "applied_at": o.AppliedAt,
	})
}

// setAttributes replaces attributes of a resource. The framework's SetAttribute
// would walk every host for each of them.
func setAttributes(ctx context.Context, resource *tftypes.Value, diags *diag.Diagnostics, values map[string]attr.Value) {
	plain := map[string]tftypes.Value{}
	for name, value := range values {
		var err error
		if plain[name], err = value.ToTerraformValue(ctx); fail(diags, err, problem.Internal, "") {
			return
		}
	}
	*resource = withAttributes(*resource, plain, diags)
}

func withAttributes(resource tftypes.Value, values map[string]tftypes.Value, diags *diag.Diagnostics) tftypes.Value {
	var all map[string]tftypes.Value
	if fail(diags, resource.As(&all), problem.Internal, "") {
		return resource
	}
	all = maps.Clone(all)
	maps.Copy(all, values)
	return tftypes.NewValue(resource.Type(), all)
}

// describesSame reports whether o says nothing new about the cluster.
func (o outputsModel) describesSame(prior outputsModel) bool {
	return o.EngineVersion.Equal(prior.EngineVersion) && o.PackageDigest.Equal(prior.PackageDigest) &&
		o.Endpoint.Equal(prior.Endpoint) && o.Kubeconfig.Equal(prior.Kubeconfig)
}

// idleOutputs are those of an update that does nothing on any host.
func idleOutputs(prior *clusterModel, warnings problem.List) outputsModel {
	o := prior.outputsModel
	o.Warnings = warningsValue(warnings)
	o.Changes, o.Effects, o.DisruptedHosts, o.AppliedAt = stringMap(nil), effectsValue(nil), stringList(nil), types.StringUnknown()
	return o
}

// openOutputs are what can be promised without a plan. Whatever a change cannot
// move stays known, so that dependent resources do not churn.
func openOutputs(c *config, prior *clusterModel, in plan.Input) outputsModel {
	unknown := types.StringUnknown()
	o := outputsModel{
		ID: unknown, Distro: unknown, EngineVersion: unknown, PackageDigest: unknown, Endpoint: unknown, CA: unknown, Kubeconfig: unknown,
		Nodes: types.MapUnknown(nodeType()), Changes: types.MapUnknown(types.StringType), Effects: types.MapUnknown(effectsType), AppliedAt: unknown,
		DisruptedHosts: types.ListUnknown(types.StringType), UnreachableHosts: types.ListUnknown(types.StringType), Warnings: types.ListUnknown(warningType()),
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
	if !c.unknownBalancer() && in.Spec.APIHost() != "" {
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
func keptKubeconfig(stored types.String, in plan.Input) types.String {
	credentials, err := distro.ParseKubeconfig([]byte(stored.ValueString()))
	if err != nil {
		return types.StringUnknown()
	}
	if certs := survey.Certificates([]byte(credentials.ClientCertificate)); len(certs) > 0 &&
		plan.Due(survey.Validity{Issued: certs[0].NotBefore, Expires: certs[0].NotAfter}, in.Now) {
		return types.StringUnknown()
	}
	credentials.Server = in.Spec.Endpoint()
	text, err := credentials.Kubeconfig(in.Spec.Name)
	if err != nil {
		return types.StringUnknown()
	}
	return types.StringValue(string(text))
}

// plannedOutputs are those of a plan that was not refused.
func plannedOutputs(c *config, prior *clusterModel, p engine.Preview) outputsModel {
	o := openOutputs(c, prior, p.Fleet.Input)
	if p.Open {
		if !c.unknown["hosts"] {
			o.Nodes = nodesValue(openNodes(c, prior, p))
		}
		return o
	}
	o.Changes, o.Effects, o.DisruptedHosts = stringMap(p.Changes()), effectsValue(p.Effects()), stringList(p.Disrupted())
	o.Nodes, o.Warnings = nodesValue(plannedNodes(c, prior, p.Plan)), warningsValue(p.Lasting())
	if prior != nil {
		o.UnreachableHosts = stringList(p.Fleet.Missed())
	}
	if len(c.supposed) > 0 { // it may not answer at its new address
		o.UnreachableHosts = types.ListUnknown(types.StringType)
	}
	return o
}

var effectsType = types.SetType{ElemType: types.StringType}

func effectsValue(effects map[string]step.Effects) types.Map {
	return types.MapValueMust(effectsType, collection.MapValues(effects, func(all step.Effects) attr.Value {
		return types.SetValueMust(types.StringType, collection.Map(all, textValue))
	}))
}
