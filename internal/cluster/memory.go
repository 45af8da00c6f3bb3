package cluster

import "strings"

// Memory is what state recalls of a cluster. It is evidence for refusing a
// plan, and never a reason to act on a machine. The zero value recalls nothing.
type Memory struct {
	UID    string
	Distro string
	// CA is the cluster's certificate authority in PEM.
	CA       string
	Endpoint string
	// Hosts are those that have joined.
	Hosts []Remembered
	// Imported is set from an import until a package is applied.
	Imported *Imported
}

// Imported is what an import found on the hosts and could not put in the configuration.
type Imported struct {
	// Manifests are the files of those that an earlier state had applied.
	Manifests []string `json:"manifests,omitempty"`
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
}

// Exists reports whether state holds a cluster.
func (m Memory) Exists() bool { return m.UID != "" }

// Recall pairs hosts with what is remembered of them, by host key. An entry
// goes to the host with its key and address, else to the one at its address, so
// that a renamed key keeps its past, and else to the one with its key.
func (m Memory) Recall(hosts []Host) map[string]*Remembered {
	out, taken := map[string]*Remembered{}, map[*Remembered]bool{}
	for _, identity := range []func(key, place string) string{
		func(key, place string) string { return key + "\x00" + place },
		func(_, place string) string { return place },
		func(key, _ string) string { return key },
	} {
		index := map[string]*Remembered{}
		for i := range m.Hosts {
			if r := &m.Hosts[i]; !taken[r] {
				index[identity(r.Key, strings.ToLower(r.Place))] = r
			}
		}
		for _, h := range hosts {
			id := identity(h.Key, strings.ToLower(h.Place()))
			if r := index[id]; r != nil && id != "" && !taken[r] && out[h.Key] == nil && !h.Removed {
				out[h.Key], taken[r] = r, true
			}
		}
	}
	return out
}
