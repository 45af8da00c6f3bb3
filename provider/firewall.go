package provider

import (
	"cmp"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework-validators/listvalidator"
	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/problem"
)

type portModel struct {
	Port     types.String `tfsdk:"port"`
	Protocol types.String `tfsdk:"protocol"`
}

type ruleModel struct {
	portModel
	Name        types.String `tfsdk:"name"`
	Action      types.String `tfsdk:"action"`
	Direction   types.String `tfsdk:"direction"`
	Source      types.String `tfsdk:"source"`
	Destination types.String `tfsdk:"destination"`
	Ingress     types.String `tfsdk:"ingress"`
	Egress      types.String `tfsdk:"egress"`
}

const portDoc = "A port, or a range such as `\"30000-32767\"`."

func portsAttribute() schema.ListNestedAttribute {
	return schema.ListNestedAttribute{
		Optional: true, MarkdownDescription: "Ports to open to any source, NodePorts and host ports among them. A host's replace its profile's. Needs `modify_firewall`. Default: none.",
		Validators: []validator.List{listvalidator.NoNullValues()},
		NestedObject: schema.NestedAttributeObject{Attributes: attributes{
			"port":     required(portDoc, parses(cluster.ParsePorts)),
			"protocol": required("`tcp` or `udp`.", stringvalidator.OneOf("tcp", "udp")),
		}},
	}
}

func rulesAttribute() schema.ListNestedAttribute {
	const addresses = " address, CIDR or `first-last` range. Default: any."
	return schema.ListNestedAttribute{
		Optional: true, MarkdownDescription: "Firewall rules. A host's are united with its profile's, and replace those of the same name. Needs `modify_firewall`. Default: none.",
		Validators: []validator.List{listvalidator.NoNullValues()},
		NestedObject: schema.NestedAttributeObject{Attributes: attributes{
			"action":      required("`allow`, `deny` or `reject`.", stringvalidator.OneOf(string(cluster.Allow), string(cluster.Deny), string(cluster.Reject))),
			"name":        optional("What the rule is known by. Default: none.", valid(cluster.CheckRuleName)),
			"direction":   optional("`in`, `out` or `forward`. Default `in`.", stringvalidator.OneOf(string(cluster.In), string(cluster.Out), string(cluster.Forward))),
			"source":      optional("The sender's"+addresses, parses(cluster.ParseAddresses)),
			"destination": optional("The receiver's"+addresses, parses(cluster.ParseAddresses)),
			"port": optional(portDoc+" It is the receiver's, and needs `protocol`. Default: any.", parses(cluster.ParsePorts),
				stringvalidator.AlsoRequires(sibling("protocol"))),
			"protocol": optional("`tcp`, `udp`, `sctp` or `dccp`. Default: any.", stringvalidator.OneOf("tcp", "udp", "sctp", "dccp")),
			"ingress":  optional("The zone on firewalld, else the interface, that forwarded traffic comes from. Required for `forward`. Default: none.", valid(cluster.CheckInterface)),
			"egress":   optional("The one that it goes to. Required for `forward`. Default: none.", valid(cluster.CheckInterface)),
		}},
	}
}

func (s settingsModel) firewall() (ports []cluster.Port, rules []cluster.Rule) {
	if s.Ports != nil {
		ports = []cluster.Port{}
	}
	for _, p := range s.Ports {
		if p != nil {
			ports = append(ports, cluster.Port{Ports: parsed(cluster.ParsePorts, p.Port), Protocol: p.Protocol.ValueString()})
		}
	}
	for _, r := range s.FirewallRules {
		if r != nil {
			rules = append(rules, cluster.Rule{
				Name: r.Name.ValueString(), Action: cluster.Action(r.Action.ValueString()), Direction: cmp.Or(cluster.Direction(r.Direction.ValueString()), cluster.In),
				Source: parsed(cluster.ParseAddresses, r.Source), Destination: parsed(cluster.ParseAddresses, r.Destination),
				Ports: parsed(cluster.ParsePorts, r.Port), Protocol: r.Protocol.ValueString(), Ingress: r.Ingress.ValueString(), Egress: r.Egress.ValueString(),
			})
		}
	}
	return ports, rules
}

// setFirewall is the reverse of firewall, and leaves defaults null.
func (s *settingsModel) setFirewall(ports []cluster.Port, rules []cluster.Rule) {
	portOf := func(ports cluster.Ports, protocol string) portModel {
		m := portModel{Protocol: textOrNull(protocol)}
		if ports != (cluster.Ports{}) {
			m.Port = types.StringValue(ports.String())
		}
		return m
	}
	for _, p := range ports {
		m := portOf(p.Ports, p.Protocol)
		s.Ports = append(s.Ports, &m)
	}
	for _, r := range rules {
		if r.Direction == cluster.In {
			r.Direction = ""
		}
		s.FirewallRules = append(s.FirewallRules, &ruleModel{
			portModel: portOf(r.Ports, r.Protocol), Name: textOrNull(r.Name), Action: textOrNull(string(r.Action)), Direction: textOrNull(string(r.Direction)),
			Source: textOrNull(r.Source.String()), Destination: textOrNull(r.Destination.String()), Ingress: textOrNull(r.Ingress), Egress: textOrNull(r.Egress),
		})
	}
}

// validateFirewall refuses settings that would have no effect. unknown is set
// when a null among them may be a value that is not known yet.
func (c *config) validateFirewall(s settingsModel, at path.Path, unknown bool, diags *diag.Diagnostics) {
	ports, rules := s.firewall()
	if len(ports)+len(rules) > 0 {
		c.needsFirewall(at, diags)
	}
	for i, r := range rules {
		bad := func(detail string) {
			reportAt(diags, at.AtName("firewall_rules").AtListIndex(i), problem.FirewallRuleInvalid.New("%s", detail))
		}
		switch forwards := r.Direction == cluster.Forward; {
		case unknown:
		case forwards != (r.Ingress != "") || forwards != (r.Egress != ""):
			bad(`ingress and egress are both required when direction is "forward", and have no meaning otherwise.`)
		case r.Source.First.IsValid() && r.Destination.First.IsValid() && r.Source.First.Is4() != r.Destination.First.Is4():
			bad("Its source and destination must both be IPv4, or both IPv6.")
		case slices.ContainsFunc(rules[:i], r.Same):
			bad("An earlier rule has the same name, or is the same. Keep one of them.")
		}
	}
}

func (c *config) needsFirewall(at path.Path, diags *diag.Diagnostics) {
	if !c.ModifyFirewall.ValueBool() && !c.unknown["modify_firewall"] {
		reportAt(diags, at, problem.FirewallUnmanaged.New("ports, firewall_rules and trusted_sources need modify_firewall = true."))
	}
}
