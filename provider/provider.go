// Package provider is the HCL side of cargoship: schemas, translation to and
// from the engine's types, and diagnostics. It decides nothing about clusters.
package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework-validators/int64validator"
	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/ephemeral"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/provider/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"

	"terraform-provider-cargoship/internal/backup"
	"terraform-provider-cargoship/internal/engine"
	"terraform-provider-cargoship/internal/report/receipt"
)

type cargoship struct {
	version   string
	handovers *engine.Handovers
	// settings go to each resource as it is made, which the framework does anew for every call.
	settings *settings
}

var (
	_ provider.ProviderWithEphemeralResources = (*cargoship)(nil)
	_ provider.ProviderWithValidateConfig     = (*cargoship)(nil)
)

func (p *cargoship) Metadata(_ context.Context, _ provider.MetadataRequest, resp *provider.MetadataResponse) {
	resp.TypeName, resp.Version = "cargoship", p.version
}

func (*cargoship) Schema(_ context.Context, _ provider.SchemaRequest, resp *provider.SchemaResponse) {
	resp.Schema = schema.Schema{
		MarkdownDescription: "Runs Kubernetes on machines reached over SSH, from an offline package. Nothing in this block reaches state.",
		Attributes: map[string]schema.Attribute{
			"ssh":                 sshAttribute("Connection defaults for every host. Default: each setting's own."),
			"package_credentials": packageCredentialsAttribute(),
			"concurrency": schema.Int64Attribute{
				Optional: true, MarkdownDescription: "Hosts contacted at once; 0 is unlimited. Default 128.",
				Validators: []validator.Int64{int64validator.AtLeast(0)},
			},
			"connect_timeout": optional("How long a plan or refresh waits for a host. Default `15s`.", validDuration),
			"drift_detection": optional("`live` compares the hosts with the configuration. `manifest` compares it with what was last applied, and a plan then contacts no host. "+
				"Default: `"+driftVariable+"`, else `live`.", stringvalidator.OneOf(driftLive, driftManifest)),
			"receipt_path": optional("File to write the receipt of each create, update and destroy to. It may hold `{command}` and `{timestamp}`, and no receipt overwrites another. "+
				"Default: `"+receiptVariable+"`, else none is written.", valid(receipt.CheckPattern)),
			"backup_identity": schema.StringAttribute{
				Optional: true, Sensitive: true,
				MarkdownDescription: "The age private key that opens backups, as `age-keygen` writes it. Only a restore needs it. " +
					"Give it from an ephemeral value, or a saved plan holds it. Default: `" + backup.IdentityVariable + "`.",
			},
			"progress": optional("`auto` writes progress lines to the terminal if there is one, `off` writes none, and anything else is a file to append them to. Default `auto`.", stringvalidator.LengthAtLeast(1)),
		},
	}
}

func (*cargoship) ValidateConfig(ctx context.Context, req provider.ValidateConfigRequest, resp *provider.ValidateConfigResponse) {
	readPackageAccess(ctx, req.Config, &resp.Diagnostics)
}

func (p *cargoship) Configure(ctx context.Context, req provider.ConfigureRequest, resp *provider.ConfigureResponse) {
	s, diags := newSettings(ctx, req.Config)
	resp.Diagnostics.Append(diags...)
	s.version, s.engine.Handovers = p.version, p.handovers
	s.packages = readPackageAccess(ctx, req.Config, &resp.Diagnostics).orEnvironment(&resp.Diagnostics)
	p.settings = s
}

func (p *cargoship) Resources(context.Context) []func() resource.Resource {
	return []func() resource.Resource{func() resource.Resource { return &clusterResource{p.settings} }}
}

func (p *cargoship) DataSources(context.Context) []func() datasource.DataSource {
	return []func() datasource.DataSource{
		func() datasource.DataSource { return &packageDataSource{p.settings} },
		func() datasource.DataSource { return &factsDataSource{p.settings} },
	}
}

func (p *cargoship) EphemeralResources(context.Context) []func() ephemeral.EphemeralResource {
	return []func() ephemeral.EphemeralResource{func() ephemeral.EphemeralResource { return &kubeconfigEphemeral{p.settings} }}
}
