package provider

import (
	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/types"
)

// textOrNull is null for a fact that is not known.
func textOrNull(s string) types.String {
	if s == "" {
		return types.StringNull()
	}
	return types.StringValue(s)
}

func numberOrNull(n int) types.Int64 {
	if n == 0 {
		return types.Int64Null()
	}
	return types.Int64Value(int64(n))
}

func textsOrNull(items []string) []types.String {
	var out []types.String
	for _, item := range items {
		out = append(out, types.StringValue(item))
	}
	return out
}

func textMapOrNull(items map[string]string) map[string]types.String {
	if len(items) == 0 {
		return nil
	}
	out := make(map[string]types.String, len(items))
	for key, item := range items {
		out[key] = types.StringValue(item)
	}
	return out
}

func stringList(items []string) types.List {
	values := make([]attr.Value, len(items))
	for i, item := range items {
		values[i] = types.StringValue(item)
	}
	return types.ListValueMust(types.StringType, values)
}

func stringMap(items map[string]string) types.Map {
	values := make(map[string]attr.Value, len(items))
	for key, item := range items {
		values[key] = types.StringValue(item)
	}
	return types.MapValueMust(types.StringType, values)
}

// plainList leaves out the items that are null, as those not yet known are.
func plainList(items []types.String) []string {
	var out []string
	for _, item := range items {
		if !item.IsNull() {
			out = append(out, item.ValueString())
		}
	}
	return out
}

func plainMap(items map[string]types.String) map[string]string {
	out := make(map[string]string, len(items))
	for key, item := range items {
		out[key] = item.ValueString()
	}
	return out
}
