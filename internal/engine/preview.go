package engine

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"terraform-provider-cargoship/internal/plan"
	"terraform-provider-cargoship/internal/problem"
	"terraform-provider-cargoship/internal/step"
	"terraform-provider-cargoship/internal/survey"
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
		if keys := plan.Returned(in); len(keys) > 0 {
			in = in.Unremoved(keys)
			in.Seen = s.Observe(ctx, in.Spec.Hosts, in.Seen)
		}
		in.Seen = withBudgets(in.Seen, p.kept)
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

// awaitMoved gives the same machine at a new address time to boot, since the apply that is planning again may just have restarted it.
func awaitMoved(ctx context.Context, s survey.Surveyor, in plan.Input) {
	const bootTime = 2 * time.Minute
	known, group := in.Memory.Recall(in.Spec.Hosts), s.Group()
	for _, h := range in.Spec.Hosts {
		if r := known[h.Key]; r != nil && r.InstanceID != nil && h.IsPresent() && h.Dialable() && !h.Replaced && r.Place != h.Place() {
			group.Go(func() error { return s.Pool.Await(ctx, h.Key, h.Target, min(bootTime, in.Spec.Timeout)) })
		}
	}
	_ = group.Wait() // the probe finds the same
}

// stillSeen is what a plan takes over from the refresh. A joined host that
// the refresh missed stays unobserved, as the reviewer saw it.
func stillSeen(in plan.Input, kept Kept, refreshed survey.Snapshot) survey.Snapshot {
	seen, known := survey.Snapshot{}, in.Memory.Recall(in.Spec.Hosts)
	for _, h := range in.Spec.Hosts {
		key := survey.KeyOf(h.Target)
		if was, ok := kept.Fingerprints[key]; ok && !was.Observed && known[h.Key] != nil {
			seen[key] = survey.Observation{Err: errors.New("it did not answer at the last refresh")}
		}
	}
	maps.Copy(seen, refreshed)
	for _, h := range in.Spec.Hosts {
		if h.Replaced { // the refresh insisted on the old machine's key
			delete(seen, survey.KeyOf(h.Target))
		}
	}
	return seen
}

// withBudgets is seen with the disruption budgets as the refresh found them. They
// come and go, and the plan that is made again at apply must store the same warnings.
func withBudgets(seen survey.Snapshot, kept Kept) survey.Snapshot {
	for key, o := range seen {
		if o.Cluster != nil && len(kept.Fingerprints) > 0 {
			o.Cluster = new(*o.Cluster)
			o.Cluster.BlockingBudgets, seen[key] = kept.Budgets, o
		}
	}
	return seen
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
		k.Skip = f.Missed()
	}
	if len(k.Reviewed) == 0 {
		k.Applied = f.Applied(k.Applied)
	}
	return k
}
