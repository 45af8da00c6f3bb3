package provider

import (
	"context"
	"encoding/json"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/phase"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"terraform-provider-cargoship/internal/facts"
	"terraform-provider-cargoship/internal/step"
)

const (
	privateKey    = "cargoship"
	privateFormat = 1
)

// private is the resource's private state. It is only base64 in a state file,
// so it holds no secret and no hash of one.
type private struct {
	Format int `json:"format"`

	// Fingerprints are the last refresh's. A saved plan carries them to the apply.
	Fingerprints map[facts.Key]facts.Fingerprint `json:"fingerprints,omitempty"`
	// PackageDigest is that of the package in state, at the last refresh.
	PackageDigest string `json:"packageDigest,omitempty"`

	// Blind is set when the last refresh was in manifest mode. A saved plan
	// carries it to the apply, whatever mode that runs in.
	Blind bool `json:"blind,omitempty"`
	// Applied is what manifest mode compares with, by node name.
	Applied map[string]phase.Applied `json:"applied,omitempty"`
	// Imported is set from an import until a package is applied.
	Imported *cluster.Imported `json:"imported,omitempty"`

	// The rest goes from a plan to the Update or Delete that carries it out.
	Reviewed []step.Step `json:"reviewed,omitempty"`
	Skip     []string    `json:"skip,omitempty"`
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
		diags.AddError("State was written by a later release", "This release of the provider cannot read it. Upgrade the provider.")
	}
	return p
}

func (p private) write(ctx context.Context, store privateStore, diags *diag.Diagnostics) {
	p.Format = privateFormat
	data, err := json.Marshal(p)
	if err != nil {
		diags.AddError("Private state cannot be written", err.Error())
		return
	}
	diags.Append(store.SetKey(ctx, privateKey, data)...)
}

// refreshedAs is the private state that a refresh would leave. An apply leaves
// the same, since OpenTofu counts any difference as work for -refresh-only.
func (s *settings) refreshedAs(digest string, fingerprints map[facts.Key]facts.Fingerprint, kept private) private {
	if s.blind {
		fingerprints = nil
	}
	return private{Fingerprints: fingerprints, PackageDigest: digest, Blind: s.blind, Applied: kept.Applied, Imported: kept.Imported}
}
