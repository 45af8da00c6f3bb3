package provider

import (
	"context"
	"encoding/json"

	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"terraform-provider-cargoship/internal/bundle/source"
)

// Server returns the constructor of what the CLI talks to.
func Server(version string) func() tfprotov6.ProviderServer {
	return func() tfprotov6.ProviderServer { return server{providerserver.NewProtocol6(New(version)())()} }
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
	return s.ProviderServer.UpgradeResourceState(ctx, req)
}
