package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/provider/schema"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cargoship/internal/bundle/source"
	"terraform-provider-cargoship/internal/problem"
)

type credentialModel struct {
	Username types.String `tfsdk:"username"`
	Password types.String `tfsdk:"password"`
	Token    types.String `tfsdk:"token"`
	Query    types.String `tfsdk:"query"`
}

func packageCredentialsAttribute() schema.MapNestedAttribute {
	return schema.MapNestedAttribute{
		Optional: true,
		MarkdownDescription: "Credentials for the web servers that packages come from, by `HOST` or `HOST:PORT`. Each goes only to its own server, over HTTPS or on loopback. " +
			"They may be ephemeral. Default: the same as JSON in `" + source.CredentialsVariable + "`, else none.",
		NestedObject: schema.NestedAttributeObject{Attributes: map[string]schema.Attribute{
			"username": sensitive("User for HTTP basic authentication."),
			"password": sensitive("That user's password."),
			"token":    sensitive("A bearer token, in place of a user and password."),
			"query":    sensitive("Parameters to add to the URL, such as those of a signed one: what follows its `?`."),
		}},
	}
}

// packageAccess is the provider's package_credentials.
type packageAccess struct {
	credentials source.Credentials
	// unset and unknown both leave credentials empty.
	unset, unknown bool
}

// readPackageAccess needs no other part of the block to be known. Its errors
// have no path, for the CLI would quote the line.
func readPackageAccess(ctx context.Context, config tfsdk.Config, diags *diag.Diagnostics) packageAccess {
	var attribute types.Map
	diags.Append(config.GetAttribute(ctx, path.Root("package_credentials"), &attribute)...)
	if attribute.IsNull() {
		return packageAccess{unset: true}
	}
	if raw, err := attribute.ToTerraformValue(ctx); err != nil || !raw.IsFullyKnown() {
		return packageAccess{unknown: true}
	}
	var entries map[string]*credentialModel
	diags.Append(attribute.ElementsAs(ctx, &entries, false)...)
	credentials := source.Credentials{}
	for host, m := range entries {
		if m != nil {
			credentials[host] = source.Credential{
				Username: m.Username.ValueString(), Password: m.Password.ValueString(), Token: m.Token.ValueString(), Query: m.Query.ValueString(),
			}
		}
	}
	if err := credentials.Validate(); err != nil {
		report(diags, problem.InvalidCredentials.New("package_credentials: %v.", err))
	}
	return packageAccess{credentials: credentials}
}

// orEnvironment falls back on the variable that the subcommands read.
func (a packageAccess) orEnvironment(diags *diag.Diagnostics) packageAccess {
	if !a.unset {
		return a
	}
	credentials, err := source.CredentialsFromEnvironment()
	if err != nil {
		report(diags, problem.InvalidCredentials.New("%v.", err))
	}
	return packageAccess{credentials: credentials}
}
