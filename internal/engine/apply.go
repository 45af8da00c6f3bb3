package engine

import (
	"context"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/distro"
	"terraform-provider-cargoship/internal/plan"
	"terraform-provider-cargoship/internal/problem"
	"terraform-provider-cargoship/internal/run"
	"terraform-provider-cargoship/internal/survey"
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
	p := e.thorough(s.ctx, s.Surveyor, s.in)
	if s.ctx.Err() != nil {
		return Result{}, problem.Interrupted.Because("", context.Cause(s.ctx))
	}
	req.Begins(p)
	if p.Problems.Err() != nil {
		return s.carryOut(p, s.after)
	}
	end := e.handOver(s, p.Fleet)
	result, err := s.carryOut(p, s.after)
	end(err == nil)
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
	req.Begins(p)
	return s.carryOut(p, func(before *plan.Fleet, _ run.Result) *plan.Fleet { return before })
}

// carryOut runs a plan, unless it is refused.
func (s *session) carryOut(p plan.Plan, after func(*plan.Fleet, run.Result) *plan.Fleet) (Result, error) {
	result, dialled := Result{Plan: p, Warnings: p.Problems.Warnings()}, map[string]string{}
	if err := p.Problems.Err(); err != nil {
		return result, err
	}
	for _, h := range s.in.Spec.Hosts {
		dialled[h.Key] = h.Reached()
	}
	ran, err := run.Run(s.ctx, p.Plan, run.Options{
		Connections: s.Pool, Locks: s.locks, Dialled: dialled,
		Secrets: run.Secrets{Open: contents{p.Fleet.Contents(), p.Fleet.Package}.open, Identity: s.identity, Masked: s.masked},
		Engine:  distroNamed(s.in.Distro.Name()), Prober: s.Prober, Concurrency: s.Concurrency, Events: s.events,
		Kubeconfig: func(text []byte) (err error) {
			result.Credentials, err = distro.ParseKubeconfig(text)
			result.Credentials.Server = s.in.Spec.Endpoint()
			return err
		},
	})
	result.After, result.Warnings = after(p.Fleet, ran), append(result.Warnings, ran.Warnings...)
	return result, err
}

// PreviewDestroy plans a destroy, and says what it would do to the cluster's volumes if a controller tells. It only reads.
func (e *Engine) PreviewDestroy(ctx context.Context, req Request) (plan.Plan, *plan.Claims, error) {
	in, err := req.input()
	if err != nil {
		return plan.Plan{}, nil, err
	}
	if !e.Unconfigured && !e.ManifestMode {
		s := e.surveyor()
		defer s.Pool.Close()
		in.Seen = s.Answer(ctx, req.Spec.Hosts, s.Observe(ctx, req.Spec.Hosts, nil), survey.Questions{Data: true})
	}
	return plan.Destroy(in), plan.ClaimsOf(in.Seen, req.Memory.UID), nil
}
