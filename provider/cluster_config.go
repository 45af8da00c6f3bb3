package provider

import (
	"context"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/problem"
)

// config is a cluster's configuration with its unknown values read as null,
// and a note of where they were.
type config struct {
	clusterModel
	// unknown holds the top-level attributes with an unknown value in them.
	// It leaves out those inside one host's entry.
	unknown map[string]bool
	// unknownIn holds, for each host, its attributes with an unknown value. An
	// entry that is unknown as a whole is not in Hosts, and counts as hosts.
	unknownIn map[string][]string
	// supposed holds, for each host, the attributes that were unknown and have their values from state.
	supposed map[string][]string
}

func readConfig(ctx context.Context, raw tfsdk.Config, diags *diag.Diagnostics) *config {
	c := &config{unknown: map[string]bool{}, unknownIn: map[string][]string{}}
	if !raw.Raw.IsFullyKnown() {
		var err error
		if raw.Raw, err = tftypes.Transform(raw.Raw, c.setAside); fail(diags, err, problem.Internal, "") {
			return c
		}
	}
	c.read(ctx, tfsdk.State(raw), diags)
	return c
}

// setAside notes an unknown value and makes it null. It drops null objects
// from maps, which Go's structs cannot stand for.
func (c *config) setAside(at *tftypes.AttributePath, v tftypes.Value) (tftypes.Value, error) {
	if m, isMap := v.Type().(tftypes.Map); isMap && v.IsKnown() && !v.IsNull() && m.ElementType.Is(tftypes.Object{}) {
		var entries map[string]tftypes.Value
		if err := v.As(&entries); err != nil {
			return v, err
		}
		kept := map[string]tftypes.Value{}
		for key, entry := range entries {
			if !entry.IsNull() {
				kept[key] = entry
			}
		}
		return tftypes.NewValue(v.Type(), kept), nil
	}
	if v.IsKnown() {
		return v, nil
	}
	steps := at.Steps()
	if name := string(steps[0].(tftypes.AttributeName)); name == "hosts" && len(steps) > 2 {
		key := string(steps[1].(tftypes.ElementKeyString))
		c.unknownIn[key] = append(c.unknownIn[key], string(steps[2].(tftypes.AttributeName)))
	} else {
		c.unknown[name] = true
	}
	return tftypes.NewValue(v.Type(), nil), nil
}

// tellsMachine reports whether a host attribute only says which machine is
// meant and how it is reached, and so has no part in a new host's changes.
func tellsMachine(attribute string) bool {
	return slices.Contains([]string{
		"address", "user", "port", "key_path", "transport", "host_key", "bastion", "hostname", "private_address", "private_interface", "instance_id",
	}, attribute)
}

// dialable returns the model without the address of any host whose machine is
// not yet known, so that none is dialled with half its settings.
func (c *config) dialable() *clusterModel {
	m := c.clusterModel
	m.Hosts = make(map[string]hostModel, len(c.Hosts))
	for key, h := range c.Hosts {
		if slices.ContainsFunc(c.unknownIn[key], tellsMachine) {
			h.Address = types.StringNull()
		}
		if slices.Contains(c.unknownIn[key], "instance_id") {
			h.InstanceID = types.StringUnknown()
		}
		m.Hosts[key] = h
	}
	return &m
}

// plannable reports whether enough is known to say what an apply will do: all
// but the machines of new and replaced hosts.
func (c *config) plannable(prior *clusterModel, spec *cluster.Spec) bool {
	recalled, fresh := prior.nodeFacts(), map[string]bool{}
	for _, h := range spec.Hosts {
		fresh[h.Key] = h.IsPresent() && (h.Replaced || !recalled[h.Key].joined())
	}
	for key, attributes := range c.unknownIn {
		if slices.ContainsFunc(attributes, func(a string) bool { return !tellsMachine(a) }) || !fresh[key] {
			return false
		}
		// It may turn out to be the machine of a key that is gone.
		for was := range recalled {
			if _, kept := c.Hosts[was]; !kept {
				return false
			}
		}
	}
	return len(c.unknown) == 0
}

func (c *config) unknownBalancer() bool {
	return c.unknown["load_balancer"] || c.LoadBalancer.IsNull() && c.unknown["virtual_ip"]
}
