package provider

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cargoship/internal/bundle/source"
	"terraform-provider-cargoship/internal/engine"
	"terraform-provider-cargoship/internal/plan"
	"terraform-provider-cargoship/internal/problem"
	"terraform-provider-cargoship/internal/report/receipt"
	"terraform-provider-cargoship/internal/step"
)

// Create stores no state when it fails. State would be tainted and the retry
// would destroy; as it is, the retry resumes from the hosts' records.
func (r *clusterResource) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	diags := &resp.Diagnostics
	m := readPlan(ctx, req.Plan, req.Config, diags)
	if diags.HasError() {
		return
	}
	rec := r.record(receipt.Create, m.spec(r.settings, nil), diags)
	if diags.HasError() {
		return
	}
	result, err := r.apply(ctx, rec, m, nil, engine.Kept{})
	if err == nil {
		err = m.settle(result, nil)
	}
	if !rec.conclude(ctx, result, err, diags) {
		diags.Append(resp.State.Set(ctx, m.withoutSecrets())...)
		m.identify(ctx, resp.Identity, diags)
		private{Kept: r.engine.KeptAfter(engine.Kept{}, m.PackageDigest.ValueString(), result.After)}.write(ctx, resp.Private, diags)
	}
}

func (r *clusterResource) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	diags := &resp.Diagnostics
	m, prior := readPlan(ctx, req.Plan, req.Config, diags), readState(ctx, req.State, diags)
	planned := readPrivate(ctx, req.Private, diags).Kept
	if diags.HasError() {
		return
	}
	prior.identify(ctx, resp.Identity, diags)
	private{Kept: planned.Lasting()}.write(ctx, resp.Private, diags)
	rec := r.record(receipt.Update, m.spec(r.settings, prior), diags)
	if diags.HasError() {
		return
	}

	var result engine.Result
	var err error
	if len(planned.Reviewed) > 0 || m.Kubeconfig.IsUnknown() || slices.ContainsFunc(slices.Collect(maps.Values(m.nodeFacts())), nodeModel.pending) {
		result, err = r.apply(ctx, rec, m, prior, planned)
	}
	if err == nil {
		err = m.settle(result, prior)
	}
	switch failed := rec.conclude(ctx, result, err, diags); {
	case !failed:
		private{Kept: r.engine.KeptAfter(planned, m.PackageDigest.ValueString(), result.After)}.write(ctx, resp.Private, diags)
	case result.After == nil:
		return // nothing was changed, so the prior state stands
	default:
		m.settleFailed(result.After, prior)
	}
	diags.Append(resp.State.Set(ctx, m.withoutSecrets())...)
	m.identify(ctx, resp.Identity, diags)
}

func (r *clusterResource) apply(ctx context.Context, rec *recording, m, prior *clusterModel, planned engine.Kept) (engine.Result, error) {
	pkg, err := r.openPackage(ctx, m, source.Options{})
	rec.Source, rec.Package, rec.Verified = m.Package.ValueString(), pkg, m.PackagePublicKey.ValueString() != ""
	if err != nil {
		return engine.Result{}, err
	}
	defer closePackage(pkg)
	if pkg != nil && pkg.Digest != m.PackageDigest.ValueString() {
		return engine.Result{}, problem.PackageChanged.New("The package's content is no longer what was planned with.")
	}
	memory := prior.memory()
	memory.Imported = planned.Imported
	return r.run(ctx, rec, r.engine.Apply, engine.Request{Spec: rec.Spec, Memory: memory, Package: pkg, Kept: planned})
}

// run makes a call that changes hosts, and passes its progress on.
func (r *clusterResource) run(
	ctx context.Context, rec *recording, call func(context.Context, engine.Request) (engine.Result, error), req engine.Request,
) (engine.Result, error) {
	progress, err := r.openProgress(req.Spec.Name)
	if err != nil {
		return engine.Result{}, err
	}
	defer progress.out.Close() // harmless if it is nil
	req.Events = func(e step.Event) {
		rec.Timeline.Note(e, ctx.Err() != nil)
		progress.event(ctx, e)
	}
	stop := func() {}
	req.Begins = func(p plan.Plan) { stop = rec.underWay(p) }
	defer func() { stop() }()
	return call(ctx, req)
}

// settle fills in what the plan left unknown. What it promised stays as it is.
func (m *clusterModel) settle(result engine.Result, prior *clusterModel) error {
	if m.AppliedAt.IsUnknown() {
		m.AppliedAt = types.StringValue(time.Now().UTC().Format(time.RFC3339))
	}
	after := result.After
	if after == nil {
		return nil
	}
	if prior == nil {
		m.ID, m.CA = types.StringValue(after.UID), types.StringValue(result.Credentials.CA)
		m.UnreachableHosts = stringList(unobserved(after))
	}
	nodes := currentNodes(after, prior.nodeFacts())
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
func (m *clusterModel) settleFailed(after *plan.Fleet, prior *clusterModel) {
	planned := m.Endpoint
	m.Package, m.ExportKubeconfig, m.outputsModel = prior.Package, prior.ExportKubeconfig, prior.outputsModel
	if !m.hasBalancer() { // it goes with the controller's address, which is stored
		m.Endpoint = planned
	}
	m.SecretsVersion, m.EngineConfig, m.Values, m.TLSSAN = prior.SecretsVersion, prior.EngineConfig, prior.Values, prior.TLSSAN
	m.Registries, m.Manifests, m.Backup, m.Restore = prior.Registries, prior.Manifests, prior.Backup, prior.Restore
	for _, h := range after.Hosts.Where(func(h *plan.Host) bool { return h.Replaced && !h.Joined }) {
		entry := m.Hosts[h.Key]
		entry.InstanceID = prior.Hosts[h.Known.Key].InstanceID
		m.Hosts[h.Key] = entry
	}
	m.Nodes = nodesValue(currentNodes(after, prior.nodeFacts()))
	m.UnreachableHosts = stringList(unobserved(after))
}
