package provider

import (
	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cargoship/internal/collection"
	"terraform-provider-cargoship/internal/problem"
)

func warningObject() schema.NestedAttributeObject {
	return schema.NestedAttributeObject{Attributes: attributes{
		"code":    computed("Its code in the list of problems, which never changes."),
		"hosts":   computedList("Keys of the hosts that it concerns, if any."),
		"message": computed("What it says."),
	}}
}

func warningType() types.ObjectType { return warningObject().Type().(types.ObjectType) }

func warningsValue(warnings problem.List) types.List {
	typ := warningType()
	return types.ListValueMust(typ, collection.Map(warnings, func(w problem.Problem) attr.Value {
		return types.ObjectValueMust(typ.AttrTypes, map[string]attr.Value{
			"code": textValue(w.Code), "hosts": stringList(w.Hosts), "message": textValue(w.Error()),
		})
	}))
}
