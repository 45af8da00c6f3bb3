// Package plan turns desired and observed state into steps, with no I/O: it
// identifies the hosts, assesses them, checks that, and lists the steps.
package plan

import (
	"slices"

	"terraform-provider-cargoship/internal/problem"
	"terraform-provider-cargoship/internal/step"
)

// Plan is the steps, with what they were made from and what was found on the way.
// It must not be run if Problems has an error.
type Plan struct {
	step.Plan
	Fleet    *Fleet
	Problems problem.List
}

// Apply plans what brings the cluster to its configuration.
func Apply(in Input) Plan {
	p := Plan{Fleet: Identify(in)}
	if p.Fleet.restores() {
		return restore(p.Fleet)
	}
	if p = p.checked([]check{checkRestoreEnded}, entryChecks, memberChecks); p.refused() {
		return p
	}
	p.Fleet = Assess(p.Fleet)
	if p = p.checked(packageChecks, hostChecks, workChecks); p.refused() {
		return p
	}
	if in.Review != nil && in.Review.ManifestMode {
		p = p.deferring()
	}
	p.Plan = steps(p.Fleet, applyPhases)
	for _, check := range stepChecks {
		if !p.refused() {
			p.Problems = slices.Concat(p.Problems, check(p.Fleet, p.Plan))
		}
	}
	return p
}

// Screen makes the checks that need only the hosts, for when the rest of the configuration is not yet known.
func Screen(in Input) Plan {
	p := Plan{Fleet: Identify(in)}
	if p.Fleet.restores() { // it has other rules, which need the whole
		return p
	}
	return p.checked(entryChecks, []check{checkRemoved})
}

// Destroy plans uninstalling the whole cluster.
func Destroy(in Input) Plan {
	f := Identify(in)
	p := Plan{Fleet: f, Plan: steps(f, destroyPhases)}.checked([]check{checkDestroyable})
	p.Leader, p.Arrivals = step.Target{}, nil
	return p
}

func (p Plan) refused() bool { return p.Problems.Err() != nil }

// checked is p with what rounds of checks find. A round with a refusal is the
// last, since later rounds rely on what earlier ones establish.
func (p Plan) checked(rounds ...[]check) Plan {
	p.Problems = slices.Clone(p.Problems)
	for _, round := range rounds {
		if p.refused() {
			break
		}
		for _, check := range round {
			p.Problems.Add(check(p.Fleet)...)
		}
	}
	return p
}
