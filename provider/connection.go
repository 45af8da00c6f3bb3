package provider

import (
	"cmp"

	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cargoship/internal/remote"
)

const (
	bastionDoc        = "A jump host."
	bastionAddressDoc = "Its name or address."
	bastionUserDoc    = "Login name there. Default: the provider's `ssh.user`."
	bastionPortDoc    = "Its SSH port. Default 22."
	bastionKeyDoc     = "Private key file for it. Default: the provider's `ssh.key_path`."
	hostKeyDoc        = "The host key to insist on, in `authorized_keys` form or as a `SHA256:` fingerprint. Default: `known_hosts` and `host_key_policy` decide."
)

const sshPort = 22

// connectionModel is the attributes that say how a host is reached.
type connectionModel struct {
	Address   types.String  `tfsdk:"address"`
	User      types.String  `tfsdk:"user"`
	Port      types.Int64   `tfsdk:"port"`
	KeyPath   types.String  `tfsdk:"key_path"`
	Transport types.String  `tfsdk:"transport"`
	HostKey   types.String  `tfsdk:"host_key"`
	Bastion   *bastionModel `tfsdk:"bastion"`
}

type bastionModel struct {
	Address types.String `tfsdk:"address"`
	User    types.String `tfsdk:"user"`
	Port    types.Int64  `tfsdk:"port"`
	KeyPath types.String `tfsdk:"key_path"`
	HostKey types.String `tfsdk:"host_key"`
}

// target lays a host's connection attributes over the provider's.
func (c connectionModel) target(defaults sshModel) remote.Target {
	or := func(own, fallback types.String) string { return cmp.Or(own.ValueString(), fallback.ValueString()) }
	t := remote.Target{
		Endpoint: remote.Endpoint{
			Address: c.Address.ValueString(), Port: int(cmp.Or(c.Port.ValueInt64(), defaults.Port.ValueInt64())),
			User: or(c.User, defaults.User), KeyPath: or(c.KeyPath, defaults.KeyPath), HostKey: c.HostKey.ValueString(),
		},
		Transport: remote.Transport(or(c.Transport, defaults.Transport)),
	}
	if b := cmp.Or(c.Bastion, defaults.Bastion); b != nil && t.Transport != remote.Local {
		t.Bastion = remote.Endpoint{
			Address: b.Address.ValueString(), Port: int(b.Port.ValueInt64()),
			User: or(b.User, defaults.User), KeyPath: or(b.KeyPath, defaults.KeyPath), HostKey: b.HostKey.ValueString(),
		}
	}
	return t
}

// connectionOf is the attributes that state a target.
func connectionOf(t remote.Target) connectionModel {
	c := connectionModel{
		Address: textOrNull(t.Address), User: textOrNull(t.User), Port: numberOrNull(t.Port), KeyPath: textOrNull(t.KeyPath),
		Transport: textOrNull(string(t.Transport)), HostKey: textOrNull(t.HostKey),
	}
	if b := t.Bastion; b.Address != "" {
		c.Bastion = &bastionModel{
			Address: textOrNull(b.Address), User: textOrNull(b.User), Port: numberOrNull(b.Port), KeyPath: textOrNull(b.KeyPath), HostKey: textOrNull(b.HostKey),
		}
	}
	return c
}
