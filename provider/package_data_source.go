package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cargoship/internal/bundle"
	"terraform-provider-cargoship/internal/bundle/source"
	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/problem"
	"terraform-provider-cargoship/internal/yamldoc"
)

type packageDataSource struct{ *settings }

var _ datasource.DataSource = (*packageDataSource)(nil)

type packageModel struct {
	Source        types.String `tfsdk:"source"`
	PublicKey     types.String `tfsdk:"public_key"`
	Name          types.String `tfsdk:"name"`
	Distro        types.String `tfsdk:"distro"`
	EngineVersion types.String `tfsdk:"engine_version"`
	Architectures types.List   `tfsdk:"architectures"`
	Digest        types.String `tfsdk:"digest"`
	Images        types.List   `tfsdk:"images"`
	DefaultValues types.String `tfsdk:"default_values"`
}

func (*packageDataSource) Metadata(_ context.Context, req datasource.MetadataRequest, resp *datasource.MetadataResponse) {
	resp.TypeName = req.ProviderTypeName + "_package"
}

func (*packageDataSource) Schema(_ context.Context, _ datasource.SchemaRequest, resp *datasource.SchemaResponse) {
	resp.Schema = schema.Schema{
		MarkdownDescription: "Verifies a package and says what it holds. No host is contacted.",
		Attributes: map[string]schema.Attribute{
			"source": required("Path, `https://` URL or `oci://` reference of the package. Its credentials go in the provider's `package_credentials`.",
				stringvalidator.LengthAtLeast(1), noCredentials{}),
			"public_key": optional("Cosign public key in PEM form. The package must be signed by it. Default: no signature is checked.",
				valid(bundle.ValidatePublicKey)),
			"name":           computed("The package's name."),
			"distro":         computed("`k3s`, `rke2`, or `upstream` for kubeadm."),
			"engine_version": computed("The engine's version as hosts report it, such as `v1.35.3+k3s1`."),
			"architectures":  computedList("The architectures that the package is built for."),
			"digest":         computed("SHA-256 of the package's `distro.yaml`, which covers every other file. It is the same from any source, and is not a registry's digest."),
			"images":         computedList("The container images that the package carries."),
			"default_values": computed("The package's own values, as YAML."),
		},
	}
}

// Read gives its diagnostics no path, for the CLI would quote the line, and a URL's query with it.
func (d *packageDataSource) Read(ctx context.Context, req datasource.ReadRequest, resp *datasource.ReadResponse) {
	var m packageModel
	if resp.Diagnostics.Append(req.Config.Get(ctx, &m)...); resp.Diagnostics.HasError() {
		return
	}
	location := m.Source.ValueString()
	pkg, err := source.Client{Credentials: d.packages.credentials}.Open(ctx, location, source.Options{PublicKey: m.PublicKey.ValueString(), MetadataOnly: true})
	if err == nil {
		defer closePackage(pkg)
		err = m.describe(pkg)
	}
	if err != nil {
		p := problem.BadPackage.Because("", err)
		if d.packages.unknown && source.IsRemote(location) {
			p = p.Advising("The provider's package_credentials are not known yet. To read the package at apply, name what they come from in depends_on.")
		}
		report(&resp.Diagnostics, p)
		return
	}
	if pkg.Stale != "" {
		report(&resp.Diagnostics, problem.CachedPackage.New("%s", pkg.Stale))
	}
	resp.Diagnostics.Append(resp.State.Set(ctx, m)...)
}

func (m *packageModel) describe(pkg *bundle.Package) error {
	version, err := cluster.ParseVersion(pkg.EngineVersion)
	if err != nil {
		return err
	}
	values, err := yamldoc.Marshal(pkg.DefaultValues())
	if err != nil {
		return err
	}
	m.Name, m.Distro, m.Digest = types.StringValue(pkg.Name), types.StringValue(pkg.Distro), types.StringValue(pkg.Digest)
	m.EngineVersion, m.DefaultValues = types.StringValue(version.String()), types.StringValue(string(values))
	m.Architectures, m.Images = stringList(pkg.Architectures), stringList(pkg.Images)
	return nil
}
