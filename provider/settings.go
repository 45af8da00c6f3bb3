package provider

import (
	"cmp"
	"context"
	"os"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cargoship/internal/backup"
	"terraform-provider-cargoship/internal/engine"
	"terraform-provider-cargoship/internal/problem"
)

const (
	defaultConcurrency    = 128
	defaultConnectTimeout = 15 * time.Second

	driftLive     = "live"
	driftManifest = "manifest"
	driftVariable = "CARGOSHIP_DRIFT_DETECTION"
)

type providerModel struct {
	SSH            *sshModel    `tfsdk:"ssh"`
	Concurrency    types.Int64  `tfsdk:"concurrency"`
	ConnectTimeout types.String `tfsdk:"connect_timeout"`
	DriftDetection types.String `tfsdk:"drift_detection"`
	ReceiptPath    types.String `tfsdk:"receipt_path"`
	BackupIdentity types.String `tfsdk:"backup_identity"`
	Progress       types.String `tfsdk:"progress"`
	// PackageCredentials is read by readPackageAccess.
	PackageCredentials types.Map `tfsdk:"package_credentials"`
}

// settings is the provider block, shared by its resources.
type settings struct {
	engine   *engine.Engine
	ssh      sshModel
	packages packageAccess
	progress string
	// receiptPath is empty when no receipts are wanted. They name the version.
	receiptPath, version string
}

func newSettings(ctx context.Context, config tfsdk.Config) (*settings, diag.Diagnostics) {
	if !config.Raw.IsFullyKnown() {
		return unconfigured(), nil
	}
	var m providerModel
	diags := config.Get(ctx, &m)
	s := &settings{progress: cmp.Or(m.Progress.ValueString(), "auto")}
	mode := cmp.Or(m.DriftDetection.ValueString(), os.Getenv(driftVariable), driftLive)
	if mode != driftManifest && mode != driftLive {
		report(&diags, problem.UnknownMode.New("%s is %q.", driftVariable, mode))
	}
	s.receiptPath = receiptPathOf(m.ReceiptPath, &diags)
	if m.SSH != nil {
		s.ssh = *m.SSH
	}
	s.engine = &engine.Engine{
		ManifestMode: mode == driftManifest,
		Identity:     cmp.Or(m.BackupIdentity.ValueString(), os.Getenv(backup.IdentityVariable)),
		Concurrency:  defaultConcurrency,
		SSH:          s.ssh.options(parsedOr(time.ParseDuration, m.ConnectTimeout, defaultConnectTimeout)),
	}
	if !m.Concurrency.IsNull() {
		s.engine.Concurrency = int(m.Concurrency.ValueInt64())
	}
	return s, diags
}

// unconfigured stands for a block that has not been read yet, or that depends on values not yet known.
func unconfigured() *settings { return &settings{engine: &engine.Engine{Unconfigured: true}} }

func boolOr(value types.Bool, fallback bool) bool {
	if value.IsNull() {
		return fallback
	}
	return value.ValueBool()
}
