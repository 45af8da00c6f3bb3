package provider

import (
	"errors"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework-validators/mapvalidator"
	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/problem"
)

type registryModel struct {
	Mirrors            []types.String          `tfsdk:"mirrors"`
	Rewrite            map[string]types.String `tfsdk:"rewrite"`
	Username           types.String            `tfsdk:"username"`
	PasswordWO         types.String            `tfsdk:"password_wo"`
	TokenWO            types.String            `tfsdk:"token_wo"`
	CA                 types.String            `tfsdk:"ca"`
	CertFile           types.String            `tfsdk:"cert_file"`
	KeyFile            types.String            `tfsdk:"key_file"`
	InsecureSkipVerify types.Bool              `tfsdk:"insecure_skip_verify"`
}

func registriesAttribute() schema.MapNestedAttribute {
	needs := func(name string) validator.String { return stringvalidator.AlsoRequires(sibling(name)) }
	oneLine := valid(func(s string) error {
		if s == "" || strings.ContainsFunc(s, func(r rune) bool { return r < ' ' }) {
			return errors.New("it must be one line of text; trimspace() drops a final newline")
		}
		return nil
	})
	onHost := stringvalidator.RegexMatches(cluster.HostPath, "must be an absolute path on the hosts")
	return schema.MapNestedAttribute{
		Optional: true,
		MarkdownDescription: "How nodes pull images, by the registry's name as image references have it, or `*` for all others. " +
			"Credentials and TLS settings are those of the mirrors or, without any, of the registry itself. Default: none.",
		Validators: []validator.Map{mapvalidator.NoNullValues(), mapvalidator.KeysAre(valid(cluster.CheckRegistryName))},
		NestedObject: schema.NestedAttributeObject{Attributes: attributes{
			"mirrors":              listOf("URLs to try, in order. `https://` is assumed. Default: the registry itself.", cluster.CheckMirror),
			"rewrite":              mapOf("Regular expressions on the repository, with their replacements, for the mirrors. k3s and RKE2 only. Default: none.", parses(regexp.Compile), oneLine),
			"username":             optional("User to log in as. Default: none.", oneLine, needs("password_wo")),
			"password_wo":          writeOnly("That user's password.", oneLine, needs("username")),
			"token_wo":             writeOnly("A token, in place of a user and password.", oneLine, stringvalidator.ConflictsWith(sibling("username"))),
			"ca":                   optional("Certificate authority to trust, in PEM. Default: the hosts' own.", valid(cluster.CheckCA)),
			"cert_file":            optional("Path of a client certificate on the hosts. Default: none.", onHost, needs("key_file")),
			"key_file":             optional("Path of its key on the hosts. Default: none.", onHost, needs("cert_file")),
			"insecure_skip_verify": flag("Accept any server certificate. Default `false`."),
		}},
	}
}

func (m *clusterModel) registries() []cluster.Registry {
	var out []cluster.Registry
	for _, name := range slices.Sorted(maps.Keys(m.Registries)) {
		r := m.Registries[name]
		out = append(out, cluster.Registry{
			Name: name, Mirrors: plainList(r.Mirrors), Rewrite: plainMap(r.Rewrite),
			Access: cluster.RegistryAccess{
				Username: r.Username.ValueString(), Password: r.PasswordWO.ValueString(), Token: r.TokenWO.ValueString(),
				CA: r.CA.ValueString(), CertFile: r.CertFile.ValueString(), KeyFile: r.KeyFile.ValueString(),
				InsecureSkipVerify: r.InsecureSkipVerify.ValueBool(),
			},
		})
	}
	return out
}

// validateRegistries refuses entries that cannot all take effect.
func (c *config) validateRegistries(diags *diag.Diagnostics) {
	if c.unknown["registries"] {
		return
	}
	first := map[string]cluster.Registry{}
	for _, r := range c.registries() {
		at := path.Root("registries").AtMapKey(r.Name)
		if len(r.Mirrors) == 0 && (len(r.Rewrite) > 0 || r.Name == cluster.AnyRegistry) {
			reportAt(diags, at, problem.NoMirror.New(`%q needs mirrors: rewrite, and the entry "*", apply to nothing else.`, r.Name))
		}
		for _, endpoint := range r.Endpoints() {
			if other, seen := first[endpoint.Host]; seen && other.Access != r.Access {
				reportAt(diags, at, problem.RegistriesDisagree.New("%q and %q both use %s, which has one set of credentials and TLS settings.",
					other.Name, r.Name, endpoint.Host))
			}
			first[endpoint.Host] = r
		}
	}
}
