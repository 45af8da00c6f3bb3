package firewall

import (
	"fmt"
	"slices"
	"strings"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/problem"
)

// gate renders the nftables table that stands before ufw or firewalld. Neither
// can stop a NodePort: firewalld accepts a translated connection before any
// rule, and kube-proxy and the network plugins put their accepts ahead of ufw's
// chains. A drop in another table holds whatever those accept.
//
// forwarded is the match for the forwarded traffic that the gate judges.
func gate(firewall string, p policy, forwarded string) string {
	var out strings.Builder
	table := "inet cargoship_" + firewall
	fmt.Fprintf(&out, "add table %[1]s\ndelete table %[1]s\nadd table %[1]s\n", table)
	for _, hook := range []struct {
		direction cluster.Direction
		matches   []string
	}{
		// kube-proxy answers a load balancer's health checks itself, on a NodePort.
		{cluster.In, []string{"ct status dnat ", "tcp dport " + nodePorts().String() + " "}},
		{cluster.Forward, []string{forwarded}},
	} {
		name := hookOf(hook.direction)
		fmt.Fprintf(&out, "add chain %s %s_rules\n", table, name)
		nftChain(&out, table+" "+name+"_rules", p, hook.direction, both)
		fmt.Fprintf(&out, "add chain %s %s { type filter hook %[2]s priority -10; policy accept; }\n", table, name)
		for _, match := range hook.matches {
			fmt.Fprintf(&out, "add rule %s %s %sgoto %[2]s_rules\n", table, name, match)
		}
	}
	return out.String()
}

// withoutZones keeps the rules that mean the same outside firewalld, which alone knows its zones.
func (p policy) withoutZones() policy {
	kept := slices.Clone(p)
	for i, r := range kept {
		if r.Ingress == anyZone && r.Egress == anyZone {
			kept[i].Ingress, kept[i].Egress = "", ""
		}
	}
	return slices.DeleteFunc(kept, func(r rule) bool { return r.Ingress != "" })
}

func checkGate(b backend, c change, s report, problems *problem.List) {
	if s.lacksNft {
		problems.Add(problem.FirewallNeedsNft.On(c.Host, "%s cannot filter NodePorts and host ports by itself, and the program nft is missing.", b.name()))
	}
}
