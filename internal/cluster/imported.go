package cluster

import "slices"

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
