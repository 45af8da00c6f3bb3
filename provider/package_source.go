package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/schema/validator"

	"terraform-provider-cargoship/internal/bundle"
	"terraform-provider-cargoship/internal/bundle/source"
	"terraform-provider-cargoship/internal/problem"
)

// noCredentials keeps a login out of an attribute that state stores. The CLI
// validates again at plan and at apply, so it also sees a value that comes late.
type noCredentials struct{}

var _ validator.String = noCredentials{}

func (noCredentials) Description(context.Context) string { return "must hold no credentials" }

func (v noCredentials) MarkdownDescription(ctx context.Context) string { return v.Description(ctx) }

// ValidateString gives its error no path, for the CLI would quote the line.
func (noCredentials) ValidateString(_ context.Context, req validator.StringRequest, resp *validator.StringResponse) {
	if source.HasCredentials(req.ConfigValue.ValueString()) {
		report(&resp.Diagnostics, problem.LoginInURL.New("The URL in %s has a user, a password or a signed query, which would be stored in state. "+
			"It belongs in the provider:\n\n  package_credentials = {\n    \"HOST\" = { username = \"USER\", password = var.password }\n  }\n\n", req.Path))
	}
}

// openPackage verifies the cluster's package. It returns nil if there is none.
func (s *settings) openPackage(ctx context.Context, m *clusterModel, opts source.Options) (*bundle.Package, error) {
	if m.Package.IsNull() {
		return nil, nil
	}
	opts.PublicKey = m.PackagePublicKey.ValueString()
	pkg, err := source.Client{Credentials: s.packages.credentials}.Open(ctx, m.Package.ValueString(), opts)
	if err != nil {
		return nil, problem.BadPackage.Because("", err)
	}
	return pkg, nil
}

func closePackage(pkg *bundle.Package) {
	if pkg != nil {
		_ = pkg.Close() // a later run sweeps up what is left
	}
}
