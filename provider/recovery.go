package provider

import (
	"cmp"

	"github.com/hashicorp/terraform-plugin-framework-validators/int64validator"
	"github.com/hashicorp/terraform-plugin-framework-validators/listvalidator"
	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cargoship/internal/backup"
	"terraform-provider-cargoship/internal/cluster"
)

const defaultBackupsKept = 10

type backupModel struct {
	To         types.String   `tfsdk:"to"`
	Recipients []types.String `tfsdk:"recipients"`
	Keep       types.Int64    `tfsdk:"keep"`
}

func backupAttribute() schema.SingleNestedAttribute {
	recipients := listOf("age public keys. Any one of their private keys opens a backup.", backup.CheckRecipient)
	recipients.Optional, recipients.Required, recipients.Validators = false, true, append(recipients.Validators, listvalidator.SizeAtLeast(1))
	return schema.SingleNestedAttribute{
		Optional: true,
		MarkdownDescription: "Send an encrypted backup out of the cluster with every snapshot that an apply takes, at the end of a create, " +
			"and when `to` or `recipients` changes. Default: snapshots stay on a controller.",
		Attributes: attributes{
			"to":         required("A directory, or `s3://bucket/prefix` with the usual AWS credentials. `?endpoint=URL` names another server, and `region` may follow.", valid(backup.CheckPlace)),
			"recipients": recipients,
			"keep": schema.Int64Attribute{
				Optional: true, MarkdownDescription: "How many of this cluster's backups stay there, counting those of `backup create`. Default 10.",
				Validators: []validator.Int64{int64validator.AtLeast(1)},
			},
		},
	}
}

func (b *backupModel) backup() *cluster.Backup {
	if b == nil {
		return nil
	}
	return &cluster.Backup{To: b.To.ValueString(), Recipients: plainList(b.Recipients), Keep: int(cmp.Or(b.Keep.ValueInt64(), defaultBackupsKept))}
}

type restoreModel struct {
	From     types.String `tfsdk:"from"`
	FromHost types.String `tfsdk:"from_host"`
}

func restoreAttribute() schema.SingleNestedAttribute {
	return schema.SingleNestedAttribute{
		Optional:            true,
		MarkdownDescription: "Replace the cluster's data, once. It can then stay. To have the same restore again, take it out, apply, and put it back. Default: none.",
		Attributes: attributes{
			"from": optional("A backup's path or URL, as `backup list` prints it. It rolls the cluster back, or rebuilds it on bare machines. Default: none.",
				valid(backup.CheckPlace), stringvalidator.ExactlyOneOf(sibling("from_host"))),
			"from_host": optional("Key of a surviving controller, whose data the cluster starts again from when etcd has lost its quorum. Default: none.",
				stringvalidator.LengthAtLeast(1)),
		},
	}
}

func (r *restoreModel) restore() *cluster.Restore {
	if r == nil {
		return nil
	}
	return &cluster.Restore{From: r.From.ValueString(), FromHost: r.FromHost.ValueString()}
}

func restoreOf(r *cluster.Restore) *restoreModel {
	if r == nil {
		return nil
	}
	return &restoreModel{From: textOrNull(r.From), FromHost: textOrNull(r.FromHost)}
}
