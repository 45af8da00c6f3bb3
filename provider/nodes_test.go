package provider

import (
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/plan"
	"terraform-provider-cargoship/internal/record"
	"terraform-provider-cargoship/internal/remote"
	"terraform-provider-cargoship/internal/survey"
)

// Adding a name here publishes that fact in every user's state.
func TestNodesHoldExactlyTheAllowedFacts(t *testing.T) {
	allowed := []string{"address", "arch", "bastion_host_key", "engine_version", "host_key", "hostname", "node_name", "os", "os_version", "private_address", "removed", "role"}
	if got := slices.Sorted(maps.Keys(nodeAttributes())); !slices.Equal(got, allowed) {
		t.Errorf("the schema has %v, want %v", got, allowed)
	}
	allowed = slices.Sorted(slices.Values(append(allowed, "kernel", "reboot_required")))
	if got := slices.Sorted(maps.Keys(machineAttributes())); !slices.Equal(got, allowed) {
		t.Errorf("the data source has %v, want %v", got, allowed)
	}
	if got := reflect.TypeFor[nodeModel]().NumField(); got != len(allowed) {
		t.Errorf("nodeModel has %d fields, want %d", got, len(allowed))
	}
}

func TestFactsOfCopiesTheAllowedFactsAndNoOthers(t *testing.T) {
	const secret = "PRIVATE"
	h := &plan.Host{
		Host: cluster.Host{Key: "w1", Role: cluster.Worker, Target: remote.Target{
			Endpoint: remote.Endpoint{Address: "w1.example", Port: 2222, User: secret, KeyPath: secret},
			Bastion:  remote.Endpoint{Address: secret},
		}},
		NodeName: "node-1", Address: "10.0.0.1", Joined: true,
		Facts: &survey.Host{
			Hostname: "W1", OS: "debian", OSLike: secret, OSVersion: "12", Arch: "amd64", HostKey: "ssh-ed25519 AAAA", BastionKey: "jump ssh-ed25519 BBBB",
			Record: &record.Record{Declared: secret},
			Files:  map[string]survey.File{secret: {SHA256: secret, Content: []byte(secret)}},
			Engine: survey.Engine{Version: cluster.Version{Major: 1, Minor: 33, Patch: 4}, DataDir: secret, CA: secret},
		},
	}
	value := nodesValue(map[string]nodeModel{"w1": factsOf(h)})
	if strings.Contains(value.String(), secret) {
		t.Errorf("a fact outside the allowlist reached state: %s", value)
	}
	want := map[string]string{
		"address": "w1.example:2222", "hostname": "W1", "node_name": "node-1", "role": "worker", "os": "debian", "os_version": "12",
		"arch": "amd64", "private_address": "10.0.0.1", "engine_version": "v1.33.4", "host_key": "ssh-ed25519 AAAA",
		"bastion_host_key": "jump ssh-ed25519 BBBB",
	}
	node := knownNodes(value)["w1"]
	for name, text := range node.texts() {
		field := text.field
		if field.ValueString() != want[name] {
			t.Errorf("%s = %s, want %q", name, field, want[name])
		}
	}
}
