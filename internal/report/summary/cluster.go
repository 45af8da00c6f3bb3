package summary

import (
	"fmt"
	"maps"
	"slices"

	tfjson "github.com/hashicorp/terraform-json"

	"terraform-provider-cargoship/internal/collection"
	"terraform-provider-cargoship/internal/problem"
)

// action is what happens to a cluster as a whole, as a headline says it.
type action string

const (
	unchanged action = "no changes"
	update    action = "no host changes"
	create    action = "new cluster"
	destroy   action = "cluster destroyed"
	forget    action = "leaves state and keeps running, no host is wiped"
	recreate  action = "cluster destroyed and created again"
	supplant  action = "leaves state and keeps running, and a new cluster is created"
	deferred  action = "put off until a later plan"
	leftOut   action = "left out of this plan"
)

func (a action) uninstalls() bool { return a == destroy || a == recreate }

// cluster is what a plan does to one cargoship_cluster.
type cluster struct {
	address, movedFrom, name string
	action                   action
	imported                 bool
	distro                   string
	fromVersion, toVersion   string
	// size is the number of hosts, and zero when that is unknown.
	size int
	// groups has the gravest first.
	groups []group
	edited []string
	// onDestroy is the new value of on_destroy, if that changes.
	onDestroy string
	// armed is set when that may be uninstall.
	armed               bool
	warnings            []string
	unreachable, paused []string
	// stepsUnknown and reachUnknown are set when only the apply will tell.
	stepsUnknown, reachUnknown bool
}

// toldOtherwise are the warnings that have a line of their own in a summary.
var toldOtherwise = []problem.Code{problem.Unobserved.Code, problem.OnlyOnDestroy.Code}

func describe(r *tfjson.ResourceChange) (cluster, error) {
	ch, err := decodeChange(r.Change)
	if err != nil {
		return cluster{}, err
	}
	act, err := ch.action()
	if err != nil {
		return cluster{}, err
	}
	before, after, hide := ch.before, ch.after, ch.secrets.hide
	gone := act == destroy || act == forget
	if gone {
		after = before
	}
	c := cluster{
		address: r.Address, action: act, imported: ch.Importing != nil, name: hide(after.Name),
		distro: after.Distro, fromVersion: before.EngineVersion, toVersion: after.EngineVersion,
		unreachable: after.Unreachable, reachUnknown: ch.unknown("unreachable_hosts"),
	}
	if r.PreviousAddress != r.Address {
		c.movedFrom = r.PreviousAddress
	}
	if c.reachUnknown {
		c.unreachable = before.Unreachable
	}
	c.unreachable = collection.Map(c.unreachable, hide)
	for _, key := range slices.Sorted(maps.Keys(after.Hosts)) {
		if !before.Nodes[key].Removed || !after.Nodes[key].Removed {
			c.size++
		}
		if after.Hosts[key].State == "paused" {
			c.paused = append(c.paused, hide(key))
		}
	}
	if act.uninstalls() {
		c.groups = ch.uninstalls()
	}
	// Otherwise changes and effects still describe the last apply.
	if act != unchanged && !gone {
		// applied_at is unknown whenever there is work.
		c.stepsUnknown = (ch.unknown("changes") || ch.unknown("effects")) && ch.unknown("applied_at")
		// Without its effects, a change would pass every gate.
		if !c.stepsUnknown && len(after.Effects) < len(after.Changes) {
			return cluster{}, errOtherRelease
		}
		c.groups = append(c.groups, ch.steps()...)
		for _, w := range after.Warnings {
			if !slices.Contains(toldOtherwise, w.Code) {
				c.warnings = append(c.warnings, hide(w.Message))
			}
		}
	}
	if act == update {
		c.edited = ch.edited()
		if after.OnDestroy != before.OnDestroy {
			c.onDestroy = hide(after.OnDestroy)
		}
		c.armed = before.OnDestroy != "uninstall" && (after.OnDestroy == "uninstall" || ch.unknown("on_destroy"))
	}
	return c, nil
}

func (c change) action() (action, error) {
	has := func(a tfjson.Action) bool { return slices.Contains(c.Actions, a) }
	keeps := has(tfjson.ActionForget) || c.before.OnDestroy == "forget"
	drops := has(tfjson.ActionForget) || has(tfjson.ActionDelete)
	replaces := len(c.Actions) == 2 && drops && has(tfjson.ActionCreate)
	switch {
	case c.Actions.NoOp():
		return unchanged, nil
	case c.Actions.Create():
		return create, nil
	case c.Actions.Update():
		return update, nil
	case replaces && keeps:
		return supplant, nil
	case replaces:
		return recreate, nil
	case len(c.Actions) == 1 && drops && keeps:
		return forget, nil
	case c.Actions.Delete():
		return destroy, nil
	}
	return "", fmt.Errorf("its action %q is not known. Use a newer release of the provider", c.Actions)
}

// gravest is the worst that may happen to one of its hosts.
func (c cluster) gravest() impact {
	switch {
	case c.stepsUnknown || c.action.uninstalls() || c.armed:
		return wipe
	case len(c.groups) > 0:
		return c.groups[0].impact
	}
	return untouched
}
