package provider

import (
	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cargoship/internal/collection"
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
	if len(items) == 0 {
		return nil
	}
	return collection.Map(items, types.StringValue)
}

func textMapOrNull(items map[string]string) map[string]types.String {
	if len(items) == 0 {
		return nil
	}
	return collection.MapValues(items, types.StringValue)
}

func textValue[Text ~string](s Text) attr.Value { return types.StringValue(string(s)) }

func stringList(items []string) types.List {
	return types.ListValueMust(types.StringType, collection.Map(items, textValue))
}

func stringMap(items map[string]string) types.Map {
	return types.MapValueMust(types.StringType, collection.MapValues(items, textValue))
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
	return collection.MapValues(items, types.String.ValueString)
}

// parsedOr reads a value that a validator has accepted. A null one is the fallback.
func parsedOr[T any](parse func(string) (T, error), value types.String, fallback T) T {
	if out, err := parse(value.ValueString()); err == nil {
		return out
	}
	return fallback
}

// parsed is parsedOr where a null value is zero.
func parsed[T any](parse func(string) (T, error), value types.String) (zero T) {
	return parsedOr(parse, value, zero)
}
