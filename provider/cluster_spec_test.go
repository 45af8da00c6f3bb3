package provider

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cargoship/internal/engine"
	"terraform-provider-cargoship/internal/remote"
	"terraform-provider-cargoship/internal/sshconfig"
)

func TestTheEndpointOfAnAliasDoesNotMoveWithWhoeverPlans(t *testing.T) {
	file := filepath.Join(t.TempDir(), "config")
	if err := os.WriteFile(file, []byte("Host head 192.0.2.9\nHostName 198.51.100.1\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	lone := func(key, address, endpoint string) *clusterModel {
		m := &clusterModel{Hosts: map[string]hostModel{key: {
			Role: types.StringValue("controller"), connectionModel: connectionModel{endpointModel: endpointModel{Address: types.StringValue(address)}},
		}}}
		m.Endpoint = types.StringValue("https://" + endpoint + ":6443")
		return m
	}
	for name, c := range map[string]struct {
		address string
		prior   *clusterModel
		want    string
	}{
		"a new cluster":                  {"head", nil, "198.51.100.1"},
		"made with another ssh_config":   {"head", lone("c1", "head", "192.0.2.1"), "192.0.2.1"},
		"given the alias, under old key": {"head", lone("first", "head", "head"), "head"},
		"a new alias":                    {"head", lone("c1", "other", "192.0.2.1"), "198.51.100.1"},
		"an address, half moved to":      {"192.0.2.9", lone("c1", "192.0.2.9", "192.0.2.1"), "192.0.2.9"},
	} {
		s := &settings{engine: &engine.Engine{SSH: remote.Options{Config: sshconfig.Open(file)}}}
		if got := lone("c1", c.address, "").spec(s, c.prior).APIHost(); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}
