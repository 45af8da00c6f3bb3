package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/resource"

	"terraform-provider-cargoship/internal/engine"
	"terraform-provider-cargoship/internal/problem"
	"terraform-provider-cargoship/internal/report/outline"
	"terraform-provider-cargoship/internal/report/receipt"
)

// planDestroy refuses to let a cluster go unless state says how.
func (r *clusterResource) planDestroy(ctx context.Context, prior *clusterModel, stored private, resp *resource.ModifyPlanResponse) {
	switch prior.OnDestroy.ValueString() {
	case destroyForget:
		resp.Diagnostics.AddWarning("cargoship will forget "+prior.Name.String(), "The cluster leaves state and keeps running. No host is contacted.")
	case destroyUninstall:
		p, claims, err := r.engine.PreviewDestroy(ctx, engine.Request{Spec: prior.spec(r.settings, prior), Memory: prior.memory()})
		if fail(&resp.Diagnostics, err, problem.Internal, "") {
			return
		}
		resp.Diagnostics.AddWarning("cargoship will uninstall "+prior.Name.String(), outline.Uninstall(p, claims))
	default:
		report(&resp.Diagnostics, destroyRefusal(prior))
		return
	}
	stored.Destroy = true
	stored.write(ctx, resp.Private, &resp.Diagnostics)
}

func destroyRefusal(prior *clusterModel) problem.Problem {
	return problem.DestroyRefused.New("The cluster %s has on_destroy = \"refuse\", the default.", prior.Name)
}

func (r *clusterResource) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	diags := &resp.Diagnostics
	m, planned := readState(ctx, req.State, diags), readPrivate(ctx, req.Private, diags)
	if diags.HasError() {
		return
	}
	rec := r.record(receipt.Destroy, m.spec(r.settings, m), diags)
	if diags.HasError() {
		return
	}
	var result engine.Result
	var err error
	switch {
	case m.OnDestroy.ValueString() == destroyForget:
	case m.OnDestroy.ValueString() != destroyUninstall:
		err = destroyRefusal(m)
	case !planned.Destroy:
		err = problem.ReplacementRefused.New("A cluster is never wiped to be created again.")
	default:
		result, err = r.run(ctx, rec, r.engine.Destroy, engine.Request{Spec: rec.Spec, Memory: m.memory()})
	}
	rec.conclude(ctx, result, err, diags)
}
