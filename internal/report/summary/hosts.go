package summary

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"terraform-provider-cargoship/internal/step"
)

// impact is what happens to a host, from the gravest to the mildest.
type impact int

const (
	wipe impact = iota
	// restore replaces the cluster's data on a controller.
	restore
	// drop and replace take a Node out of the cluster, and leave its machine alone.
	drop
	replace
	restart
	install
	adjust
	untouched
)

// group is the hosts that have the same change.
type group struct {
	impact impact
	note   string
	hosts  []string
}

// label names a host for a reviewer, with its Node where the key would mislead.
func (c change) label(key string) string {
	if node := c.before.Nodes[key].Name; node != "" && node != key {
		return c.secrets.hide(fmt.Sprintf("%s (Node %s)", key, node))
	}
	return c.secrets.hide(key)
}

// steps groups the hosts that a create or an update changes.
func (c change) steps() []group {
	var groups []group
	for _, key := range slices.Sorted(maps.Keys(c.after.Effects)) {
		g := group{impactOf(c.after.Effects[key]), c.secrets.hide(c.after.Changes[key]), []string{c.label(key)}}
		if i := slices.IndexFunc(groups, func(o group) bool { return o.impact == g.impact && o.note == g.note }); i >= 0 {
			groups[i].hosts = append(groups[i].hosts, g.hosts...)
		} else {
			groups = append(groups, g)
		}
	}
	slices.SortStableFunc(groups, func(a, b group) int { return cmp.Compare(a.impact, b.impact) })
	return groups
}

func impactOf(effects step.Effects) impact {
	switch {
	case effects.Has(step.EffectWipe):
		return wipe
	case effects.Has(step.EffectRestore):
		return restore
	case effects.Has(step.EffectDeleteNode) && effects.Has(step.EffectJoin):
		return replace
	case effects.Has(step.EffectDeleteNode):
		return drop
	case effects.Disrupts():
		return restart
	case effects.Has(step.EffectInstall):
		return install
	}
	return adjust
}

// uninstalls are the hosts that a destroy wipes. A lost or paused one is not contacted.
func (c change) uninstalls() []group {
	var keys []string
	for _, key := range slices.Sorted(maps.Keys(c.before.Hosts)) {
		if state := c.before.Hosts[key].State; !c.before.Nodes[key].Removed && state != "lost" && state != "paused" {
			keys = append(keys, c.label(key))
		}
	}
	if len(keys) == 0 {
		return nil
	}
	return []group{{wipe, "uninstall without draining; all of the cluster's data is deleted", keys}}
}

// hostsWith lists the hosts whose impact is in a range.
func (c cluster) hostsWith(gravest, mildest impact) []string {
	var keys []string
	for _, g := range c.groups {
		if gravest <= g.impact && g.impact <= mildest {
			keys = append(keys, g.hosts...)
		}
	}
	return keys
}
