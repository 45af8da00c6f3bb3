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
}

// Remembered is a joined host as the last run or refresh saw it.
type Remembered struct {
	Key string
	// Place is where it was reached, as Host.Place has it.
	Place          string
	NodeName       string
	PrivateAddress string
	Role           Role
}

// Exists reports whether state holds a cluster.
func (m Memory) Exists() bool { return m.UID != "" }

// Recall pairs hosts with what is remembered of them, by host key. An entry
// goes to the host at its address, so that a renamed key keeps its past, and
// otherwise to the host with its key.
func (m Memory) Recall(hosts []Host) map[string]*Remembered {
	byPlace, byKey := map[string]*Remembered{}, map[string]*Remembered{}
	for i := range m.Hosts {
		r := &m.Hosts[i]
		byPlace[strings.ToLower(r.Place)], byKey[r.Key] = r, r
	}
	out := map[string]*Remembered{}
	for _, h := range hosts {
		if r := byPlace[strings.ToLower(h.Place())]; r != nil && h.Dialable() {
			out[h.Key] = r
			delete(byKey, r.Key)
		}
	}
	for _, h := range hosts {
		if r := byKey[h.Key]; r != nil && out[h.Key] == nil {
			out[h.Key] = r
		}
	}
	return out
}
