package engine

import (
	"context"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/distro"
	"terraform-provider-cargoship/internal/plan"
	"terraform-provider-cargoship/internal/problem"
)

// Result is what a run leaves. It is filled as far as the run came.
type Result struct {
	// Plan is what the run set out to do, or was refused. It has no fleet if none was made.
	plan.Plan
	// After is the cluster as the run left it, or nil if the run never began.
	After *plan.Fleet
	// Credentials are the administrator's, for the cluster's endpoint.
	Credentials distro.Credentials
	Warnings    problem.List
}

// Apply brings a cluster to its configuration, within what was reviewed. Whatever
// stops it, calling it again goes on from what the hosts have.
func (e *Engine) Apply(ctx context.Context, req Request) (Result, error) {
	reviewed := map[string]bool{}
	for _, s := range req.Kept.Reviewed {
		reviewed[s.Host] = true
	}
	s, err := e.begin(ctx, req, scope{needed: func(h cluster.Host) bool { return h.Role.IsController() || reviewed[h.Key] }, awaitsNew: true})
	if err != nil {
		return Result{}, err
	}
	defer s.end()
	s.in.Review = &plan.Review{Steps: req.Kept.Reviewed, ManifestMode: req.Kept.ManifestMode}
	p := plan.Apply(s.in)
	result := Result{Plan: p, Warnings: p.Problems.Warnings()}
	if err := p.Problems.Err(); err != nil {
		return result, err
	}
	ran, err := s.run(p, req.Events)
	result.After, result.Warnings = s.after(p.Fleet, ran), append(result.Warnings, ran.Warnings...)
	if err == nil && ran.Kubeconfig != nil {
		result.Credentials, err = distro.ParseKubeconfig(ran.Kubeconfig)
		result.Credentials.Server = req.Spec.Endpoint()
	}
	return result, err
}

// Destroy uninstalls every host that proves to be part of the cluster.
func (e *Engine) Destroy(ctx context.Context, req Request) (Result, error) {
	s, err := e.begin(ctx, req, scope{needed: func(cluster.Host) bool { return true }})
	if err != nil {
		return Result{}, err
	}
	defer s.end()
	p := plan.Destroy(s.in)
	result := Result{Plan: p, Warnings: p.Problems.Warnings()}
	if err := p.Problems.Err(); err != nil {
		return result, err
	}
	ran, err := s.run(p, req.Events)
	result.After, result.Warnings = p.Fleet, append(result.Warnings, ran.Warnings...)
	return result, err
}

// Claims says what a destroy would do to the cluster's volumes. It only reads, and gives nil if no controller told.
func (e *Engine) Claims(ctx context.Context, req Request) *plan.Claims {
	if e.Unconfigured || e.ManifestMode {
		return nil
	}
	s := e.surveyor()
	defer s.Pool.Close()
	return plan.ClaimsOf(s.WithData(ctx, req.Spec.Hosts, s.Observe(ctx, req.Spec.Hosts, nil)), req.Memory.UID)
}
