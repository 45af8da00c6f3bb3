package provider

import (
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cargoship/internal/remote"
)

func TestAHostIsGivenTheKeyPinnedForItsBastion(t *testing.T) {
	pinned := func(line string) nodeModel { return nodeModel{BastionHostKey: types.StringValue(line)} }
	nodes := map[string]nodeModel{"a": pinned("jump stale"), "b": pinned("jump current"), "c": pinned("[jump]:2200 other"), "d": {}}
	keys := bastionKeysIn(nodes, func(key string) bool { return key == "a" })
	for _, tc := range []struct {
		name, host string
		bastion    remote.Endpoint
		want       remote.BastionKey
	}{
		{"its own", "a", remote.Endpoint{Address: "jump"}, "jump stale"},
		{"a new host gets that of one that is not paused", "new", remote.Endpoint{Address: "JUMP", Port: 22}, "jump current"},
		{"a move to a known bastion", "b", remote.Endpoint{Address: "jump", Port: 2200}, "[jump]:2200 other"},
		{"a move to an unknown one", "b", remote.Endpoint{Address: "gate"}, ""},
		{"no bastion", "b", remote.Endpoint{}, ""},
	} {
		if got := keys.of(tc.bastion, nodes[tc.host]); got != tc.want {
			t.Errorf("%s: got %q, want %q", tc.name, got, tc.want)
		}
	}
}
