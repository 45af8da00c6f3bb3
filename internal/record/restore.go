package record

import "terraform-provider-cargoship/internal/cluster"

// Restore is a controller's part in a restore.
type Restore struct {
	cluster.Restore
	Stage Stage `json:"stage,omitempty"`
	// Seed is the node that the cluster starts again from.
	Seed string `json:"seed,omitempty"`
	// Aside names the directory, among its snapshots, for the data that it had.
	Aside string `json:"aside,omitempty"`
}

// Stage is how far a restore has come on one controller.
type Stage string

// The stages, in order. Only the seed is ever Loaded, or Revived.
const (
	Halted   Stage = "halted"
	Cleared  Stage = "cleared"
	Loaded   Stage = "loaded"
	Revived  Stage = "revived"
	Restored Stage = "restored"
)

// Unfinished reports whether it has begun and not ended.
func (r Restore) Unfinished() bool { return r.Stage != "" && r.Stage != Restored }

// Of reports whether it is a part in that restore.
func (r Restore) Of(stated cluster.Restore) bool { return r.Stage != "" && r.Name() == stated.Name() }
