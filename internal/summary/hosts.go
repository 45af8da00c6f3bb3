package summary

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"terraform-provider-cargoship/internal/step"
)

// effect is what happens to a host, from the gravest to the mildest.
type effect int

const (
	wipe effect = iota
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
	effect effect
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
	notes, disrupted := map[string]string{}, map[string]bool{}
	for _, key := range c.after.Disrupted {
		notes[key], disrupted[key] = "", true
	}
	maps.Copy(notes, c.after.Changes)

	type kind struct {
		effect effect
		note   string
	}
	hosts := map[kind][]string{}
	for _, key := range slices.Sorted(maps.Keys(notes)) {
		// The name that the label gives is all that differs between like hosts.
		note := strings.ReplaceAll(notes[key], fmt.Sprintf("Node %q", cmp.Or(c.before.Nodes[key].Name, key)), "its Node")
		k := kind{effectOf(c.after.Hosts[key].State, note, disrupted[key]), c.secrets.hide(note)}
		hosts[k] = append(hosts[k], c.label(key))
	}
	var groups []group
	for k, keys := range hosts {
		groups = append(groups, group{k.effect, k.note, keys})
	}
	slices.SortFunc(groups, func(a, b group) int {
		return cmp.Or(cmp.Compare(a.effect, b.effect), slices.Compare(a.hosts, b.hosts), cmp.Compare(a.note, b.note))
	})
	return groups
}

// effectOf goes by attributes where it can. That a present host is wiped or
// joins afresh shows only in the planner's words.
func effectOf(state, note string, disrupted bool) effect {
	switch {
	case state == "absent", strings.Contains(note, step.FinishesRemoval):
		return wipe
	case state == "lost":
		return drop
	case strings.Contains(note, step.DropsMembership):
		return replace
	case disrupted:
		return restart
	case strings.HasPrefix(note, "install "):
		return install
	}
	return adjust
}

// uninstalls are the hosts that a destroy wipes. A lost one has no machine.
func (c change) uninstalls() []group {
	keys := slices.DeleteFunc(c.before.members(), func(key string) bool { return c.before.Hosts[key].State == "lost" })
	if len(keys) == 0 {
		return nil
	}
	for i, key := range keys {
		keys[i] = c.label(key)
	}
	return []group{{wipe, "uninstall without draining; all of the cluster's data is deleted", keys}}
}

// hostsWith lists the hosts whose effect is in a range.
func (c cluster) hostsWith(gravest, mildest effect) []string {
	var keys []string
	for _, g := range c.groups {
		if gravest <= g.effect && g.effect <= mildest {
			keys = append(keys, g.hosts...)
		}
	}
	return keys
}
