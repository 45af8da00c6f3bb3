package provider

import (
	"fmt"
	"regexp"
	"slices"
	"testing"

	"terraform-provider-cargoship/internal/report/summary"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
)

func serve(t *testing.T) (tfprotov6.ProviderServer, *tfprotov6.GetProviderSchemaResponse) {
	t.Helper()
	server, _ := Server("test")
	schemas, err := server.GetProviderSchema(t.Context(), &tfprotov6.GetProviderSchemaRequest{})
	if err != nil || len(schemas.Diagnostics) > 0 {
		t.Fatalf("schema: %v %+v", err, schemas.Diagnostics)
	}
	return server, schemas
}

// allAttributes are those of every object, nested ones too, by their full names.
func allAttributes(t *testing.T) map[string]*tfprotov6.SchemaAttribute {
	all := map[string]*tfprotov6.SchemaAttribute{}
	var add func(parent string, attributes []*tfprotov6.SchemaAttribute)
	add = func(parent string, attributes []*tfprotov6.SchemaAttribute) {
		for _, a := range attributes {
			if all[parent+"."+a.Name] = a; a.NestedType != nil {
				add(parent+"."+a.Name, a.NestedType.Attributes)
			}
		}
	}
	_, s := serve(t)
	add("provider", s.Provider.Block.Attributes)
	for kind, schemas := range map[string]map[string]*tfprotov6.Schema{
		"resource": s.ResourceSchemas, "data": s.DataSourceSchemas, "ephemeral": s.EphemeralResourceSchemas,
	} {
		for name, schema := range schemas {
			add(fmt.Sprint(kind, ".", name), schema.Block.Attributes)
		}
	}
	return all
}

func TestEveryAttributeIsDescribedWithItsDefault(t *testing.T) {
	statesDefault := regexp.MustCompile(`\bDefault:? \S`)
	for name, a := range allAttributes(t) {
		if a.Description == "" || a.Optional && !statesDefault.MatchString(a.Description) {
			t.Errorf("%s: %q", name, a.Description)
		}
	}
}

func TestASummaryTakesNoOutputForAnEdit(t *testing.T) {
	var resp resource.SchemaResponse
	new(clusterResource).Schema(t.Context(), resource.SchemaRequest{}, &resp)
	for name, a := range resp.Schema.Attributes {
		if isOutput := a.IsComputed() && !a.IsOptional(); isOutput != slices.Contains(summary.Outputs, name) {
			t.Errorf("%s is an output: %t, but not to a summary", name, isOutput)
		}
	}
}
