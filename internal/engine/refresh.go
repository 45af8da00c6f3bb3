package engine

import (
	"context"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/distro"
	"terraform-provider-cargoship/internal/importer"
	"terraform-provider-cargoship/internal/plan"
	"terraform-provider-cargoship/internal/problem"
	"terraform-provider-cargoship/internal/remote"
	"terraform-provider-cargoship/internal/survey"
)

// Refresh reads the hosts of a cluster in state. The fleet is nil if none may be contacted.
func (e *Engine) Refresh(ctx context.Context, req Request) (*plan.Fleet, Kept, error) {
	digest := ""
	if req.Package != nil {
		digest = req.Package.Digest
	}
	if e.Unconfigured || e.ManifestMode {
		return nil, e.keptByRefresh(req.Kept.Lasting(), digest), nil
	}
	seen := e.observe(ctx, req.Spec.Hosts, nil)
	if ctx.Err() != nil {
		return nil, req.Kept, problem.Interrupted.Because("", ctx.Err())
	}
	e.refreshed.Store(req.Memory.UID, seen)
	f := plan.Identify(plan.Input{Spec: req.Spec, Memory: req.Memory, Seen: seen})
	return f, e.keptByRefresh(req.Kept.having(f), digest), nil
}

// takeRefreshed returns, once, what this process's refresh saw of a cluster.
func (e *Engine) takeRefreshed(uid string) survey.Snapshot {
	seen, _ := e.refreshed.LoadAndDelete(uid)
	snapshot, _ := seen.(survey.Snapshot)
	return snapshot
}

// Health reads machines that no configuration describes.
func (e *Engine) Health(ctx context.Context, hosts []cluster.Host) (plan.Health, error) {
	if e.ManifestMode {
		health := plan.HealthOf(hosts, nil)
		health.Warnings.Add(problem.HostsNotContacted.New(`drift_detection is "manifest", so there are only addresses, and null for all else.`))
		return health, nil
	}
	seen := e.observe(ctx, hosts, nil)
	if ctx.Err() != nil {
		return plan.Health{}, problem.Interrupted.Because("", ctx.Err())
	}
	return plan.HealthOf(hosts, seen), nil
}

// Import describes the cluster that an import ID names. resolve lays a host's connection settings over the provider's.
func (e *Engine) Import(ctx context.Context, id string, resolve func(remote.Target) remote.Target) (*importer.Cluster, error) {
	if e.Unconfigured {
		return nil, problem.ProviderUnknown.New("An import logs in to the hosts.")
	}
	describer := func(name string) distro.Describer { return distroNamed(name) }
	return importer.Importer{Observe: e.observe, Resolve: resolve, SSHConfig: e.SSH.Config, Distro: describer}.Import(ctx, id)
}
