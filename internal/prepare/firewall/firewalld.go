package firewall

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/digest"
	"terraform-provider-cargoship/internal/problem"
)

// firstPriority comes before every zone, and after firewalld's own policy for
// IPv6 neighbour discovery.
const firstPriority = -14900

const anyZone = "ANY"

// firewalld has the policy in policy objects, which hold whatever zone an
// interface or a source is in. Those named "cargoship-*" are the cargoship CLI's.
type firewalld struct{}

func (firewalld) name() string { return "firewalld" }

func (b firewalld) check(c change, s report, problems *problem.List) {
	checkGate(b, c, s, problems)
	if !s.policies {
		problems.Add(problem.FirewalldTooOld.On(c.Host, "it has no policies, which came with version 0.9."))
	}
	unknown := func(zone string) bool { return zone != "" && zone != anyZone && !slices.Contains(s.zones, zone) }
	for i, r := range c.Rules {
		if unknown(r.Ingress) || unknown(r.Egress) {
			problems.Add(problem.FirewallRuleInvalid.On(c.Host, "firewalld takes zones for ingress and egress, and %s names one that it lacks.", nthRule(i+1)).
				Advising("Use ANY or one of: %s.", strings.Join(s.zones, ", ")))
		}
	}
}

// A zonePolicy is one of firewalld's. Its name decides the rest, since a
// priority cannot change without a reload.
type zonePolicy struct {
	name, ingress, egress string
	priority              int
}

func zonePolicyOf(r rule) zonePolicy {
	switch {
	case r.Direction == cluster.In:
		return zonePolicy{"cargoship_in", anyZone, "HOST", firstPriority}
	case r.Direction == cluster.Out:
		return zonePolicy{"cargoship_out", "HOST", anyZone, firstPriority}
	case r.Tier == trusted:
		return zonePolicy{"cargoship_fwd", anyZone, anyZone, firstPriority}
	case r.Ingress == "":
		return zonePolicy{"cargoship_closed", anyZone, anyZone, firstPriority + int(r.Tier)}
	}
	// Pairs of zones overlap through ANY, so each tier has a policy. A name has 17 characters.
	return zonePolicy{"cargoship_" + digest.Of(r.Ingress, r.Egress, r.Tier)[:7], r.Ingress, r.Egress, firstPriority + int(r.Tier)}
}

func (b firewalld) render(p policy, _ report) map[string]string {
	rules := map[zonePolicy][]string{}
	for _, r := range p {
		if r.Translated || r.Established {
			continue // firewalld accepts both before any policy
		}
		z := zonePolicyOf(r)
		for _, pair := range r.pairs() {
			if rich := richRule(r, pair.from, pair.to); !slices.Contains(rules[z], rich) {
				rules[z] = append(rules[z], rich)
			}
		}
	}
	files := map[string]string{"gate": gate(b.name(), p.withoutZones(), "ct status dnat ")}
	for z, rich := range rules {
		files[z.name+".xml"] = fmt.Sprintf("<policy priority=\"%d\" target=\"CONTINUE\">\n  <ingress-zone name=%q/>\n  <egress-zone name=%q/>\n%s</policy>\n",
			z.priority, z.ingress, z.egress, strings.Join(rich, ""))
	}
	return files
}

func richRule(r rule, from, to netip.Prefix) string {
	text := fmt.Sprintf(`  <rule priority="%d"`, int(r.Tier-allowed)-1)
	if r.Family != both {
		text += fmt.Sprintf(` family="ipv%d"`, r.Family)
	}
	text += ">"
	if from.IsValid() {
		text += fmt.Sprintf(`<source address="%s"/>`, from)
	}
	if to.IsValid() {
		text += fmt.Sprintf(`<destination address="%s"/>`, to)
	}
	if r.hasPorts() {
		text += fmt.Sprintf(`<port port="%s" protocol="%s"/>`, r.Ports, r.Protocol)
	} else if r.Protocol != "" {
		text += fmt.Sprintf(`<protocol value="%s"/>`, protocolNumber(r.Protocol))
	}
	return text + "<" + r.verdict() + "/></rule>\n"
}
