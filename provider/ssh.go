package provider

import (
	"cmp"
	"time"

	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/provider/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cargoship/internal/remote"
	"terraform-provider-cargoship/internal/sshconfig"
)

type sshModel struct {
	User           types.String   `tfsdk:"user"`
	Port           types.Int64    `tfsdk:"port"`
	KeyPath        types.String   `tfsdk:"key_path"`
	Transport      types.String   `tfsdk:"transport"`
	KnownHostsFile types.String   `tfsdk:"known_hosts_file"`
	HostKeyPolicy  types.String   `tfsdk:"host_key_policy"`
	PrivateKey     types.String   `tfsdk:"private_key"`
	Passphrase     types.String   `tfsdk:"passphrase"`
	Password       types.String   `tfsdk:"password"`
	ConfigFile     types.String   `tfsdk:"config_file"`
	SudoPassword   types.String   `tfsdk:"sudo_password"`
	Bastion        *endpointModel `tfsdk:"bastion"`
}

func sshAttribute(description string) schema.SingleNestedAttribute {
	const ephemeral = " May be an ephemeral value."
	return schema.SingleNestedAttribute{
		Optional: true, MarkdownDescription: description,
		Attributes: map[string]schema.Attribute{
			"user":             optional("Login name. A user other than root needs sudo. Default: that of `config_file`, else `root`.", valid(remote.ValidateUser)),
			"port":             portNumber("SSH port. Default: that of `config_file`, else 22."),
			"key_path":         optional("Private key file. Default: those of `config_file`, the agent, and the usual files in `~/.ssh`."),
			"config_file":      optional("The `ssh_config` that gives hosts their names, users, ports, keys and jump hosts, or `none`. What is set here wins. Default `~/.ssh/config`.", stringvalidator.LengthAtLeast(1)),
			"transport":        optional("`native`, the built-in client, or `openssh`, the system's. Default `native`.", stringvalidator.OneOf(string(remote.Native), string(remote.OpenSSH))),
			"known_hosts_file": optional("File of trusted host keys, which is only read. Default: those of `config_file`, else `~/.ssh/known_hosts`."),
			"host_key_policy": optional("`accept-new` trusts an unknown key at first use and pins it in state; `strict` takes only `known_hosts` or `host_key`. Default `accept-new`.",
				stringvalidator.OneOf(string(remote.AcceptNew), string(remote.Strict))),
			"private_key":   sensitive("Private key in PEM or OpenSSH form." + ephemeral),
			"passphrase":    sensitive("Passphrase of the private key." + ephemeral),
			"password":      sensitive("Password to log in with where no key is accepted, on the `native` transport. No bastion is given it." + ephemeral),
			"sudo_password": sensitive("Password for sudo." + ephemeral),
			"bastion":       bastionAttribute("none"),
		},
	}
}

// over lays the settings that are given, if any, over the provider's.
func (s *sshModel) over(base sshModel) sshModel {
	if s == nil {
		return base
	}
	return sshModel{
		User: cmp.Or(s.User, base.User), Port: cmp.Or(s.Port, base.Port), KeyPath: cmp.Or(s.KeyPath, base.KeyPath),
		Transport: cmp.Or(s.Transport, base.Transport), Bastion: cmp.Or(s.Bastion, base.Bastion),
		KnownHostsFile: cmp.Or(s.KnownHostsFile, base.KnownHostsFile), HostKeyPolicy: cmp.Or(s.HostKeyPolicy, base.HostKeyPolicy),
		ConfigFile: cmp.Or(s.ConfigFile, base.ConfigFile), Password: cmp.Or(s.Password, base.Password),
		PrivateKey: cmp.Or(s.PrivateKey, base.PrivateKey), Passphrase: cmp.Or(s.Passphrase, base.Passphrase), SudoPassword: cmp.Or(s.SudoPassword, base.SudoPassword),
	}
}

func (s *sshModel) options(connectTimeout time.Duration) remote.Options {
	return remote.Options{
		KnownHostsFile: s.KnownHostsFile.ValueString(), Policy: remote.Policy(s.HostKeyPolicy.ValueString()), ConnectTimeout: connectTimeout,
		Config: sshconfig.Open(s.ConfigFile.ValueString()), Password: s.Password.ValueString(),
		PrivateKey: s.PrivateKey.ValueString(), Passphrase: s.Passphrase.ValueString(), SudoPassword: s.SudoPassword.ValueString(),
	}
}
