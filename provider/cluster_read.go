package provider

import (
	"context"
	"reflect"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"terraform-provider-cargoship/internal/problem"
)

// read fills the model from a cluster with no unknown input. It gives the framework only those
// attributes of a host that are set, since that compiles a pattern for every field of every struct.
func (m *clusterModel) read(ctx context.Context, from tfsdk.State, diags *diag.Diagnostics) {
	var all, hosts map[string]tftypes.Value
	if fail(diags, from.Raw.As(&all), problem.Internal, "") || fail(diags, all["hosts"].As(&hosts), problem.Internal, "") {
		return
	}
	from.Raw = withAttributes(from.Raw, map[string]tftypes.Value{"hosts": tftypes.NewValue(all["hosts"].Type(), nil)}, diags)
	if diags.Append(from.Get(ctx, m)...); all["hosts"].IsNull() {
		return
	}
	kinds := perHost(hostAttributes()).Type().(types.ObjectType).AttrTypes
	fields := reflect.VisibleFields(reflect.TypeFor[hostModel]())
	m.Hosts = make(map[string]hostModel, len(hosts))
	for key, entry := range hosts {
		var h hostModel
		var values map[string]tftypes.Value
		fail(diags, entry.As(&values), problem.Internal, "")
		for _, field := range fields {
			name := field.Tag.Get("tfsdk")
			if value, has := values[name]; has && !value.IsNull() {
				typed, err := kinds[name].ValueFromTerraform(ctx, value)
				if !fail(diags, err, problem.Internal, "") {
					diags.Append(tfsdk.ValueAs(ctx, typed, reflect.ValueOf(&h).Elem().FieldByIndex(field.Index).Addr().Interface())...)
				}
			}
		}
		if entry.IsNull() {
			report(diags, problem.InvalidValue.New("hosts[%q] is null.", key))
		}
		m.Hosts[key] = h
	}
}
