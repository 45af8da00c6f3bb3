package provider

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"sync"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cargoship/internal/engine"
	"terraform-provider-cargoship/internal/facts"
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
	Progress       types.String `tfsdk:"progress"`
	// PackageCredentials is read by readPackageAccess.
	PackageCredentials types.Map `tfsdk:"package_credentials"`
}

// settings is the provider block, shared by its resources.
type settings struct {
	engine   engine.Engine
	ssh      sshModel
	packages packageAccess
	progress string
	// receiptPath is empty when no receipts are wanted. They name the version.
	receiptPath, version string
	// blind is set when plans must not contact hosts.
	blind bool
	// unknown is set while the block depends on values not yet known. No host
	// is dialled then.
	unknown bool

	// refreshed hands a refresh's facts to the plan that follows it, by
	// cluster UID, so that a plan costs one probe.
	refreshed sync.Map
}

func newSettings(ctx context.Context, config tfsdk.Config) (*settings, diag.Diagnostics) {
	if !config.Raw.IsFullyKnown() {
		return &settings{unknown: true}, nil
	}
	var m providerModel
	diags := config.Get(ctx, &m)
	s := &settings{progress: cmp.Or(m.Progress.ValueString(), "auto")}
	mode := cmp.Or(m.DriftDetection.ValueString(), os.Getenv(driftVariable), driftLive)
	if s.blind = mode == driftManifest; !s.blind && mode != driftLive {
		diags.AddError("Unknown drift detection", fmt.Sprintf("%s is %q. Set it to %q or %q.", driftVariable, mode, driftLive, driftManifest))
	}
	s.receiptPath = receiptPathOf(m.ReceiptPath, &diags)
	if m.SSH != nil {
		s.ssh = *m.SSH
	}
	s.engine = engine.Engine{
		Concurrency: defaultConcurrency,
		SSH:         s.ssh.options(durationOr(m.ConnectTimeout, defaultConnectTimeout)),
	}
	if !m.Concurrency.IsNull() {
		s.engine.Concurrency = int(m.Concurrency.ValueInt64())
	}
	return s, diags
}

// settingsFrom takes a provider's data, which is nil until its block has been read.
func settingsFrom(data any) *settings {
	if s, ok := data.(*settings); ok {
		return s
	}
	return &settings{unknown: true}
}

// takeRefreshed returns, once, what this process's refresh saw of a cluster.
func (s *settings) takeRefreshed(uid string) facts.Snapshot {
	seen, _ := s.refreshed.LoadAndDelete(uid)
	snapshot, _ := seen.(facts.Snapshot)
	return snapshot
}

// durationOr reads a duration that a validator has accepted.
func durationOr(value types.String, fallback time.Duration) time.Duration {
	if d, err := time.ParseDuration(value.ValueString()); err == nil {
		return d
	}
	return fallback
}

func boolOr(value types.Bool, fallback bool) bool {
	if value.IsNull() {
		return fallback
	}
	return value.ValueBool()
}
