package provider

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/remote"
)

// ValidateConfig makes the checks that span attributes, on whatever is known.
func (*clusterResource) ValidateConfig(ctx context.Context, req resource.ValidateConfigRequest, resp *resource.ValidateConfigResponse) {
	var unreadable diag.Diagnostics
	c := readConfig(ctx, req.Config, &unreadable)
	if unreadable.HasError() {
		return // a null entry, which its attribute's validator reports
	}
	c.validateControllers(&resp.Diagnostics)
	c.validateDistinct(&resp.Diagnostics)
	c.validateRegistries(&resp.Diagnostics)
	c.validateManifests(&resp.Diagnostics)
	for _, key := range slices.Sorted(maps.Keys(c.Hosts)) {
		h := c.Hosts[key]
		h.validateTaints(hostPath(key), &resp.Diagnostics)
		c.validateFirewall(h.settingsModel, hostPath(key), slices.Contains(c.unknownIn[key], "firewall_rules"), &resp.Diagnostics)
		if h.Address.IsNull() && !h.leaving() && len(c.unknownIn[key]) == 0 {
			missingAddress(key, &resp.Diagnostics)
		}
		if _, defined := c.Profiles[h.Profile.ValueString()]; !defined && !h.Profile.IsNull() && !c.unknown["profiles"] {
			resp.Diagnostics.AddAttributeError(hostPath(key).AtName("profile"), "Undefined profile",
				fmt.Sprintf("Host %s names the profile %s, which is not in profiles %q. Define it, or correct the name.",
					key, h.Profile, slices.Sorted(maps.Keys(c.Profiles))))
		}
	}
	for name, p := range c.Profiles {
		p.validateTaints(path.Root("profiles").AtMapKey(name), &resp.Diagnostics)
		c.validateFirewall(p.settingsModel, path.Root("profiles").AtMapKey(name), c.unknown["profiles"], &resp.Diagnostics)
	}
	if len(c.TrustedSources) > 0 {
		c.needsFirewall(path.Root("trusted_sources"), &resp.Diagnostics)
	}
}

func (c *config) validateManifests(diags *diag.Diagnostics) {
	for _, name := range slices.Sorted(maps.Keys(c.Manifests)) {
		if _, twice := c.ManifestsWO[name]; twice {
			diags.AddAttributeError(path.Root("manifests").AtMapKey(name), "Duplicate manifest", fmt.Sprintf("manifests and manifests_wo both have an entry %q. Rename one of them.", name))
		}
	}
}

func missingAddress(key string, diags *diag.Diagnostics) {
	diags.AddAttributeError(hostPath(key).AtName("address"), "Missing address",
		fmt.Sprintf(`Host %s needs an address. Only a host whose state is "lost", or whose removal has finished, can do without.`, key))
}

func (h hostModel) leaving() bool {
	return cluster.Host{State: cluster.State(h.State.ValueString())}.Leaving()
}

func hostPath(key string) path.Path { return path.Root("hosts").AtMapKey(key) }

func (c *config) validateControllers(diags *diag.Diagnostics) {
	controllers, certain := 0, !c.unknown["hosts"] && c.Hosts != nil
	for _, h := range c.Hosts {
		role := cluster.Role(h.Role.ValueString())
		if role.IsController() && !h.leaving() {
			controllers++
		}
		certain = certain && (role.IsController() || role == cluster.Worker)
	}
	if controllers == 0 && certain {
		diags.AddAttributeError(path.Root("hosts"), "No controller", `A cluster needs a host that stays and whose role is "controller" or "controller+worker". `+
			`To take the whole cluster down, destroy it with on_destroy = "uninstall".`)
	}
	if controllers > 1 && c.LoadBalancer.IsNull() && !c.unknown["load_balancer"] {
		diags.AddAttributeError(path.Root("load_balancer"), "Several controllers need a load balancer",
			fmt.Sprintf("Set load_balancer to a name or address that reaches any of the %d controllers on port %s.", controllers, cluster.APIPort))
	}
}

func (c *config) validateDistinct(diags *diag.Diagnostics) {
	type claim struct{ attribute, value, via string }
	first := map[claim]string{}
	for _, key := range slices.Sorted(maps.Keys(c.Hosts)) {
		h := c.Hosts[key]
		if h.leaving() {
			continue // its address may have gone to another machine
		}
		claims := []claim{{"hostname", h.Hostname.ValueString(), ""}, {"private_address", h.PrivateAddress.ValueString(), ""}}
		if t := h.target(sshModel{Port: types.Int64Value(sshPort)}); !slices.ContainsFunc(c.unknownIn[key], tellsMachine) {
			claims = append(claims, claim{"address", t.Address, fmt.Sprint(t.Port, t.Bastion.Address)})
			if t.Transport == remote.Local {
				claims = append(claims, claim{"transport", string(remote.Local), ""})
			}
		}
		for _, cl := range claims {
			cl.value = strings.ToLower(cl.value)
			if other, taken := first[cl]; taken && cl.value != "" {
				diags.AddAttributeError(hostPath(key).AtName(cl.attribute), "Duplicate "+cl.attribute,
					fmt.Sprintf("Hosts %s and %s have the same %s, %q. Each entry must be a machine of its own.", other, key, cl.attribute, cl.value))
				continue
			}
			first[cl] = key
		}
	}
}

func (s settingsModel) validateTaints(at path.Path, diags *diag.Diagnostics) {
	seen := map[string]bool{}
	for i, t := range s.settings().Taints {
		if seen[t.ID()] {
			diags.AddAttributeError(at.AtName("node_taints"), "Duplicate taint", fmt.Sprintf("%s[%d] has the key and effect of an earlier taint, and a node takes those only once. Keep one of them.", at.AtName("node_taints"), i))
		}
		seen[t.ID()] = true
	}
}
