package provider

import (
	"cmp"
	"strings"
	"time"

	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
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

type maintenanceModel struct {
	ID      types.String `tfsdk:"id"`
	Command types.String `tfsdk:"command"`
	Reboot  types.String `tfsdk:"reboot"`
}

func maintenanceAttribute() schema.SingleNestedAttribute {
	return schema.SingleNestedAttribute{
		Optional: true, MarkdownDescription: "Work that every joined host is drained for, in a rollout. Default: none.",
		Attributes: attributes{
			"id":      required("Any text. A new value starts a rollout, and each host goes through one once.", stringvalidator.LengthAtLeast(1)),
			"command": optional("Shell to run as root, with `sh -e`. It is stored in state. Default: none."),
			"reboot": optional("`if_required`, as the system says after the command; `always`; or `never`. Default `if_required`.",
				stringvalidator.OneOf(string(cluster.RebootIfRequired), string(cluster.RebootAlways), string(cluster.RebootNever))),
		},
	}
}

func (m *maintenanceModel) maintenance() *cluster.Maintenance {
	if m == nil {
		return nil
	}
	return &cluster.Maintenance{
		ID: m.ID.ValueString(), Command: strings.ReplaceAll(m.Command.ValueString(), "\r\n", "\n"),
		Reboot: cmp.Or(cluster.Reboot(m.Reboot.ValueString()), cluster.RebootIfRequired),
	}
}
