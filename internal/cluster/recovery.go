package cluster

import (
	"path"
	"strings"
)

// Backup says where snapshots go when they leave the cluster.
type Backup struct {
	To string
	// Recipients are age public keys.
	Recipients []string
	// Keep is how many of the cluster's backups stay there. 0 is all.
	Keep int
}

// Restore says where the cluster's data is to come from: a backup, or the key of a controller.
type Restore struct {
	From     string `json:"from,omitempty"`
	FromHost string `json:"fromHost,omitempty"`
}

// Name tells one restore from another. A backup that is moved stays the same one.
func (r Restore) Name() string {
	if r.From == "" {
		return "the data of " + r.FromHost
	}
	name := r.From
	if strings.HasPrefix(name, "s3://") {
		name, _, _ = strings.Cut(name, "?")
	}
	return path.Base(strings.ReplaceAll(name, `\`, "/"))
}
