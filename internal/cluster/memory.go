package cluster

import (
	"slices"
	"strings"
)

// Memory is what state recalls of a cluster. It is evidence for refusing a
// plan, and never a reason to act on a machine. The zero value recalls nothing.
type Memory struct {
	UID    string
	Distro string
	// CA is the cluster's certificate authority in PEM.
	CA string
	// Hosts are those that have joined.
	Hosts []Remembered
	// Manifests are the texts that state holds, by entry.
	Manifests map[string]string
	// Imported is set from an import until a package is applied.
	Imported *Imported
	// Backup and Restore are those that were last applied, if any.
	Backup  *Backup
	Restore *Restore
}

// Imported is what an import found on the hosts and could not put in the configuration.
type Imported struct {
	// Manifests are the files of those that an earlier state had applied.
	Manifests []string `json:"manifests,omitempty"`
	// FirewallsRead is set when the import put the firewalls' settings in state, and
	// FirewallsRestated for a plan that edits those and nothing else.
	FirewallsRead     bool `json:"firewallsRead,omitempty"`
	FirewallsRestated bool `json:"-"`
	// FirewallsCompared is set once a configuration has been applied that declares all
	// that the nodes' firewalls had. FirewallsLeft are the nodes that it could not see.
	FirewallsCompared bool     `json:"firewallsCompared,omitempty"`
	FirewallsLeft     []string `json:"firewallsLeft,omitempty"`
}

// Unconfirmed reports whether a node's firewall may hold settings that no
// configuration has declared since the import.
func (i *Imported) Unconfirmed(node string) bool {
	return i != nil && (!i.FirewallsCompared || slices.Contains(i.FirewallsLeft, node))
}

// AfterPackage is what is left of an import once a package has been applied.
func (i *Imported) AfterPackage() *Imported {
	if i == nil || len(i.FirewallsLeft) == 0 {
		return nil
	}
	return &Imported{FirewallsCompared: true, FirewallsLeft: i.FirewallsLeft}
}

// Remembered is a joined host as the last run or refresh saw it.
type Remembered struct {
	Key string
	// Place is where it was reached, as Host.Place has it.
	Place          string
	NodeName       string
	PrivateAddress string
	Role           Role
	Version        Version
	// InstanceID is nil if none was stated.
	InstanceID *string
}

// ReplacedBy reports whether h stands for another machine, given its instance ID. One that
// is not known yet may. Setting an ID for the first time, or dropping it, says nothing.
func (r *Remembered) ReplacedBy(h Host, id *string, unknown bool) bool {
	return h.IsPresent() && r.InstanceID != nil && (unknown || id != nil && *id != *r.InstanceID)
}

// Exists reports whether state holds a cluster.
func (m Memory) Exists() bool { return m.UID != "" }

// Recall pairs hosts with what is remembered of them, by host key. A key that
// state knows keeps its own past, whatever its address is now. The past of a key
// that is gone goes to a new key at its address, which is how a key is renamed.
func (m Memory) Recall(hosts []Host) map[string]*Remembered {
	byKey := map[string]*Remembered{}
	for i := range m.Hosts {
		byKey[m.Hosts[i].Key] = &m.Hosts[i]
	}
	out := map[string]*Remembered{}
	for _, h := range hosts {
		if r := byKey[h.Key]; r != nil && !h.Removed {
			out[h.Key] = r
		}
		delete(byKey, h.Key)
	}
	vacated := map[string]*Remembered{}
	for i := range m.Hosts {
		if r := &m.Hosts[i]; byKey[r.Key] != nil && r.Place != "" {
			vacated[strings.ToLower(r.Place)] = r
		}
	}
	for _, h := range hosts {
		if place := strings.ToLower(h.Place()); vacated[place] != nil && out[h.Key] == nil && !h.Removed {
			out[h.Key] = vacated[place]
			delete(vacated, place)
		}
	}
	return out
}
