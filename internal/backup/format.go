// Package backup reads and writes backups, and the places that they are kept in.
//
// A backup is a tar archive, compressed with zstd and encrypted with age. It holds backup.json,
// then each key under keys/ by its path on a controller, and then the datastore's files under data/.
package backup

import (
	"time"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/record"
)

// Format is the version of a backup's layout.
const Format = 1

const (
	descriptionFile = "backup.json"
	keysDir         = "keys"
	dataDir         = "data/"

	// EtcdFile is a snapshot as etcd writes it.
	EtcdFile = "etcd.db"
	// SQLiteFile is the database of k3s, which its log may follow.
	SQLiteFile = "state.db"
)

// Description says what a backup is of.
type Description struct {
	Format  int       `json:"format"`
	Cluster string    `json:"cluster"`
	UID     string    `json:"uid"`
	Taken   time.Time `json:"taken"`
	Distro  string    `json:"distro"`
	Version string    `json:"version"`
	// SQLite is set when that is the datastore, and not etcd.
	SQLite bool `json:"sqlite,omitempty"`
	// CA is the cluster's certificate authority in PEM.
	CA    string `json:"ca"`
	Nodes []Node `json:"nodes"`
	// Fixed are the settings that the data depends on. Inherited is set when the cluster was made by other means.
	Fixed     []record.Setting `json:"fixed,omitempty"`
	Inherited bool             `json:"inherited,omitempty"`
}

// Node is one that the cluster had.
type Node struct {
	Name    string       `json:"name"`
	Address string       `json:"address"`
	Role    cluster.Role `json:"role"`
}

// Key is a file without which the datastore is of no use.
type Key struct {
	Path    string
	Content []byte
}
