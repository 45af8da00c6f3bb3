package provider

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"terraform-provider-cargoship/internal/bundle"
	"terraform-provider-cargoship/internal/phase"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/engine"
	"terraform-provider-cargoship/internal/receipt"
	"terraform-provider-cargoship/internal/step"
)

// Create stores no state when it fails. State would be tainted and the retry
// would destroy; as it is, the retry resumes from the hosts' records.
func (r *clusterResource) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	m := readPlan(ctx, req.Plan, req.Config, &resp.Diagnostics)
	if resp.Diagnostics.HasError() {
		return
	}
	rec := r.record(receipt.Create, m.spec(r.settings, nil), &resp.Diagnostics)
	if resp.Diagnostics.HasError() {
		return
	}
	result, err := r.apply(ctx, rec, m, nil, private{}, &resp.Diagnostics)
	if err == nil {
		err = m.settle(result, nil)
	}
	if !rec.conclude(ctx, result, "Cluster could not be created", err, &resp.Diagnostics) {
		resp.Diagnostics.Append(resp.State.Set(ctx, m.withoutSecrets())...)
		r.refreshedAs(m.PackageDigest.ValueString(), result.View.Fingerprints(), private{Applied: result.View.Applied(nil, nil)}).write(ctx, resp.Private, &resp.Diagnostics)
	}
}

func (r *clusterResource) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	diags := &resp.Diagnostics
	m, prior := readPlan(ctx, req.Plan, req.Config, diags), readState(ctx, req.State, diags)
	planned := readPrivate(ctx, req.Private, diags)
	if diags.HasError() {
		return
	}
	private{Applied: planned.Applied, Imported: planned.Imported}.write(ctx, resp.Private, diags)
	rec := r.record(receipt.Update, m.spec(r.settings, prior), diags)
	if diags.HasError() {
		return
	}

	var result engine.Result
	var err error
	if len(planned.Reviewed) > 0 || m.Kubeconfig.IsUnknown() || slices.ContainsFunc(slices.Collect(maps.Values(m.nodeFacts())), nodeModel.pending) {
		result, err = r.apply(ctx, rec, m, prior, planned, diags)
	}
	if err == nil {
		err = m.settle(result, prior)
	}
	if rec.conclude(ctx, result, "Cluster could not be updated", err, diags) {
		if result.View == nil {
			return // nothing was changed, so the prior state stands
		}
		m.settleFailed(result, prior)
	} else {
		if result.View != nil {
			planned.Fingerprints, planned.Applied = result.View.Fingerprints(), result.View.Applied(planned.Applied, result.Unfinished)
		}
		if !m.Package.IsNull() {
			planned.Imported = planned.Imported.AfterPackage()
		}
		r.refreshedAs(m.PackageDigest.ValueString(), planned.Fingerprints, planned).write(ctx, resp.Private, diags)
	}
	diags.Append(resp.State.Set(ctx, m.withoutSecrets())...)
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
		err = cluster.Problems{{Summary: "Replacement refused", Detail: "A cluster is never wiped to be created again, and nothing was changed. " +
			"If the resource is tainted, untaint it. To start afresh, destroy it in a run of its own."}}
	default:
		result, err = r.run(ctx, rec, r.engine.Destroy, engine.Request{Spec: rec.Spec, Memory: m.memory()}, diags)
	}
	rec.conclude(ctx, result, "Cluster could not be uninstalled", err, diags)
}

func (r *clusterResource) apply(ctx context.Context, rec *recording, m, prior *clusterModel, planned private, diags *diag.Diagnostics) (engine.Result, error) {
	pkg, err := r.openPackage(ctx, m, bundle.Options{})
	rec.Source, rec.Package, rec.Verified = m.Package.ValueString(), pkg, m.PackagePublicKey.ValueString() != ""
	if err != nil {
		return engine.Result{}, err
	}
	defer closePackage(pkg)
	if pkg != nil && pkg.Digest != m.PackageDigest.ValueString() {
		return engine.Result{}, errors.New("the package's content is no longer what was planned with. Nothing was changed; plan again")
	}
	memory := prior.memory()
	memory.Imported = planned.Imported
	return r.run(ctx, rec, r.engine.Apply, engine.Request{
		Spec: rec.Spec, Memory: memory, Package: pkg, Reviewed: planned.Reviewed, Skip: planned.Skip, Blind: planned.Blind,
	}, diags)
}

type action func(context.Context, engine.Request) (engine.Result, error)

func (r *clusterResource) run(ctx context.Context, rec *recording, act action, req engine.Request, diags *diag.Diagnostics) (engine.Result, error) {
	progress, err := r.openProgress(req.Spec.Name)
	if err != nil {
		return engine.Result{}, err
	}
	defer progress.close()
	req.Events = func(e step.Event) {
		rec.Timeline.Note(e, ctx.Err() != nil)
		progress.event(ctx, e)
	}
	result, err := act(ctx, req)
	warn(diags, result.Warnings)
	return result, err
}

// settle fills in what the plan left unknown. What it promised stays as it is.
func (m *clusterModel) settle(result engine.Result, prior *clusterModel) error {
	if m.AppliedAt.IsUnknown() {
		m.AppliedAt = types.StringValue(time.Now().UTC().Format(time.RFC3339))
	}
	v := result.View
	if v == nil {
		return nil
	}
	if prior == nil {
		m.ID, m.CA = types.StringValue(v.UID), types.StringValue(result.Credentials.CA)
		m.UnreachableHosts = stringList(unobserved(v))
	}
	nodes := currentNodes(v, prior.nodeFacts())
	for key, planned := range m.nodeFacts() {
		nodes[key] = planned.filledFrom(nodes[key])
	}
	m.Nodes = nodesValue(nodes)
	if m.Kubeconfig.IsUnknown() {
		if result.Credentials.ClientKey == "" {
			return errors.New("the kubeconfig cannot be exported, since no controller serves the cluster; apply again when one does")
		}
		text, err := result.Credentials.Kubeconfig(m.Name.ValueString())
		m.Kubeconfig = types.StringValue(string(text))
		return err
	}
	return nil
}

// settleFailed stores what is true after a failure. What was not finished keeps
// its prior value, so that the next plan shows what is left.
func (m *clusterModel) settleFailed(result engine.Result, prior *clusterModel) {
	m.Package, m.ExportKubeconfig, m.outputsModel = prior.Package, prior.ExportKubeconfig, prior.outputsModel
	m.SecretsVersion = prior.SecretsVersion
	for _, h := range result.View.Hosts.Where(func(h *phase.Host) bool { return h.Replaced && !h.Joined }) {
		entry := m.Hosts[h.Key]
		entry.InstanceID = prior.Hosts[h.Known.Key].InstanceID
		m.Hosts[h.Key] = entry
	}
	m.Nodes = nodesValue(currentNodes(result.View, prior.nodeFacts()))
	m.UnreachableHosts = stringList(unobserved(result.View))
}
