package survey

import (
	"encoding/hex"
	"net/netip"
	"slices"
	"strconv"
	"strings"
)

var _ = fact(`[ -n "$joined" ] || { section listeners && grep -h ' 0A ' /proc/net/tcp /proc/net/tcp6; }`, func(h *Host, s sections) {
	for _, row := range s.rows("listeners") {
		if at, ok := parseSocket(row[min(1, len(row)-1)]); ok {
			h.Listeners = append(h.Listeners, at)
		}
	}
})

// parseSocket reads an address as the kernel prints it: words in the machine's byte order, a colon and the port, all in hex.
func parseSocket(text string) (netip.AddrPort, bool) {
	address, port, _ := strings.Cut(text, ":")
	raw, errAddress := hex.DecodeString(address)
	number, errPort := strconv.ParseUint(port, 16, 16)
	for word := range slices.Chunk(raw, 4) {
		slices.Reverse(word)
	}
	ip, ok := netip.AddrFromSlice(raw)
	return netip.AddrPortFrom(ip.Unmap(), uint16(number)), ok && errAddress == nil && errPort == nil
}
