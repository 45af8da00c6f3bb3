package prepare

import (
	"maps"
	"net/netip"
	"slices"
	"strings"

	"terraform-provider-cargoship/internal/collection"
	"terraform-provider-cargoship/internal/digest"
)

// Peers are the hosts of a cluster whose addresses are known. Every host is told
// of all, so what follows from them is worked out here, once.
type Peers struct {
	// Addresses are in ascending order, and AddressDigest identifies them.
	Addresses     []netip.Addr
	AddressDigest string

	// Controllers are their private addresses. HoldAddress is set when one of them is set up for the virtual IP already.
	Controllers []netip.Addr
	HoldAddress bool

	hostsLines, hostsDigest string
}

// NewPeers takes addresses by node name, and further ones: those of dual-stack nodes, and the virtual IP.
func NewPeers(addresses map[string]netip.Addr, further ...netip.Addr) Peers {
	var lines strings.Builder
	for _, name := range slices.Sorted(maps.Keys(addresses)) {
		short, _, _ := strings.Cut(name, ".")
		lines.WriteString(strings.Join(slices.Compact([]string{addresses[name].String(), name, short}), " ") + "\n")
	}
	sorted := slices.AppendSeq(slices.Clone(further), maps.Values(addresses))
	slices.SortFunc(sorted, netip.Addr.Compare)
	spelled := collection.Map(sorted, netip.Addr.String)
	return Peers{Addresses: sorted, AddressDigest: digest.Of(spelled), hostsLines: lines.String(), hostsDigest: digest.Of(lines.String())}
}

// Has reports whether a peer has the address.
func (p Peers) Has(address netip.Addr) bool {
	_, found := slices.BinarySearchFunc(p.Addresses, address, netip.Addr.Compare)
	return found
}
