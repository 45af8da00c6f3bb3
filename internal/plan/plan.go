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

// A course is the way from an identified fleet to its steps.
type course struct {
	// identified and assessed are the rounds of checks before Assess and after it.
	identified, assessed [][]check
	phases               []phase
	planned              []stepCheck
}

// Apply plans what brings the cluster to its configuration. A restore is planned
// together with all else that the hosts need, as far as that takes no running cluster.
func Apply(in Input) Plan {
	p := Plan{Fleet: Identify(in)}
	if !p.Fleet.restores() {
		return p.along(applyCourse)
	}
	if p = p.checked([]check{checkSource}); !p.refused() {
		p.Fleet = restoring(p.Fleet)
	}
	return p.along(restoreCourse)
}

func (p Plan) along(c course) Plan {
	if p = p.checked(c.identified...); p.refused() {
		return p
	}
	p.Fleet = Assess(p.Fleet)
	if p = p.checked(c.assessed...); p.refused() {
		return p
	}
	if review := p.Fleet.Review; review != nil && review.ManifestMode {
		p = p.deferring()
	}
	p.Plan = steps(p.Fleet, c.phases)
	for _, check := range c.planned {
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
