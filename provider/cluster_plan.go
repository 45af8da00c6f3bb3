package provider

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/engine"
	"terraform-provider-cargoship/internal/facts"
	"terraform-provider-cargoship/internal/phase"
)

// ModifyPlan says what an apply will do. The CLI calls it again at apply, in a
// new process and without a refresh, and insists on the same answer.
func (r *clusterResource) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	diags := &resp.Diagnostics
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
	edited := editedAttributes(req.Plan.Raw, req.State.Raw)
	stored.Reviewed, stored.Skip, stored.Destroy = nil, nil, false
	defer func() { stored.write(ctx, resp.Private, diags) }()

	// Nothing may stand in the way of saying how a cluster is to be let go.
	if prior != nil && slices.Equal(edited, []string{"on_destroy"}) {
		diags.AddWarning("Only on_destroy changes", "This plan leaves the hosts out. Plan again after applying it to see whether they need anything.")
		idleOutputs(prior).setIn(ctx, &resp.Plan, diags)
		return
	}

	hint := ""
	if prior != nil {
		hint = destroyHint
		for _, applied := range stored.Applied {
			applied.NameObjects(plainMap(prior.Manifests))
		}
	}
	pkg, err := r.openForPlan(ctx, c)
	if fail(diags, "", err, hint) {
		return
	}
	defer closePackage(pkg)
	in := phase.Input{Spec: c.dialable().spec(r.settings, prior), Memory: prior.memory(), Package: pkg, Now: time.Now()}
	in.Memory.Imported = c.importedFor(stored.Imported, prior, edited)
	for _, h := range in.Spec.Hosts {
		if h.State == cluster.Absent && !h.Removed && h.Place() == "" && len(c.unknownIn[h.Key]) == 0 {
			missingAddress(h.Key, diags)
			return
		}
	}
	if stored.Blind = stored.Blind || r.blind; stored.Blind {
		in, stored.Fingerprints = phase.Imagine(in, stored.Applied), nil
		diags.AddWarning("Hosts were not compared", "drift_detection is \"manifest\", so this plan compares the configuration with what was last applied. "+
			"It says nothing about what is on the hosts now.")
	} else {
		refreshed := r.takeRefreshed(in.Memory.UID)
		in.Seen, in.Resumed = r.observeForPlan(ctx, in, stored, refreshed), refreshed == nil
	}

	if r.unknown || !c.plannable(prior, in.Spec) {
		if !c.unknown["hosts"] && !c.unknown["name"] && !c.unknown["allow_unmanaged_nodes"] && !c.unknownRole() {
			plan, err := phase.Screen(in)
			warn(diags, plan.Warnings)
			fail(diags, "", err, hint)
		}
		out := openOutputs(c, prior, in)
		if !c.unknown["hosts"] {
			out.Nodes = nodesValue(openNodes(c, prior, phase.Survey(in), r.unknown))
		}
		out.setIn(ctx, &resp.Plan, diags)
		return
	}

	if !stored.Blind {
		in.Seen = r.engine.Examine(ctx, in)
	}
	plan, err := engine.Plan(in)
	warn(diags, plan.Warnings)
	if plan.View != nil && fail(diags, "", plan.Unmoved(stored.Fingerprints), "") || fail(diags, "Cluster cannot be planned", err, hint) {
		return
	}
	if pkg != nil && stored.PackageDigest != "" && !slices.Contains(edited, "package") && stored.PackageDigest != pkg.Digest {
		fail(diags, "", cluster.Problems{{
			Summary: "Package changed since the last refresh", Attribute: "package",
			Detail: "The file's content is no longer what was planned with. Nothing was changed; plan again, without -refresh=false.",
		}}, "")
		return
	}

	out := plannedOutputs(c, prior, plan)
	if prior != nil && len(edited) == 0 && len(plan.Batches) == 0 && out.describesSame(prior.outputsModel) {
		prior.setIn(ctx, &resp.Plan, diags)
		return
	}
	if len(plan.Batches) > 0 {
		diags.AddWarning(plan.Headline(), plan.Text())
	}
	stored.Imported = plan.View.StillImported()
	out.setIn(ctx, &resp.Plan, diags)
	stored.Reviewed, stored.Fingerprints = plan.Steps(), plan.View.Fingerprints()
	stored.Skip = plan.View.Hosts.Where(func(h *phase.Host) bool { return h.Err != nil && !h.IsNew() && !stored.Blind }).Keys()
	if len(stored.Reviewed) == 0 {
		stored.Applied = plan.View.Applied(stored.Applied, nil)
	}
}

// observeForPlan probes whatever the refresh did not hand over. A joined host
// that the refresh missed stays unobserved, as the reviewer saw it.
func (r *clusterResource) observeForPlan(ctx context.Context, in phase.Input, stored private, refreshed facts.Snapshot) facts.Snapshot {
	if r.unknown {
		return nil
	}
	seen := facts.Snapshot{}
	known := in.Memory.Recall(in.Spec.Hosts)
	for _, h := range in.Spec.Hosts {
		key := facts.KeyOf(h.Target)
		if was, ok := stored.Fingerprints[key]; ok && !was.Observed && known[h.Key] != nil {
			seen[key] = facts.Observation{Err: errors.New("it did not answer at the last refresh")}
		}
	}
	maps.Copy(seen, refreshed)
	for _, h := range in.Spec.Hosts {
		if h.Replaced { // the refresh insisted on the old machine's key
			delete(seen, facts.KeyOf(h.Target))
		}
	}
	return r.engine.Observe(ctx, in.Spec.Hosts, seen)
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
