package survey

import (
	"cmp"
	_ "embed"
	"net/netip"
	"slices"
	"strings"

	"terraform-provider-cargoship/internal/collection"
)

//go:embed addresses.sh
var addressesScript string

var _ = fact(addressesScript, func(h *Host, s sections) { h.Addresses, h.Routes = parseAddresses(s), parseRoutes(s) })

// Address is a global address on one of a host's interfaces.
type Address struct {
	Interface string
	IP        netip.Addr
	// Network is invalid where the host did not say.
	Network netip.Prefix
	// Virtual is set on a tunnel, and on a bridge with no network card. It is known only on a host that has yet to join.
	Virtual bool
	// Passing is set on an IPv6 address that the host will give up.
	Passing bool
}

func parseAddresses(s sections) []Address {
	var out []Address
	virtual := strings.Fields(string(s["virtual"]))
	for _, row := range s.rows("addresses") {
		var a Address
		if len(row) > 3 && strings.HasPrefix(row[2], "inet") { // ip's form; hostname -I gives bare addresses
			a = Address{Interface: row[1], Virtual: slices.Contains(virtual, row[1])}
			a.Passing, row = slices.Contains(row, "temporary") || slices.Contains(row, "deprecated"), row[3:4]
		}
		for _, field := range row {
			address, _, _ := strings.Cut(field, "/")
			network, _ := netip.ParsePrefix(field)
			if ip, err := netip.ParseAddr(address); err == nil {
				a.IP, a.Network = ip, network.Masked()
				out = append(out, a)
			}
		}
	}
	return out
}

func parseRoutes(s sections) []netip.Prefix {
	var routes []netip.Prefix
	for heading, all := range map[string]string{"routes-4": "0.0.0.0/0", "routes-6": "::/0"} {
		for _, row := range s.rows(heading) {
			if to, err := netip.ParsePrefix(strings.Replace(row[0], "default", all, 1)); err == nil {
				routes = append(routes, to)
			}
		}
	}
	slices.SortFunc(routes, netip.Prefix.Compare)
	return routes
}

// Has reports whether address is on one of the host's interfaces.
func (h *Host) Has(address string) bool {
	ip, err := netip.ParseAddr(address)
	return err == nil && slices.ContainsFunc(h.Addresses, func(a Address) bool { return a.IP == ip })
}

// InterfaceOf is the interface that has an address, or empty where that is not known.
func (h *Host) InterfaceOf(address string) string {
	ip, _ := netip.ParseAddr(address) // no interface has one that is invalid
	return cmp.Or(collection.Find(h.Addresses, func(a Address) bool { return a.IP == ip }), &Address{}).Interface
}

// OtherFamily is the host's address of the other IP version on the interface that has this one, or empty.
func (h *Host) OtherFamily(address string) string {
	at := slices.IndexFunc(h.Addresses, func(a Address) bool { return a.IP.String() == address })
	if at < 0 {
		return ""
	}
	own, best := h.Addresses[at], Address{}
	for _, a := range h.Addresses {
		// An address alone in its network is more likely a floating one.
		better := !best.IP.IsValid() || best.Network.IsSingleIP() && !a.Network.IsSingleIP() ||
			best.Network.IsSingleIP() == a.Network.IsSingleIP() && a.IP.IsPrivate() && !best.IP.IsPrivate()
		if a.Interface == own.Interface && a.IP.Is4() != own.IP.Is4() && !a.Passing && better {
			best = a
		}
	}
	if !best.IP.IsValid() {
		return ""
	}
	return best.IP.String()
}
