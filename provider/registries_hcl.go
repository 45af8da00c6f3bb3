package provider

import (
	"strings"

	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/gocty"

	"terraform-provider-cargoship/internal/cluster"
)

// registriesHCL is the registries attribute as a user would write it.
func registriesHCL(registries []cluster.Registry) string {
	entries := map[string]cty.Value{}
	for _, r := range registries {
		attributes := map[string]cty.Value{}
		set := func(name string, value any, as cty.Type, given bool) {
			if given {
				attributes[name], _ = gocty.ToCtyValue(value, as) // each value below fits its type
			}
		}
		set("mirrors", r.Mirrors, cty.List(cty.String), len(r.Mirrors) > 0)
		set("rewrite", r.Rewrite, cty.Map(cty.String), len(r.Rewrite) > 0)
		set("ca", r.Access.CA, cty.String, r.Access.CA != "")
		set("cert_file", r.Access.CertFile, cty.String, r.Access.CertFile != "")
		set("key_file", r.Access.KeyFile, cty.String, r.Access.KeyFile != "")
		set("insecure_skip_verify", true, cty.Bool, r.Access.InsecureSkipVerify)
		entries[r.Name] = cty.ObjectVal(attributes)
	}
	file := hclwrite.NewEmptyFile()
	file.Body().SetAttributeValue("registries", cty.ObjectVal(entries))
	// The CLI does not wrap a line that is indented.
	return "  " + strings.ReplaceAll(strings.TrimSpace(string(file.Bytes())), "\n", "\n  ")
}
