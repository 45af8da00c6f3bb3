package provider

import (
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"terraform-provider-cargoship/internal/problem"
)

func TestADataSourceHasTheProviderBlockOnceThatIsRead(t *testing.T) {
	server, _ := Server("test")
	readSays := func(want *problem.Kind) {
		t.Helper()
		resp, err := server.ReadDataSource(t.Context(), &tfprotov6.ReadDataSourceRequest{
			TypeName: "cargoship_cluster_facts", Config: &tfprotov6.DynamicValue{JSON: []byte(`{"hosts": {}}`)},
		})
		if err != nil || len(resp.Diagnostics) != 1 || resp.Diagnostics[0].Summary != want.Title {
			t.Fatalf("got %+v and %v, want %q", resp, err, want.Title)
		}
	}
	readSays(problem.ProviderUnknown)
	resp, err := server.ConfigureProvider(t.Context(), &tfprotov6.ConfigureProviderRequest{
		Config: &tfprotov6.DynamicValue{JSON: []byte(`{"drift_detection": "manifest", "ssh": {"config_file": "none"}}`)},
	})
	if err != nil || len(resp.Diagnostics) > 0 {
		t.Fatalf("got %+v and %v", resp, err)
	}
	readSays(problem.HostsNotContacted)
}
