package firewall

import (
	"net/netip"
	"slices"
	"strconv"

	"terraform-provider-cargoship/internal/cluster"
)

// A tier is a rule's precedence. The lowest that matches a packet decides.
type tier int

const (
	trusted tier = iota
	denied
	rejected
	allowed
	// unrouted keeps an open port from admitting what was sent to a service's own address.
	unrouted
	published
	closed
)

// nodePorts is Kubernetes' default range.
func nodePorts() cluster.Ports { return cluster.Ports{Low: 30000, High: 32767} }

// A family is an IP version.
type family int

const (
	both family = 0
	ipv4 family = 4
	ipv6 family = 6
)

// A rule matches addresses of one family, or all of both. Empty fields match anything.
type rule struct {
	Tier            tier
	Name            string
	Direction       cluster.Direction
	Family          family
	From, To        []netip.Prefix
	Protocol        string
	Ports           cluster.Ports
	Ingress, Egress string
	// Translated matches a connection whose destination the host has rewritten, as
	// for a NodePort. To and Ports are then what the client dialled.
	Translated bool
	// Established matches only connections that were admitted before.
	Established bool
	// Position counts from 1 among the host's firewall_rules.
	Position int
}

// A policy is all that a host's firewall is given, in order of precedence.
type policy []rule

func directions() []cluster.Direction {
	return []cluster.Direction{cluster.In, cluster.Forward, cluster.Out}
}

// hookOf is netfilter's name for a direction.
func hookOf(d cluster.Direction) string {
	return map[cluster.Direction]string{cluster.In: "input", cluster.Forward: "forward", cluster.Out: "output"}[d]
}

// policy trusts those of the peers that are given.
func (c change) policy(peers []netip.Addr) policy {
	friends, pods := cover(slices.Concat(c.Ranges, c.Trusted, singly(peers))), cover(c.Ranges)
	var p policy
	if len(friends) > 0 {
		p.add(rule{Tier: trusted, Direction: cluster.In, From: friends})
		p.add(rule{Tier: trusted, Direction: cluster.Out, To: friends})
		p.add(rule{Tier: trusted, Direction: cluster.Forward, From: friends})
	}
	p.enclose(pods)
	for _, port := range slices.Concat(c.EnginePorts, c.Ports) {
		p.declare(rule{Tier: allowed, Direction: cluster.In, Protocol: port.Protocol, Ports: port.Ports})
	}
	tiers := map[cluster.Action]tier{cluster.Deny: denied, cluster.Reject: rejected, cluster.Allow: allowed}
	for i, r := range c.Rules {
		p.declare(rule{
			Tier: tiers[r.Action], Name: r.Name, Direction: r.Direction, From: r.Source.Prefixes(), To: r.Destination.Prefixes(),
			Protocol: r.Protocol, Ports: r.Ports, Ingress: r.Ingress, Egress: r.Egress, Position: i + 1,
		})
	}
	slices.SortStableFunc(p, func(a, b rule) int { return int(a.Tier - b.Tier) })
	return p
}

// enclose shuts the pods, the services and the NodePorts to all that no rule admits.
// Leaving that to the host would not do, since network plugins accept it there.
func (p *policy) enclose(pods []netip.Prefix) {
	p.add(rule{Tier: trusted, Direction: cluster.Forward, Translated: true, Established: true})
	if len(pods) > 0 {
		p.add(rule{Tier: trusted, Direction: cluster.Forward, To: pods, Established: true})
		p.add(rule{Tier: closed, Direction: cluster.Forward, To: pods})
	}
	// A service can lead to a node's own address, which is in neither range.
	for _, d := range []cluster.Direction{cluster.In, cluster.Forward} {
		if len(pods) > 0 {
			p.add(rule{Tier: unrouted, Direction: d, Translated: true, To: pods})
		}
		for _, protocol := range []string{"tcp", "udp", "sctp"} {
			p.add(rule{Tier: closed, Direction: d, Translated: true, Protocol: protocol, Ports: nodePorts()})
		}
	}
}

// declare has an incoming rule hold for NodePorts and host ports too. By the
// time those are filtered they have another destination, and are mostly forwarded.
func (p *policy) declare(r rule) {
	p.add(r)
	if r.Direction != cluster.In {
		return
	}
	if r.Translated = true; r.Tier == allowed {
		r.Tier = published
	}
	p.add(r)
	r.Direction = cluster.Forward
	p.add(r)
}

// spelled tells policies apart, at a fraction of the cost of printing one.
func (p policy) spelled() string {
	var text []byte
	for _, r := range p {
		for _, number := range []int{int(r.Tier), int(r.Family), int(r.Ports.Low), int(r.Ports.High), len(r.From)} {
			text = append(strconv.AppendInt(text, int64(number), 10), ' ')
		}
		for _, word := range []string{r.Name, string(r.Direction), r.Protocol, r.Ingress, r.Egress} {
			text = strconv.AppendQuote(text, word)
		}
		text = strconv.AppendBool(strconv.AppendBool(text, r.Translated), r.Established)
		for _, prefix := range slices.Concat(r.From, r.To) {
			text = append(prefix.AppendTo(text), ' ')
		}
		text = append(text, '\n')
	}
	return string(text)
}

// cover merges ranges, since nftables refuses a set whose members overlap.
func cover(ranges []cluster.Addresses) []netip.Prefix { return setOf(ranges, nil).Prefixes() }

// add splits a rule by family.
func (p *policy) add(r rule) {
	if len(r.From)+len(r.To) == 0 {
		*p = append(*p, r)
		return
	}
	for _, f := range []family{ipv4, ipv6} {
		part := r
		part.Family, part.From, part.To = f, f.only(r.From), f.only(r.To)
		if (len(part.From) > 0) == (len(r.From) > 0) && (len(part.To) > 0) == (len(r.To) > 0) {
			*p = append(*p, part)
		}
	}
}

func (f family) only(prefixes []netip.Prefix) []netip.Prefix {
	return slices.DeleteFunc(slices.Clone(prefixes), func(p netip.Prefix) bool { return p.Addr().Is4() != (f == ipv4) })
}

// chain returns the rules of a direction that concern a family: those that
// trust, and the rest. Replies and loopback traffic are let past between the two.
func (p policy) chain(d cluster.Direction, f family) (trust, rest []rule) {
	for _, r := range p {
		switch {
		case r.Direction != d, f != both && r.Family != both && r.Family != f:
		case r.Tier == trusted:
			trust = append(trust, r)
		default:
			rest = append(rest, r)
		}
	}
	return trust, rest
}

// A pair is one source and one destination. An invalid prefix stands for any.
type pair struct{ from, to netip.Prefix }

// pairs lists each source with each destination, for a firewall that takes one of either in a rule.
func (r rule) pairs() (pairs []pair) {
	orAny := func(prefixes []netip.Prefix) []netip.Prefix {
		if len(prefixes) == 0 {
			return []netip.Prefix{{}}
		}
		return prefixes
	}
	for _, from := range orAny(r.From) {
		for _, to := range orAny(r.To) {
			pairs = append(pairs, pair{from, to})
		}
	}
	return pairs
}

func (r rule) hasPorts() bool { return r.Ports != cluster.Ports{} }

// verdict is in the words of nftables and firewalld.
func (r rule) verdict() string {
	return [...]string{trusted: "accept", denied: "drop", rejected: "reject", allowed: "accept", unrouted: "drop", published: "accept", closed: "drop"}[r.Tier]
}
