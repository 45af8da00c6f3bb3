package firewall

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/collection"
	"terraform-provider-cargoship/internal/problem"
)

// nftTable is ours. The table "cargoship" is the cargoship CLI's.
const nftTable = "inet cargoship_cluster"

// nftables has the policy in a table of its own, where it can deny whatever
// chains the site has. An accept holds only for the chain that it is in, so each
// of the site's base chains also begins with a jump to a copy.
type nftables struct{}

func (nftables) name() string { return "nftables" }

func (nftables) check(c change, s report, problems *problem.List) {
	checkInterfaces(c, problems)
	var barriers []string
	for _, chain := range s.barriers {
		// The chains that iptables made are ufw's, when that runs.
		if !slices.Contains(s.running, ufw{}.name()) || chain.name != strings.ToUpper(chain.hook) {
			barriers = append(barriers, chain.String())
		}
	}
	if len(barriers) > 0 {
		problems.Add(problem.FirewallMayDrop.On(c.Host,
			"these nftables chains drop by default, and no rule of ours can override that: %s.", strings.Join(barriers, ", ")))
	}
}

// checkInterfaces refuses a name that only a zone could have.
func checkInterfaces(c change, problems *problem.List) {
	for i, r := range c.Rules {
		if max(len(r.Ingress), len(r.Egress)) > 15 {
			problems.Add(problem.FirewallRuleInvalid.On(c.Host,
				"its firewall takes interfaces for ingress and egress, and %s has a name longer than their 15 characters.", nthRule(i+1)))
		}
	}
}

func (nftables) render(p policy, s report) map[string]string {
	var out, chains strings.Builder
	fmt.Fprintf(&out, "add table %[1]s\ndelete table %[1]s\nadd table %[1]s\n", nftTable)
	for _, d := range directions() {
		chain := nftTable + " cargoship_" + hookOf(d)
		fmt.Fprintf(&out, "add chain %s { type filter hook %s priority -10; policy accept; }\n", chain, hookOf(d))
		nftChain(&out, chain, p, d, both)
	}
	copied := map[string]bool{}
	for _, c := range s.chains {
		i := slices.IndexFunc(directions(), func(d cluster.Direction) bool { return hookOf(d) == c.hook })
		if i < 0 {
			continue
		}
		// Adding what exists does nothing, and keeps the site's file loading if it renames a chain.
		fmt.Fprintf(&out, "add table %s %s\nadd chain %s\n", c.family, c.table, c)
		ours := baseChain{c.family, c.table, "cargoship_" + c.hook, c.hook}
		if !copied[ours.String()] {
			copied[ours.String()] = true
			fmt.Fprintf(&out, "add chain %[1]s\nflush chain %[1]s\n", ours)
			nftChain(&out, ours.String(), p, directions()[i], map[string]family{"ip": ipv4, "ip6": ipv6, "inet": both}[c.family])
		}
		fmt.Fprintf(&out, "insert rule %s jump %s\n", c, ours.name)
		fmt.Fprintln(&chains, "chain", c, c.hook)
	}
	return map[string]string{"rules": out.String(), "chains": chains.String()}
}

func nftChain(out *strings.Builder, chain string, p policy, d cluster.Direction, f family) {
	add := func(text string) { fmt.Fprintf(out, "add rule %s %s\n", chain, text) }
	trust, rest := p.chain(d, f)
	for _, r := range trust {
		add(nftRule(r))
	}
	add("ct state established,related return")
	if d != cluster.Forward {
		add(map[cluster.Direction]string{cluster.In: "iifname", cluster.Out: "oifname"}[d] + ` "lo" return`)
	}
	if f != ipv4 {
		add("icmpv6 type 133-136 return") // neighbour and router discovery, which a bridge forwards
	}
	for _, r := range rest {
		add(nftRule(r))
	}
}

func nftRule(r rule) string {
	var words []string
	if r.Ingress != "" {
		words = append(words, fmt.Sprintf("iifname %q oifname %q", r.Ingress, r.Egress))
	}
	if r.Established {
		words = append(words, "ct state established,related")
	}
	original := ""
	if r.Translated {
		words, original = append(words, "ct status dnat"), "ct original "
	}
	match := func(of, field string, prefixes []netip.Prefix) {
		if members := collection.Map(prefixes, netip.Prefix.String); len(members) > 0 {
			words = append(words, of+map[family]string{ipv4: "ip", ipv6: "ip6"}[r.Family], field, "{ "+strings.Join(members, ", ")+" }")
		}
	}
	match("", "saddr", r.From)
	match(original, "daddr", r.To)
	switch {
	case r.hasPorts() && r.Translated:
		words = append(words, "meta l4proto", protocolNumber(r.Protocol), "ct original proto-dst", r.Ports.String())
	case r.hasPorts():
		words = append(words, r.Protocol, "dport", r.Ports.String())
	case r.Protocol != "":
		words = append(words, "meta l4proto", protocolNumber(r.Protocol))
	}
	words = append(words, r.verdict())
	if r.Name != "" {
		words = append(words, fmt.Sprintf("comment %q", r.Name))
	}
	return strings.Join(words, " ")
}

// protocolNumber spares a host from needing /etc/protocols.
func protocolNumber(name string) string {
	return map[string]string{"tcp": "6", "udp": "17", "dccp": "33", "sctp": "132"}[name]
}
