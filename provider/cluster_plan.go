package provider

import (
	"context"
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"terraform-provider-cargoship/internal/bundle/source"
	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/engine"
	"terraform-provider-cargoship/internal/problem"
	"terraform-provider-cargoship/internal/report/outline"
	"terraform-provider-cargoship/internal/report/receipt"
)

// ModifyPlan says what an apply will do. The CLI calls it again at apply, in a
// new process and without a refresh, and insists on the same answer.
func (r *clusterResource) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	diags, aside := &resp.Diagnostics, machinesOf(ctx)
	req.Config.Raw, req.State.Raw = aside.into(req.Config.Raw, aside.config, diags), aside.into(req.State.Raw, aside.state, diags)
	req.Plan.Raw = aside.into(req.Plan.Raw, aside.result, diags)
	prior, stored := readState(ctx, req.State, diags), readPrivate(ctx, req.Private, diags)
	if diags.HasError() {
		return
	}
	if req.Plan.Raw.IsNull() {
		r.planDestroy(ctx, prior, stored, resp)
		return
	}
	c := readConfig(ctx, req.Config, diags)
	if diags.HasError() {
		return
	}
	out, kept := r.planApply(ctx, c, prior, stored.Kept, editedAttributes(req.Plan.Raw, req.State.Raw), diags)
	if !diags.HasError() {
		out.setIn(ctx, &resp.Plan, diags)
		private{Kept: kept}.write(ctx, resp.Private, diags)
	}
}

// planApply returns the computed attributes, and what the apply needs to know.
func (r *clusterResource) planApply(
	ctx context.Context, c *config, prior *clusterModel, kept engine.Kept, edited []string, diags *diag.Diagnostics,
) (outputsModel, engine.Kept) {
	// Nothing may stand in the way of saying how a cluster is to be let go.
	if prior != nil && slices.Equal(edited, []string{"on_destroy"}) {
		warnings := append(c.armsDestroy(prior), problem.OnlyOnDestroy.New("This plan leaves the hosts out."))
		warn(diags, warnings)
		return idleOutputs(prior, warnings), kept.Unreviewed()
	}
	hint := ""
	if prior != nil {
		hint = destroyHint
	}
	c.supposeUnmoved(prior)
	q, err := r.question(ctx, c, prior, kept, edited)
	if fail(diags, err, problem.BadPackage, hint) {
		return outputsModel{}, kept
	}
	defer closePackage(q.Package)

	p := r.engine.Preview(ctx, q)
	p.Problems = append(p.Problems, c.armsDestroy(prior)...)
	if p.Fleet != nil && c.withdrawSupposition(p.Fleet.Missed()) {
		p.Open, p.Batches = true, nil
	}
	if warn(diags, p.Problems.Warnings()); p.Stale { // which is nearly always the start of an apply
		r.record(receipt.Update, q.Spec, diags).conclude(ctx, engine.Result{}, p.Problems.Err(), diags)
		return outputsModel{}, kept
	}
	if fail(diags, p.Problems.Err(), problem.Internal, hint) {
		return outputsModel{}, kept
	}
	out := plannedOutputs(c, prior, p)
	switch {
	case len(p.Batches) > 0:
		diags.AddWarning(outline.Headline(p.Plan), outline.Text(p.Plan))
	case prior == nil || p.Open || !out.describesSame(prior.outputsModel):
	case len(edited) == 0:
		return prior.outputsModel, kept.Unreviewed()
	case c.onlyMoves(prior, edited):
		out = c.movedOutputs(out, prior)
	}
	return out, p.Kept()
}

// armsDestroy warns of the edit after which a missing block wipes every host.
func (c *config) armsDestroy(prior *clusterModel) problem.List {
	if prior == nil || c.OnDestroy.ValueString() != destroyUninstall || prior.OnDestroy.Equal(c.OnDestroy) {
		return nil
	}
	return problem.List{problem.DestroyWipes.New(`Once on_destroy = "uninstall" is applied, deleting or renaming this block wipes every host, with all data.`)}
}

// question puts a configuration to the engine. Its caller closes the package.
func (r *clusterResource) question(ctx context.Context, c *config, prior *clusterModel, kept engine.Kept, edited []string) (q engine.Question, err error) {
	q.Spec, q.Memory, q.Kept = c.dialable().spec(r.settings, prior), prior.memory(), kept
	q.Memory.Imported, q.SamePackage = c.importedFor(kept.Imported, prior, edited), !slices.Contains(edited, "package")
	for _, h := range q.Spec.Hosts {
		if h.State == cluster.Absent && !h.Removed && h.Place() == "" && len(c.unknownIn[h.Key]) == 0 {
			return q, missingAddress(h.Key)
		}
	}
	q.Package, err = r.openPackage(ctx, &c.clusterModel, source.Options{MetadataOnly: true})
	if err != nil && r.packages.unknown && source.IsRemote(c.Package.ValueString()) { // it may be waiting for its credentials
		c.unknown["package"], err = true, nil
	}
	switch {
	case c.unknown["hosts"] || c.unknown["name"] || c.unknown["allow_unmanaged_nodes"] || c.unknownRole():
		q.Known = engine.KnownNothing
	case !c.plannable(prior, q.Spec):
		q.Known = engine.KnownHosts
	}
	return q, err
}

// unknownRole reports whether any host's role or state is not known yet.
func (c *config) unknownRole() bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(c.Hosts)), func(h hostModel) bool { return h.Role.IsNull() }) ||
		slices.ContainsFunc(slices.Collect(maps.Values(c.unknownIn)), func(names []string) bool { return slices.Contains(names, "state") })
}

// editedAttributes lists the inputs that differ from state, in order. A plan
// has no write-only values, so they never count.
func editedAttributes(plan, state tftypes.Value) []string {
	var now, was map[string]tftypes.Value
	if state.IsNull() || plan.As(&now) != nil || state.As(&was) != nil {
		return nil
	}
	outputs := outputAttributes()
	return slices.DeleteFunc(slices.Sorted(maps.Keys(now)), func(name string) bool {
		return outputs[name] != nil || now[name].Equal(was[name])
	})
}
