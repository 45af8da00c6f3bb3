package firewall

import (
	"encoding/json"
	"net/netip"
	"slices"

	"go4.org/netipx"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/collection"
	"terraform-provider-cargoship/internal/survey"
)

// Declared is what a configuration asked of a host's firewall. The host keeps
// it beside the rules, so that it outlives state.
type Declared struct {
	Ports   []cluster.Port
	Rules   []cluster.Rule
	Trusted []cluster.Addresses
	// Ranges are the pod and service ranges.
	Ranges []cluster.Addresses
}

// declaredFile is where it is kept, among the rules.
const declaredFile = "declared/lines"

// A declaredLine is one item of a Declared, as a line of JSON on the host. Its
// types are its own, since this is a stored format.
type declaredLine struct {
	Kind        string        `json:"kind"`
	Name        string        `json:"name,omitempty"`
	Action      string        `json:"action,omitempty"`
	Direction   string        `json:"direction,omitempty"`
	Source      [2]netip.Addr `json:"source,omitzero"`
	Destination [2]netip.Addr `json:"destination,omitzero"`
	Ports       [2]uint16     `json:"ports,omitzero"`
	Protocol    string        `json:"protocol,omitempty"`
	Ingress     string        `json:"ingress,omitempty"`
	Egress      string        `json:"egress,omitempty"`
}

func (d Declared) marshal() string {
	var text []byte
	add := func(kind string, r cluster.Rule) {
		line, _ := json.Marshal(declaredLine{ // texts, numbers and addresses
			kind, r.Name, string(r.Action), string(r.Direction), [2]netip.Addr{r.Source.First, r.Source.Last},
			[2]netip.Addr{r.Destination.First, r.Destination.Last}, [2]uint16{r.Ports.Low, r.Ports.High}, r.Protocol, r.Ingress, r.Egress,
		})
		text = append(append(text, line...), '\n')
	}
	for _, a := range d.Ranges {
		add("range", cluster.Rule{Source: a})
	}
	for _, a := range d.Trusted {
		add("trusted", cluster.Rule{Source: a})
	}
	for _, p := range d.Ports {
		add("port", cluster.Rule{Ports: p.Ports, Protocol: p.Protocol})
	}
	for _, r := range d.Rules {
		add("rule", r)
	}
	return string(text)
}

func parseDeclared(lines []string) (d Declared) {
	for _, text := range lines {
		var l declaredLine
		if json.Unmarshal([]byte(text), &l) != nil {
			continue
		}
		source, ports := cluster.Addresses{First: l.Source[0], Last: l.Source[1]}, cluster.Ports{Low: l.Ports[0], High: l.Ports[1]}
		switch l.Kind {
		case "range":
			d.Ranges = append(d.Ranges, source)
		case "trusted":
			d.Trusted = append(d.Trusted, source)
		case "port":
			d.Ports = append(d.Ports, cluster.Port{Ports: ports, Protocol: l.Protocol})
		case "rule":
			d.Rules = append(d.Rules, cluster.Rule{
				Name: l.Name, Action: cluster.Action(l.Action), Direction: cluster.Direction(l.Direction), Source: source,
				Destination: cluster.Addresses{First: l.Destination[0], Last: l.Destination[1]},
				Ports:       ports, Protocol: l.Protocol, Ingress: l.Ingress, Egress: l.Egress,
			})
		}
	}
	return d
}

// Recover returns what was last declared for a host. Rules without a declaration
// beside them also admit the nodes and open the engine's ports, which are left out.
func Recover(h *survey.Host, nodes []netip.Addr, enginePorts []cluster.Port) Declared {
	if h == nil {
		return Declared{}
	}
	return parseSurvey(h.Reports[taskName].Text).recovered(nodes, enginePorts)
}

func (s report) recovered(nodes []netip.Addr, enginePorts []cluster.Port) Declared {
	if len(s.rendered) == 0 {
		return parseDeclared(s.declared)
	}
	d := parseRendered(s.rendered)
	d.Trusted = without(d.Trusted, slices.Concat(d.Ranges, singly(nodes)))
	d.Ports = slices.DeleteFunc(d.Ports, func(p cluster.Port) bool { return slices.Contains(enginePorts, p) })
	return d
}

func singly(addresses []netip.Addr) []cluster.Addresses {
	return collection.Map(addresses, func(a netip.Addr) cluster.Addresses { return cluster.Addresses{First: a, Last: a} })
}

// setOf is the addresses of all that are not among some.
func setOf(all, some []cluster.Addresses) *netipx.IPSet {
	var b netipx.IPSetBuilder
	for _, r := range all {
		b.AddRange(netipx.IPRangeFrom(r.First, r.Last))
	}
	for _, r := range some {
		b.RemoveRange(netipx.IPRangeFrom(r.First, r.Last))
	}
	set, _ := b.IPSet() // what is not a range is left out
	return set
}

func without(all, some []cluster.Addresses) (rest []cluster.Addresses) {
	for _, r := range setOf(all, some).Ranges() {
		rest = append(rest, cluster.Addresses{First: r.From(), Last: r.To()})
	}
	return rest
}
