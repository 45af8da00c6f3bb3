package provider

import (
	"cmp"

	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cargoship/internal/remote"
)

const sshPort = 22

// connectionModel is the attributes that say how a host is reached.
type connectionModel struct {
	endpointModel
	Transport types.String   `tfsdk:"transport"`
	Bastion   *endpointModel `tfsdk:"bastion"`
}

// endpointModel is the SSH server of a host, or a bastion.
type endpointModel struct {
	Address types.String `tfsdk:"address"`
	User    types.String `tfsdk:"user"`
	Port    types.Int64  `tfsdk:"port"`
	KeyPath types.String `tfsdk:"key_path"`
	HostKey types.String `tfsdk:"host_key"`
}

// target lays a host's connection attributes over the provider's.
func (c connectionModel) target(defaults sshModel) remote.Target {
	or := func(own, fallback types.String) string { return cmp.Or(own.ValueString(), fallback.ValueString()) }
	endpoint := func(e endpointModel, defaultPort int64) remote.Endpoint {
		return remote.Endpoint{
			Address: e.Address.ValueString(), Port: int(cmp.Or(e.Port.ValueInt64(), defaultPort)),
			User: or(e.User, defaults.User), KeyPath: or(e.KeyPath, defaults.KeyPath), HostKey: e.HostKey.ValueString(),
		}
	}
	t := remote.Target{Endpoint: endpoint(c.endpointModel, defaults.Port.ValueInt64()), Transport: remote.Transport(or(c.Transport, defaults.Transport))}
	if b := cmp.Or(c.Bastion, defaults.Bastion); b != nil && t.Transport != remote.Local {
		t.Bastion = endpoint(*b, 0)
	}
	return t
}

// connectionOf is the attributes that state a target.
func connectionOf(t remote.Target) connectionModel {
	c := connectionModel{endpointModel: endpointOf(t.Endpoint), Transport: textOrNull(string(t.Transport))}
	if t.Bastion.Address != "" {
		c.Bastion = new(endpointOf(t.Bastion))
	}
	return c
}

func endpointOf(e remote.Endpoint) endpointModel {
	return endpointModel{
		Address: textOrNull(e.Address), User: textOrNull(e.User), Port: numberOrNull(e.Port), KeyPath: textOrNull(e.KeyPath), HostKey: textOrNull(e.HostKey),
	}
}
