package provider

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"

	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"terraform-provider-cargoship/internal/bundle/source"
	"terraform-provider-cargoship/internal/engine"
)

// Server returns what the CLI talks to, and what to call once the CLI has ended it.
func Server(version string) (_ tfprotov6.ProviderServer, ended func()) {
	p := &cargoship{version, &engine.Handovers{}, unconfigured()}
	return server{providerserver.NewProtocol6(p)()}, p.handovers.Confirm
}

// server sees state as the CLI loads it. The framework allows that only with a
// new schema version, and `show -json` refuses state of any but the current one.
type server struct{ tfprotov6.ProviderServer }

// UpgradeResourceState takes the login out of a stored package URL. Left until
// the refresh or the plan, it would be printed as the old side of a change.
func (s server) UpgradeResourceState(ctx context.Context, req *tfprotov6.UpgradeResourceStateRequest) (*tfprotov6.UpgradeResourceStateResponse, error) {
	var attributes map[string]json.RawMessage
	var location string
	if req.RawState != nil && json.Unmarshal(req.RawState.JSON, &attributes) == nil &&
		json.Unmarshal(attributes["package"], &location) == nil && source.HasCredentials(location) {
		var err error
		if attributes["package"], err = json.Marshal(source.Public(location)); err != nil {
			return nil, err
		}
		if req.RawState.JSON, err = json.Marshal(attributes); err != nil {
			return nil, err
		}
	}
	if req.RawState == nil || req.Version != 0 {
		return s.ProviderServer.UpgradeResourceState(ctx, req) // it has the refusal
	}
	var described resource.SchemaResponse
	new(clusterResource).Schema(ctx, resource.SchemaRequest{}, &described)
	kind := described.Schema.Type().TerraformType(ctx)
	state, err := req.RawState.UnmarshalWithOpts(kind, tfprotov6.UnmarshalOpts{ValueFromJSONOpts: tftypes.ValueFromJSONOpts{IgnoreUndefinedAttributes: true}})
	if err != nil {
		return s.ProviderServer.UpgradeResourceState(ctx, req)
	}
	upgraded, err := tfprotov6.NewDynamicValue(kind, state)
	return &tfprotov6.UpgradeResourceStateResponse{UpgradedState: &upgraded}, err
}

func (s server) ReadResource(ctx context.Context, req *tfprotov6.ReadResourceRequest) (*tfprotov6.ReadResourceResponse, error) {
	ctx, m := setAside(ctx, nil, req.CurrentState, nil)
	m.result = maps.Clone(m.state)
	resp, err := s.ProviderServer.ReadResource(ctx, req)
	if err == nil {
		m.swap(resp.NewState, m.result)
	}
	return resp, cmp.Or(err, m.err)
}

func (s server) PlanResourceChange(ctx context.Context, req *tfprotov6.PlanResourceChangeRequest) (*tfprotov6.PlanResourceChangeResponse, error) {
	ctx, m := setAside(ctx, req.Config, req.PriorState, req.ProposedNewState)
	resp, err := s.ProviderServer.PlanResourceChange(ctx, req)
	if err == nil {
		m.swap(resp.PlannedState, m.result)
	}
	return resp, cmp.Or(err, m.err)
}
