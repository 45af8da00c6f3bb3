package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/resource"

	"terraform-provider-cargoship/internal/bundle/source"
	"terraform-provider-cargoship/internal/engine"
	"terraform-provider-cargoship/internal/problem"
)

type clusterResource struct{ *settings }

var (
	_ resource.ResourceWithValidateConfig = (*clusterResource)(nil)
	_ resource.ResourceWithModifyPlan     = (*clusterResource)(nil)
)

func (*clusterResource) Metadata(_ context.Context, req resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = req.ProviderTypeName + "_cluster"
	resp.ResourceBehavior.MutableIdentity = true // controllers come and go
}

// Read probes the hosts. Whatever they say or fail to say, the cluster stays in state.
func (r *clusterResource) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	aside := machinesOf(ctx)
	req.State.Raw = aside.into(req.State.Raw, aside.state, &resp.Diagnostics)
	m := readState(ctx, req.State, &resp.Diagnostics)
	stored := readPrivate(ctx, req.Private, &resp.Diagnostics)
	if resp.Diagnostics.HasError() {
		return
	}
	m.identify(ctx, resp.Identity, &resp.Diagnostics)
	// The plan reports a package that cannot be opened, if it is still wanted.
	pkg, _ := r.openPackage(ctx, m, source.Options{MetadataOnly: true})
	defer closePackage(pkg)
	f, kept, err := r.engine.Refresh(ctx, engine.Request{Spec: m.spec(r.settings, m), Memory: m.memory(), Package: pkg, Kept: stored.Kept})
	if fail(&resp.Diagnostics, err, problem.Internal, "") {
		return
	}
	if f != nil {
		aside.setNodes(ctx, nodesValue(currentNodes(f, m.nodeFacts())), &resp.Diagnostics)
		setAttributes(ctx, &resp.State.Raw, &resp.Diagnostics, map[string]attr.Value{"unreachable_hosts": stringList(unobserved(f))})
	}
	private{Kept: kept}.write(ctx, resp.Private, &resp.Diagnostics)
}
