package provider

import (
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

// validate sends a configuration, in JSON, as the CLI's validate does. The
// string "?" stands for a value that is not known yet.
func validate(t *testing.T, config string) []*tfprotov6.Diagnostic {
	t.Helper()
	server, schemas := serve(t)
	typ := schemas.ResourceSchemas["cargoship_cluster"].ValueType()
	value, err := (&tfprotov6.RawState{JSON: []byte(config)}).Unmarshal(typ)
	if err != nil {
		t.Fatal(err)
	}
	value, err = tftypes.Transform(value, func(_ *tftypes.AttributePath, v tftypes.Value) (tftypes.Value, error) {
		if v.Equal(tftypes.NewValue(tftypes.String, "?")) {
			return tftypes.NewValue(tftypes.String, tftypes.UnknownValue), nil
		}
		return v, nil
	})
	if err != nil {
		t.Fatal(err)
	}
	dynamic, err := tfprotov6.NewDynamicValue(typ, value)
	if err != nil {
		t.Fatal(err)
	}
	resp, err := server.ValidateResourceConfig(t.Context(), &tfprotov6.ValidateResourceConfigRequest{
		TypeName: "cargoship_cluster", Config: &dynamic,
		ClientCapabilities: &tfprotov6.ValidateResourceConfigClientCapabilities{WriteOnlyAttributesAllowed: true},
	})
	if err != nil {
		t.Fatal(err)
	}
	return resp.Diagnostics
}

func pathOf(d *tfprotov6.Diagnostic) string {
	var parts []string
	for _, s := range d.Attribute.Steps() {
		switch s := s.(type) {
		case tftypes.AttributeName:
			parts = append(parts, string(s))
		case tftypes.ElementKeyString:
			parts = append(parts, string(s))
		}
	}
	return strings.Join(parts, ".")
}

func TestValidateNamesTheAttributeAtFault(t *testing.T) {
	const c1 = `"c1": {"address": "c1.example", "role": "controller"}`
	top := func(extra string) string { return `{"name": "a", "hosts": {` + c1 + `}, ` + extra + `}` }
	host := func(attrs string) string { return `{"name": "a", "hosts": {` + c1 + `, "x": {` + attrs + `}}}` }
	worker := func(attrs string) string { return host(`"address": "x.example", "role": "worker", ` + attrs) }
	for _, tc := range []struct{ name, config, at, says string }{
		{"unknown role", host(`"address": "x.example", "role": "master"`), "hosts.x.role", "master"},
		{"no controller", `{"name": "a", "hosts": {"x": {"address": "x.example", "role": "worker"}}}`, "hosts", "controller"},
		{"no hosts", `{"name": "a", "hosts": {}}`, "hosts", "controller"},
		{"null host", `{"name": "a", "hosts": {` + c1 + `, "x": null}}`, "hosts", "null"},
		{"duplicate address", host(`"address": "C1.example", "port": 22, "role": "worker"`), "hosts.x.address", "same address"},
		{"address like a flag", host(`"address": "-oProxyCommand=x", "role": "worker"`), "hosts.x.address", "address"},
		{"two controllers, no balancer", host(`"address": "x.example", "role": "controller"`), "load_balancer", "2 controllers"},
		{"balancer with a port", top(`"load_balancer": "api.example:6443"`), "load_balancer", "without a scheme, port"},
		{"undefined profile", worker(`"profile": "db"`), "hosts.x.profile", `"db"`},
		{"bad YAML", top(`"engine_config": "a: [1"`), "engine_config", "line"},
		{"manifest that is no object", top(`"manifests": {"cni": "a: 1"}`), "manifests.cni", "apiVersion"},
		{"bad duration", top(`"timeout": "10"`), "timeout", `"10m"`},
		{"bad label key", worker(`"node_labels": {"a b": "c"}`), "hosts.x.node_labels.a b", "not a valid key"},
		{"bad label value", top(`"profiles": {"p": {"node_labels": {"a": "$(x)"}}}`), "profiles.p.node_labels.a", "not a valid value"},
		{"bad taint", worker(`"node_taints": ["a=b"]`), "hosts.x.node_taints", "NoSchedule"},
		{"repeated taint", worker(`"node_taints": ["a=b:NoSchedule", "a=c:NoSchedule"]`), "hosts.x.node_taints", "only once"},
		{"bad name", `{"name": "My Cluster", "hosts": {` + c1 + `}}`, "name", "lower-case"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			diags := validate(t, tc.config)
			for _, d := range diags {
				if d.Severity == tfprotov6.DiagnosticSeverityError && pathOf(d) == tc.at && strings.Contains(d.Detail, tc.says) {
					return
				}
				t.Logf("got at %s: %s", pathOf(d), d.Detail)
			}
			t.Errorf("no error at %s that says %q", tc.at, tc.says)
		})
	}
}

func TestValidateAcceptsWhatIsNotKnownYet(t *testing.T) {
	for _, d := range validate(t, `{"name": "?", "load_balancer": "?", "tls_san": ["?"], "manifests": {"a": "?"}, "hosts": {
		"a": {"address": "?", "role": "?", "profile": "?", "node_taints": ["?", "?"]},
		"b": {"address": "?", "role": "worker"},
		"c": {"address": "nat.example", "port": 2201, "role": "worker"},
		"d": {"address": "nat.example", "port": 2202, "role": "worker"}}}`) {
		t.Errorf("%s: %s", d.Summary, d.Detail)
	}
}
