package provider

import (
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cargoship/internal/cluster"
)

func TestOnlyASpelledOutEditOfAnImportTakesFirewallSettingsAway(t *testing.T) {
	model := func(on types.Bool, ports []*portModel) clusterModel {
		return clusterModel{ModifyFirewall: on, Hosts: map[string]hostModel{"w1": {settingsModel: settingsModel{Ports: ports}}}}
	}
	on, none, read := types.BoolValue(true), []*portModel{}, cluster.Imported{FirewallsRead: true}
	prior := model(on, []*portModel{{Port: types.StringValue("443")}})
	for name, c := range map[string]struct {
		imported cluster.Imported
		config   clusterModel
		edited   []string
		restated bool
	}{
		"an empty list":             {read, model(on, none), []string{"hosts"}, true},
		"turned off":                {read, model(types.BoolValue(false), nil), []string{"hosts", "modify_firewall"}, true},
		"ports left out":            {read, model(on, nil), []string{"hosts"}, false},
		"modify_firewall left out":  {read, model(types.BoolNull(), none), []string{"hosts", "modify_firewall"}, false},
		"with another edit":         {read, model(on, none), []string{"hosts", "package"}, false},
		"state never had the rules": {cluster.Imported{}, model(on, none), []string{"hosts"}, false},
	} {
		if got := (&config{clusterModel: c.config}).importedFor(&c.imported, &prior, c.edited); got.FirewallsRestated != c.restated {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}
