package provider

import (
	"context"

	"terraform-provider-cargoship/internal/facts"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/resource"

	"terraform-provider-cargoship/internal/bundle"
	"terraform-provider-cargoship/internal/phase"
)

type clusterResource struct{ *settings }

var (
	_ resource.ResourceWithConfigure      = (*clusterResource)(nil)
	_ resource.ResourceWithValidateConfig = (*clusterResource)(nil)
	_ resource.ResourceWithModifyPlan     = (*clusterResource)(nil)
)

func (*clusterResource) Metadata(_ context.Context, req resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = req.ProviderTypeName + "_cluster"
}

func (r *clusterResource) Configure(_ context.Context, req resource.ConfigureRequest, _ *resource.ConfigureResponse) {
	r.settings = settingsFrom(req.ProviderData)
}

// Read probes the hosts. Whatever they say or fail to say, the cluster stays in state.
func (r *clusterResource) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	m := readState(ctx, req.State, &resp.Diagnostics)
	stored := readPrivate(ctx, req.Private, &resp.Diagnostics)
	if resp.Diagnostics.HasError() {
		return
	}
	var fingerprints map[facts.Key]facts.Fingerprint
	if !r.unknown && !r.blind {
		spec := m.spec(r.settings, m)
		seen := r.engine.Observe(ctx, spec.Hosts, nil)
		if fail(&resp.Diagnostics, "Refresh was interrupted", ctx.Err(), "") {
			return
		}
		r.refreshed.Store(m.ID.ValueString(), seen)

		v := phase.Survey(phase.Input{Spec: spec, Memory: m.memory(), Seen: seen})
		fingerprints = v.Fingerprints()
		setAttributes(ctx, &resp.State.Raw, &resp.Diagnostics, map[string]attr.Value{
			"nodes": nodesValue(currentNodes(v, m.nodeFacts())), "unreachable_hosts": stringList(unobserved(v)),
		})
	}
	digest := ""
	// The plan reports a package that cannot be opened, if it is still wanted.
	if pkg, err := r.openPackage(ctx, m, bundle.Options{MetadataOnly: true}); err == nil && pkg != nil {
		digest = pkg.Digest
		closePackage(pkg)
	}
	r.refreshedAs(digest, fingerprints, stored).write(ctx, resp.Private, &resp.Diagnostics)
}
