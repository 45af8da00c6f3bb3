package firewall

import (
	"cmp"
	"net/netip"
	"regexp"
	"slices"
	"strings"

	"go4.org/netipx"

	"terraform-provider-cargoship/internal/cluster"
)

// Release 0.1.0 keeps only the rules that it rendered. These read them back, in
// the words of nftables, iptables and firewalld.
var (
	renderedChain    = regexp.MustCompile(`^(?:add rule ` + nftTable + `|-A) cargoship_(input|forward|output) `)
	renderedName     = regexp.MustCompile(` (?:-m comment --)?comment "([^"]*)"`)
	renderedIngress  = regexp.MustCompile(`(?:iifname "| -i |<ingress-zone name=")([^" ]+)`)
	renderedEgress   = regexp.MustCompile(`(?:oifname "| -o |<egress-zone name=")([^" ]+)`)
	renderedFrom     = regexp.MustCompile(`saddr \{ ([^}]*) \}| -s (\S+)|<source address="([^"]*)"`)
	renderedTo       = regexp.MustCompile(`daddr \{ ([^}]*) \}| -d (\S+)|<destination address="([^"]*)"`)
	renderedProtocol = regexp.MustCompile(`(\w+) dport |(?:l4proto | -p |protocol="|<protocol value=")(\w+)`)
	renderedPorts    = regexp.MustCompile(`(?:dport |<port port=")([\d:-]+)`)
	renderedVerdict  = regexp.MustCompile(`(?i)[ <](accept|drop|reject|return)(?:/></rule>)?$`)
)

// A renderedFile is one file of a firewall's rules, with its lines trimmed.
type renderedFile struct {
	name  string
	lines []string
}

// parseRendered gives a Declared whose Trusted include the nodes and the
// ranges, and whose Ports include the engine's.
func parseRendered(files []renderedFile) (d Declared) {
	for _, f := range files {
		var ingress, egress string
		// A chain's rules of trust come before the first that returns.
		returned := map[string]bool{}
		for _, line := range f.lines {
			r := cluster.Rule{Name: captured(renderedName, line)}
			line = renderedName.ReplaceAllString(line, "")
			hook, verdict := captured(renderedChain, line), strings.ToLower(captured(renderedVerdict, line))
			r.Action = map[string]cluster.Action{"accept": cluster.Allow, "drop": cluster.Deny, "reject": cluster.Reject}[verdict]
			switch {
			case verdict == "return":
				returned[hook] = true
			case hook != "":
				r.Direction = map[string]cluster.Direction{"input": cluster.In, "forward": cluster.Forward, "output": cluster.Out}[hook]
				r.Ingress, r.Egress = captured(renderedIngress, line), captured(renderedEgress, line)
				d.addRendered(r, line, !returned[hook])
			case strings.HasPrefix(line, "<rule "):
				r.Direction = cmp.Or(map[string]cluster.Direction{"cargoship_in.xml": cluster.In, "cargoship_out.xml": cluster.Out}[f.name], cluster.Forward)
				if r.Direction == cluster.Forward && f.name != "cargoship_pods.xml" {
					r.Ingress, r.Egress = ingress, egress
				}
				d.addRendered(r, line, strings.HasPrefix(line, `<rule priority="-4"`))
			default:
				ingress, egress = cmp.Or(ingress, captured(renderedIngress, line)), cmp.Or(egress, captured(renderedEgress, line))
			}
		}
	}
	return d
}

func (d *Declared) addRendered(r cluster.Rule, line string, trusts bool) {
	from, to := renderedRanges(captured(renderedFrom, line)), renderedRanges(captured(renderedTo, line))
	r.Protocol = captured(renderedProtocol, line)
	for _, name := range []string{"tcp", "udp", "sctp", "dccp"} {
		if r.Protocol == protocolNumber(name) {
			r.Protocol = name
		}
	}
	r.Ports, _ = cluster.ParsePorts(strings.Replace(captured(renderedPorts, line), ":", "-", 1)) // zero if it has none
	port := cluster.Port{Ports: r.Ports, Protocol: r.Protocol}
	switch {
	case trusts:
		d.Trusted = append(d.Trusted, from...)
	case r.Direction == cluster.Forward && r.Ingress == "":
		d.Ranges = append(d.Ranges, to...)
	case len(from)+len(to) == 0 && r == opening([]cluster.Port{port})[0] && r.Ports.Low > 0 && (r.Protocol == "tcp" || r.Protocol == "udp"):
		if !slices.Contains(d.Ports, port) {
			d.Ports = append(d.Ports, port)
		}
	default:
		// A rule has one range on each side.
		r.Source, r.Destination = append(from, cluster.Addresses{})[0], append(to, cluster.Addresses{})[0]
		if slices.Contains(d.Rules, r) {
			return
		}
		if slices.ContainsFunc(d.Rules, r.Same) {
			r.Name = "" // ufw has a line for each CIDR of a range, and one of them keeps the name
		}
		if !slices.Contains(d.Rules, r) {
			d.Rules = append(d.Rules, r)
		}
	}
}

// captured is what the one group that matched holds.
func captured(pattern *regexp.Regexp, line string) string {
	if groups := pattern.FindStringSubmatch(line); groups != nil {
		return cmp.Or(groups[1:]...)
	}
	return ""
}

func renderedRanges(list string) []cluster.Addresses {
	var ranges []cluster.Addresses
	for text := range strings.SplitSeq(list, ", ") {
		if prefix, err := netip.ParsePrefix(text); err == nil {
			ranges = append(ranges, rangeOf(prefix))
		}
	}
	return without(ranges, nil)
}

// rangeOf is zero for an invalid prefix.
func rangeOf(p netip.Prefix) cluster.Addresses {
	r := netipx.RangeOfPrefix(p)
	return cluster.Addresses{First: r.From(), Last: r.To()}
}
