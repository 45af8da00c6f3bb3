package provider

import (
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/remote"
)

// bastionKeys are the distinct keys of bastions that nodes has pinned.
type bastionKeys []remote.BastionKey

// bastionKeysIn puts those of paused hosts last, since no refresh renews them.
func bastionKeysIn(nodes map[string]nodeModel, paused func(key string) bool) bastionKeys {
	var keys bastionKeys
	names := slices.Sorted(maps.Keys(nodes))
	for _, stale := range []bool{false, true} {
		for _, name := range names {
			if key := nodes[name].bastionKey(); key != "" && paused(name) == stale && !slices.Contains(keys, key) {
				keys = append(keys, key)
			}
		}
	}
	return keys
}

// of is the key to insist on at a host's bastion: the one in its own entry, else
// another host's, so that adding a host is no first use of a bastion that is known.
func (keys bastionKeys) of(bastion remote.Endpoint, own nodeModel) remote.BastionKey {
	for _, key := range append(bastionKeys{own.bastionKey()}, keys...) {
		if key.Fits(bastion) {
			return key
		}
	}
	return ""
}

func (n nodeModel) bastionKey() remote.BastionKey {
	return remote.BastionKey(n.BastionHostKey.ValueString())
}

func (m *clusterModel) isPaused(key string) bool { return m.Hosts[key].state() == cluster.Paused }

// plannedBastionKey leaves a key for the apply to pin, unless the one in state will do.
// In manifest mode no refresh would ever pin it.
func plannedBastionKey(bastion remote.Endpoint, stored types.String) types.String {
	switch {
	case bastion == remote.Endpoint{}:
		return types.StringNull()
	case remote.BastionKey(stored.ValueString()).Fits(bastion):
		return stored
	}
	return types.StringUnknown()
}
