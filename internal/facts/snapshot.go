package facts

import (
	"fmt"

	"terraform-provider-cargoship/internal/remote"
)

// Observation is the outcome of probing one host.
type Observation struct {
	// Host is nil when the probe failed, and Err then says why.
	Host *Host
	Err  error
	// Cluster is set on the one controller that was asked about it.
	Cluster *Cluster
}

// Key identifies a host by how it is reached, so that renaming its entry
// loses nothing and changing its address reuses nothing.
type Key string

// KeyOf returns the key of the host reached through t.
func KeyOf(t remote.Target) Key {
	t.SeenKey = "" // an outcome of connecting, not a setting
	return Key(Digest(fmt.Appendf(nil, "%q", fmt.Sprint(t)))[:16])
}

// Snapshot holds the observations of one moment.
type Snapshot map[Key]Observation
