package provider

import (
	"context"
	"encoding/json"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"terraform-provider-cargoship/internal/engine"
	"terraform-provider-cargoship/internal/problem"
)

const (
	privateKey    = "cargoship"
	privateFormat = 1
)

// private is the resource's private state. It is only base64 in a state file.
type private struct {
	Format int `json:"format"`
	engine.Kept
	// Destroy tells a real destroy from the delete half of a replacement.
	Destroy bool `json:"destroy,omitempty"`
}

type privateStore interface {
	GetKey(context.Context, string) ([]byte, diag.Diagnostics)
	SetKey(context.Context, string, []byte) diag.Diagnostics
}

func readPrivate(ctx context.Context, store privateStore, diags *diag.Diagnostics) private {
	var p private
	data, d := store.GetKey(ctx, privateKey)
	diags.Append(d...)
	if len(data) > 0 && (json.Unmarshal(data, &p) != nil || p.Format != privateFormat) {
		report(diags, problem.LaterState.New("This release of the provider cannot read it."))
	}
	return p
}

func (p private) write(ctx context.Context, store privateStore, diags *diag.Diagnostics) {
	p.Format = privateFormat
	data, err := json.Marshal(p)
	if !fail(diags, err, problem.Internal, "") {
		diags.Append(store.SetKey(ctx, privateKey, data)...)
	}
}
