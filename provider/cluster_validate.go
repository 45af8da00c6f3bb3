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
	"terraform-provider-cargoship/internal/problem"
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
			report(&resp.Diagnostics, missingAddress(key))
		}
		if _, defined := c.Profiles[h.Profile.ValueString()]; !defined && !h.Profile.IsNull() && !c.unknown["profiles"] {
			reportAt(&resp.Diagnostics, hostPath(key).AtName("profile"),
				problem.UndefinedProfile.New("Host %s names the profile %s, which is not in profiles %q.", key, h.Profile, slices.Sorted(maps.Keys(c.Profiles))))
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
			reportAt(diags, path.Root("manifests").AtMapKey(name), problem.DuplicateManifest.New("manifests and manifests_wo both have an entry %q.", name))
		}
	}
}

func missingAddress(key string) problem.Problem {
	return problem.MissingAddress.On(key, "it needs an address.")
}

func hostPath(key string) path.Path { return path.Root("hosts").AtMapKey(key) }

func (c *config) validateControllers(diags *diag.Diagnostics) {
	controllers, certain := 0, !c.unknown["hosts"] && c.Hosts != nil
	for _, h := range c.Hosts {
		if h.controls() {
			controllers++
		}
		certain = certain && (h.role().IsController() || h.role() == cluster.Worker)
	}
	if controllers == 0 && certain {
		report(diags, problem.NoController.New(`A cluster needs a host that stays and whose role is "controller" or "controller+worker".`))
	}
	if controllers > 1 && !c.hasBalancer() && !c.unknownBalancer() {
		report(diags, problem.NoLoadBalancer.New("There are %d controllers.", controllers))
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
				reportAt(diags, hostPath(key).AtName(cl.attribute),
					problem.DuplicateHost.New("Hosts %s and %s have the same %s, %q.", other, key, cl.attribute, cl.value))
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
			taints := at.AtName("node_taints")
			reportAt(diags, taints, problem.DuplicateTaint.New("%s[%d] has the key and effect of an earlier taint, and a node takes those only once.", taints, i))
		}
		seen[t.ID()] = true
	}
}
