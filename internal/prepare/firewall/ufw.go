package firewall

import (
	"fmt"
	"net/netip"
	"strings"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/problem"
)

// ufw has the policy in chains that its before.rules load. The ufw command would
// merge a rule of ours with an equal one of the site's, and takes a process for each.
type ufw struct{}

func (ufw) name() string { return "ufw" }

func (b ufw) check(c change, s report, problems *problem.List) {
	checkInterfaces(c, problems)
	checkGate(b, c, s, problems)
}

func (b ufw) render(p policy, _ report) map[string]string {
	return map[string]string{"before.rules": ufwRules(p, ipv4, "ufw"), "before6.rules": ufwRules(p, ipv6, "ufw6"), "gate": gate(b.name(), p, "")}
}

func ufwRules(p policy, f family, prefix string) string {
	lines := []string{"*filter"}
	for _, d := range directions() {
		lines = append(lines, ":cargoship_"+hookOf(d)+" - [0:0]")
	}
	for _, d := range directions() {
		chain := "cargoship_" + hookOf(d)
		trust, rest := p.chain(d, f)
		matches := append(iptablesRules(trust), "-m conntrack --ctstate RELATED,ESTABLISHED -j RETURN")
		if d != cluster.Forward {
			matches = append(matches, map[cluster.Direction]string{cluster.In: "-i", cluster.Out: "-o"}[d]+" lo -j RETURN")
		}
		for discovery := 133; f == ipv6 && discovery <= 136; discovery++ {
			matches = append(matches, fmt.Sprintf("-p icmpv6 --icmpv6-type %d -j RETURN", discovery))
		}
		for _, match := range append(matches, iptablesRules(rest)...) {
			lines = append(lines, "-A "+chain+" "+match)
		}
		lines = append(lines, fmt.Sprintf("-I %s-before-%s -j %s", prefix, hookOf(d), chain))
	}
	return strings.Join(lines, "\n") + "\nCOMMIT\n"
}

func iptablesRules(rules []rule) (lines []string) {
	for _, r := range rules {
		for _, pair := range r.pairs() {
			lines = append(lines, iptablesRule(r, pair.from, pair.to))
		}
	}
	return lines
}

func iptablesRule(r rule, from, to netip.Prefix) string {
	var words []string
	if r.Ingress != "" {
		words = append(words, "-i", r.Ingress, "-o", r.Egress)
	}
	if from.IsValid() {
		words = append(words, "-s", from.String())
	}
	if r.Protocol != "" {
		words = append(words, "-p", protocolNumber(r.Protocol))
	}
	if r.Established {
		words = append(words, "-m conntrack --ctstate RELATED,ESTABLISHED")
	}
	address, port := "-d", "-m "+r.Protocol+" --dport"
	if r.Translated {
		words, address, port = append(words, "-m conntrack --ctstate DNAT"), "--ctorigdst", "--ctorigdstport"
	}
	if to.IsValid() {
		words = append(words, address, to.String())
	}
	if r.hasPorts() {
		words = append(words, port, strings.Replace(r.Ports.String(), "-", ":", 1))
	}
	if r.Name != "" {
		words = append(words, fmt.Sprintf("-m comment --comment %q", r.Name))
	}
	return strings.Join(append(words, "-j", strings.ToUpper(r.verdict())), " ")
}
