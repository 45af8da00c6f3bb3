package survey

import (
	"net/netip"
	"slices"
	"strings"
)

var _ = fact("section addresses; ip -o address show scope global || hostname -I", func(h *Host, s sections) { h.Addresses = parseAddresses(s) })

// Address is a global address on one of a host's interfaces.
type Address struct {
	Interface string
	IP        netip.Addr
}

func parseAddresses(s sections) []Address {
	var out []Address
	for _, row := range s.rows("addresses") {
		iface := ""
		if len(row) > 3 && strings.HasPrefix(row[2], "inet") { // ip's form; hostname -I gives bare addresses
			iface, row = row[1], row[3:4]
		}
		for _, field := range row {
			address, _, _ := strings.Cut(field, "/")
			if ip, err := netip.ParseAddr(address); err == nil {
				out = append(out, Address{iface, ip})
			}
		}
	}
	return out
}

// Has reports whether address is on one of the host's interfaces.
func (h *Host) Has(address string) bool {
	ip, err := netip.ParseAddr(address)
	return err == nil && slices.ContainsFunc(h.Addresses, func(a Address) bool { return a.IP == ip })
}

// PrivateAddress picks the address that other nodes should use: the best on
// iface if that is given, else the best of all. Private beats public, the
// address we dialled beats the default route's, and IPv4 beats IPv6.
func (h *Host) PrivateAddress(iface, dialled string) string {
	best, bestScore := "", -1
	for _, a := range h.Addresses {
		if (iface != "" && a.Interface != iface) || (iface == "" && isVirtual(a.Interface)) {
			continue
		}
		score := 0
		for _, merit := range []bool{a.IP.IsPrivate(), a.IP.String() == dialled, a.IP.Is4(), a.Interface == h.DefaultInterface} {
			if score *= 2; merit {
				score++
			}
		}
		if score > bestScore {
			best, bestScore = a.IP.String(), score
		}
	}
	return best
}

// isVirtual recognises the interfaces of container runtimes and network
// plugins, whose addresses mean nothing to other machines.
func isVirtual(iface string) bool {
	return slices.ContainsFunc([]string{"cni", "flannel", "cali", "cilium", "docker", "podman", "kube-", "tunl", "vxlan", "virbr", "nodelocal"},
		func(prefix string) bool { return strings.HasPrefix(iface, prefix) })
}
