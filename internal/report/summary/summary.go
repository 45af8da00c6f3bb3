// Package summary turns the JSON of a saved plan into Markdown for a pull
// request, and into answers for the gates that guard one.
package summary

import (
	"cmp"
	"fmt"
	"io"
	"slices"

	tfjson "github.com/hashicorp/terraform-json"
)

const clusterType = "cargoship_cluster"

// Summary is what a plan does to its clusters. It holds no sensitive value.
type Summary struct {
	// clusters has the gravest first.
	clusters []cluster
	// others counts the other resources that change.
	others int
}

// Read summarises the output of `tofu show -json PLAN`. Given anything else,
// its error says what that was and what to run instead.
func Read(r io.Reader) (*Summary, error) {
	plan, err := readPlan(r)
	if err != nil {
		return nil, err
	}
	changes, planned := plan.ResourceChanges, len(plan.ResourceChanges)
	for _, d := range plan.DeferredChanges {
		changes = append(changes, cmp.Or(d, &tfjson.DeferredResourceChange{}).ResourceChange)
	}
	mentioned := len(changes)
	if plan.PriorState != nil && plan.PriorState.Values != nil {
		changes = append(changes, asUnchanged(plan.PriorState.Values.RootModule)...)
	}
	s, seen := &Summary{}, map[string]bool{}
	for i, change := range changes {
		switch {
		case change == nil || change.Change == nil:
			return nil, notAPlan("a plan with an empty resource change")
		case change.Mode != tfjson.ManagedResourceMode, i >= mentioned && seen[change.Address]:
		case change.Type == clusterType:
			c, err := describe(change)
			if err != nil {
				return nil, fmt.Errorf("%q: %w", change.Address, err)
			} else if i >= mentioned {
				c.action = leftOut
			} else if i >= planned {
				c.action, c.stepsUnknown, c.reachUnknown = deferred, true, true
			}
			s.clusters, seen[change.Address] = append(s.clusters, c), true
		case !change.Change.Actions.NoOp() || change.Change.Importing != nil:
			s.others++
		}
	}
	slices.SortStableFunc(s.clusters, func(a, b cluster) int {
		return cmp.Or(cmp.Compare(a.gravest(), b.gravest()), cmp.Compare(a.address, b.address))
	})
	return s, nil
}

// asUnchanged lists the clusters in state as no-ops. A plan made with -target
// or -refresh-only has no change of its own for them.
func asUnchanged(module *tfjson.StateModule) []*tfjson.ResourceChange {
	if module == nil {
		return nil
	}
	var changes []*tfjson.ResourceChange
	for _, r := range module.Resources {
		if r != nil && r.Type == clusterType {
			changes = append(changes, &tfjson.ResourceChange{Address: r.Address, Mode: r.Mode, Type: r.Type, Change: &tfjson.Change{
				Actions: tfjson.Actions{tfjson.ActionNoop},
				Before:  r.AttributeValues, After: r.AttributeValues, BeforeSensitive: r.SensitiveValues,
			}})
		}
	}
	for _, child := range module.ChildModules {
		changes = append(changes, asUnchanged(child)...)
	}
	return changes
}
