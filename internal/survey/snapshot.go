package survey

import (
	"strconv"

	"terraform-provider-cargoship/internal/digest"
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
	// The seen keys are left out: they are outcomes of connecting, not settings.
	text := append(make([]byte, 0, 512), t.Transport...)
	for _, e := range [...]remote.Endpoint{t.Endpoint, t.Bastion} {
		text = strconv.AppendInt(append(text, 0), int64(e.Port), 10)
		for _, field := range [...]string{e.Address, e.User, e.KeyPath, e.HostKey} {
			text = append(append(text, 0), field...)
		}
	}
	return Key(digest.Sum(text)[:16])
}

// Snapshot holds the observations of one moment.
type Snapshot map[Key]Observation
