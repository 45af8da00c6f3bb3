package engine

import (
	"context"
	"slices"

	"terraform-provider-cargoship/internal/plan"
	"terraform-provider-cargoship/internal/problem"
	"terraform-provider-cargoship/internal/step"
)

// Known says how much of a configuration is known at plan.
type Known int

// From all of it to too little to tell its hosts apart.
const (
	KnownWholly Known = iota
	KnownHosts
	KnownNothing
)

// Question asks what an apply would do.
type Question struct {
	Request
	Known Known
	// SamePackage is set when the configuration names the package that state does.
	SamePackage bool
}

// Preview is the answer. It has no fleet if the question made no sense.
type Preview struct {
	plan.Plan
	// Open is set when too little is known to list the steps, and Unconfigured when that includes how hosts are reached.
	Open, Unconfigured bool
	// Stale is set when it is refused because something moved since the last refresh.
	Stale bool
	kept  Kept
	// quiet are the hosts that have gone silent since then, and need nothing.
	quiet []string
}

// Preview plans, and changes nothing. Asked again before the apply, in a new
// process and without a refresh, it gives the same answer or refuses.
func (e *Engine) Preview(ctx context.Context, q Question) Preview {
	p := Preview{Open: e.Unconfigured || q.Known != KnownWholly, Unconfigured: e.Unconfigured, kept: q.Kept.Unreviewed()}
	p.kept.Applied = plan.WithObjects(p.kept.Applied, q.Memory.Manifests)
	in, err := q.input()
	if err != nil {
		p.Problems = problem.Of(err, problem.UnknownEngine)
		return p
	}
	s := e.surveyor()
	defer s.Pool.Close()
	var noted problem.List
	if p.kept.ManifestMode = p.kept.ManifestMode || e.ManifestMode; p.kept.ManifestMode {
		in, p.kept.Fingerprints = plan.InManifestMode(in, p.kept.Applied), nil
		noted.Add(problem.HostsNotCompared.New(`drift_detection is "manifest", so this plan compares the configuration with what was last applied.`))
	} else if refreshed := e.takeRefreshed(in.Memory.UID); !e.Unconfigured {
		if refreshed == nil {
			awaitMoved(ctx, s, in)
		}
		in.Seen, in.Unrefreshed = s.Observe(ctx, in.Spec.Hosts, stillSeen(in, p.kept, refreshed)), refreshed == nil
		if p.kept.Returned = plan.Returned(in); len(p.kept.Returned) > 0 {
			in = in.Unremoved(p.kept.Returned)
			in.Seen = s.Observe(ctx, in.Spec.Hosts, in.Seen)
		}
		if in.Seen = withBudgets(in.Seen, p.kept); in.Unrefreshed && !p.Open {
			in.Seen, p.quiet = asReviewed(in, p.kept.Fingerprints)
			for _, key := range p.quiet {
				noted.Add(problem.WentSilent.On(key, "it has stopped answering since the last refresh."))
			}
		}
	}
	switch {
	case q.Known == KnownNothing:
		p.Fleet = plan.Identify(in)
	case p.Open:
		p.Plan = plan.Screen(in)
	default:
		p.Plan = e.thorough(ctx, s, in)
		if moved := p.moved(q); len(moved) > 0 {
			p.Problems, p.Stale = append(p.Problems.Warnings(), moved...), true
		}
	}
	p.Problems = slices.Concat(noted, p.Problems)
	return p
}

// moved lists what is no longer as the last refresh found it.
func (p Preview) moved(q Question) problem.List {
	moved := p.Moved(p.kept.Fingerprints)
	if was := p.kept.PackageDigest; len(moved) == 0 && q.Package != nil && q.SamePackage && was != "" && was != q.Package.Digest {
		moved.Add(problem.PackageChanged.New("The file's content is no longer what was planned with."))
	}
	return moved
}

// Kept is what the apply of this plan needs.
func (p Preview) Kept() Kept {
	k, f := p.kept, p.Fleet
	if p.Open {
		return k
	}
	k.Imported, k.Fingerprints = f.StillImported(), f.Fingerprints()
	for _, s := range p.Steps() {
		k.Reviewed = append(k.Reviewed, step.Review(s))
	}
	if !k.ManifestMode {
		k.Skip = append(f.Missed(), p.quiet...)
	}
	if len(k.Reviewed) == 0 {
		k.Applied = f.Applied(k.Applied)
	}
	return k
}
