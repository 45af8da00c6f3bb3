package firewall

import (
	"fmt"
	"slices"
	"strings"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/prepare"
)

// Forgotten names what a host's firewall was given and t does not ask for, by
// attribute and count. A rule counts by what it does, whatever its name.
func Forgotten(t prepare.Target) string {
	if t.Facts == nil || t.Facts.Record.Preparation(taskName) == nil {
		return ""
	}
	had, asked := Recover(t.Facts, t.Peers.Addresses, t.Needs.Ports), map[cluster.Rule]bool{}
	for _, r := range slices.Concat(opening(t.Needs.Ports), opening(t.Host.Ports), t.Host.Rules) {
		for _, part := range partsOf(r) {
			asked[part] = true
		}
	}
	kept := func(r cluster.Rule) bool {
		return !slices.ContainsFunc(partsOf(r), func(part cluster.Rule) bool { return !asked[part] })
	}
	trusts := slices.Concat(t.Spec.TrustedSources, had.Ranges, singly(t.Peers.Addresses))
	trusted := func(a cluster.Addresses) bool { return len(without([]cluster.Addresses{a}, trusts)) == 0 }

	var lacking []string
	if !t.Spec.ModifyFirewall {
		lacking = append(lacking, "modify_firewall")
	}
	for _, left := range []struct {
		attribute string
		count     int
	}{
		{"ports", len(slices.DeleteFunc(opening(had.Ports), kept))},
		{"firewall_rules", len(slices.DeleteFunc(had.Rules, kept))},
		{"trusted_sources", len(slices.DeleteFunc(had.Trusted, trusted))},
	} {
		if left.count > 0 {
			lacking = append(lacking, fmt.Sprintf("%d of its %s", left.count, left.attribute))
		}
	}
	return strings.Join(lacking, ", ")
}

func opening(ports []cluster.Port) (rules []cluster.Rule) {
	for _, p := range ports {
		rules = append(rules, cluster.Rule{Action: cluster.Allow, Direction: cluster.In, Ports: p.Ports, Protocol: p.Protocol})
	}
	return rules
}

// partsOf splits a rule as a firewall does that takes one CIDR on each side.
func partsOf(r cluster.Rule) (parts []cluster.Rule) {
	r.Name = ""
	for _, pair := range (rule{From: r.Source.Prefixes(), To: r.Destination.Prefixes()}).pairs() {
		r.Source, r.Destination = rangeOf(pair.from), rangeOf(pair.to)
		parts = append(parts, r)
	}
	return parts
}
