package provider

import (
	"time"

	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cargoship/internal/cluster"
)

const defaultDrainTimeout = 5 * time.Minute

type drainModel struct {
	Enabled            types.Bool   `tfsdk:"enabled"`
	OnRestart          types.Bool   `tfsdk:"on_restart"`
	Timeout            types.String `tfsdk:"timeout"`
	GracePeriod        types.String `tfsdk:"grace_period"`
	DeleteEmptyDirData types.Bool   `tfsdk:"delete_emptydir_data"`
	Force              types.Bool   `tfsdk:"force"`
}

func drainAttribute() schema.SingleNestedAttribute {
	return schema.SingleNestedAttribute{
		Optional: true, MarkdownDescription: "How a node's pods are evicted before it is upgraded or removed. Default: each setting's own.",
		Attributes: attributes{
			"enabled":              flag("Drain at all. Default `true`."),
			"on_restart":           flag("Drain before a restart for configuration too, which pods survive. Default `false`."),
			"timeout":              optional("How long one drain may take. Default `5m`.", validDuration),
			"grace_period":         optional("Time that each pod gets to stop. Default: its own.", validDuration),
			"delete_emptydir_data": flag("Evict pods that have `emptyDir` volumes, which loses those. Default `true`."),
			"force":                flag("Evict pods that no controller would make again. Default `false`."),
		},
	}
}

func (d *drainModel) drain() cluster.Drain {
	if d == nil {
		d = &drainModel{}
	}
	return cluster.Drain{
		Enabled: boolOr(d.Enabled, true), OnRestart: d.OnRestart.ValueBool(),
		Timeout: parsedOr(time.ParseDuration, d.Timeout, defaultDrainTimeout), GracePeriod: parsed(time.ParseDuration, d.GracePeriod),
		DeleteEmptyDirData: boolOr(d.DeleteEmptyDirData, true), Force: d.Force.ValueBool(),
	}
}
