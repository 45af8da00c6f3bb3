package engine

import (
	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/plan"
	"terraform-provider-cargoship/internal/step"
	"terraform-provider-cargoship/internal/survey"
)

// Kept is what one call leaves for the next. It is stored with state, in clear,
// so it holds no secret and no hash of one.
type Kept struct {
	// Fingerprints are the last refresh's. A saved plan carries them to the apply.
	Fingerprints map[survey.Key]survey.Fingerprint `json:"fingerprints,omitempty"`
	// Budgets are the disruption budgets that allowed no eviction then.
	Budgets []string `json:"budgets,omitempty"`
	// PackageDigest is that of the package in state, at the last refresh.
	PackageDigest string `json:"packageDigest,omitempty"`
	// ManifestMode is that of the last refresh. A saved plan carries it to the apply, whatever mode that runs in.
	ManifestMode bool `json:"blind,omitempty"`
	// Applied is what manifest mode compares with, by node name.
	Applied map[string]plan.Applied `json:"applied,omitempty"`
	// Imported is set from an import until a package is applied.
	Imported *cluster.Imported `json:"imported,omitempty"`

	// Reviewed bounds what the apply of a plan does to hosts that have joined.
	Reviewed []step.Reviewed `json:"reviewed,omitempty"`
	// Returned names the hosts that state takes for removed, and that the plan found in the cluster.
	Returned []string `json:"returned,omitempty"`
	// Skip names the joined hosts that the plan did not observe.
	Skip []string `json:"skip,omitempty"`
}

// Lasting is the part that holds whatever becomes of the hosts.
func (k Kept) Lasting() Kept { return Kept{Applied: k.Applied, Imported: k.Imported} }

// Unreviewed is k without a plan.
func (k Kept) Unreviewed() Kept {
	k.Reviewed, k.Skip, k.Returned = nil, nil, nil
	return k
}

func (k Kept) having(f *plan.Fleet) Kept {
	k.Fingerprints, k.Budgets = f.Fingerprints(), f.Cluster.BlockingBudgets
	return k
}

func (e *Engine) keptByRefresh(seen Kept, packageDigest string) Kept {
	k := seen.Lasting()
	if k.PackageDigest, k.ManifestMode = packageDigest, e.ManifestMode; !e.ManifestMode {
		k.Fingerprints, k.Budgets = seen.Fingerprints, seen.Budgets
	}
	return k
}

// KeptAfter is what to keep once a plan has been applied. after is nil if that took no run.
// It is what a refresh would leave, since OpenTofu counts any difference as work for -refresh-only.
func (e *Engine) KeptAfter(planned Kept, packageDigest string, after *plan.Fleet) Kept {
	if after != nil {
		planned = planned.having(after)
		planned.Applied = after.Applied(planned.Applied)
	}
	if packageDigest != "" {
		planned.Imported = planned.Imported.AfterPackage()
	}
	return e.keptByRefresh(planned, packageDigest)
}
