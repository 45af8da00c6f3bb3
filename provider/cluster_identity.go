package provider

import (
	"context"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/identityschema"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cargoship/internal/problem"
)

var _ resource.ResourceWithIdentity = (*clusterResource)(nil)

type identityModel struct {
	ID         types.String `tfsdk:"id"`
	Controller types.String `tfsdk:"controller"`
	Inventory  types.String `tfsdk:"inventory"`
}

func (*clusterResource) IdentitySchema(_ context.Context, _ resource.IdentitySchemaRequest, resp *resource.IdentitySchemaResponse) {
	optional := func(description string) identityschema.Attribute {
		return identityschema.StringAttribute{OptionalForImport: true, Description: description}
	}
	resp.IdentitySchema = identityschema.Schema{Attributes: map[string]identityschema.Attribute{
		"id":         optional("The cluster's UID. An import refuses a cluster that has another."),
		"controller": optional("A controller, as `[user@]address[:port]`."),
		"inventory":  optional("The path of an inventory, in place of `controller`."),
	}}
}

// identify names the cluster in a way that an import would take. OpenTofu does not hand an identity back, so every answer sets it.
func (m *clusterModel) identify(ctx context.Context, identity *tfsdk.ResourceIdentity, diags *diag.Diagnostics) {
	id := identityModel{ID: m.ID}
	for _, key := range slices.Backward(slices.Sorted(maps.Keys(m.Hosts))) {
		h := m.Hosts[key]
		if !h.controls() {
			continue
		}
		u := url.URL{Host: h.Address.ValueString()}
		if strings.Contains(u.Host, ":") {
			u.Host = "[" + u.Host + "]"
		}
		if !h.Port.IsNull() {
			u.Host += ":" + h.Port.String()
		}
		if !h.User.IsNull() {
			u.User = url.User(h.User.ValueString())
		}
		id.Controller = textOrNull(strings.TrimPrefix(u.String(), "//"))
	}
	diags.Append(identity.Set(ctx, id)...)
}

// wanted is the import ID that a request has or that its identity comes to, and the UID that it insists on, if any.
func wanted(ctx context.Context, req resource.ImportStateRequest, diags *diag.Diagnostics) (id, uid string) {
	if req.ID != "" || req.Identity == nil {
		return req.ID, ""
	}
	var m identityModel
	diags.Append(req.Identity.Get(ctx, &m)...)
	if m.Controller.IsNull() == m.Inventory.IsNull() {
		report(diags, problem.MalformedImportID.New("An identity has one of controller and inventory.").Advising(`Write it as { controller = "ops@192.0.2.11" }.`))
	}
	if m.Controller.IsNull() {
		return m.Inventory.ValueString(), m.ID.ValueString()
	}
	return "ssh://" + strings.TrimPrefix(m.Controller.ValueString(), "ssh://"), m.ID.ValueString()
}
