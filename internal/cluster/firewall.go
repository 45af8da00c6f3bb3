package cluster

import (
	"fmt"
	"net/netip"
	"regexp"
	"strconv"
	"strings"

	"go4.org/netipx"

	"terraform-provider-cargoship/internal/redact"
)

// Ports is a port or an inclusive range of them. The zero value is every port.
type Ports struct{ Low, High uint16 }

// ParsePorts reads "443" or "30000-32767".
func ParsePorts(s string) (Ports, error) {
	first, last, isRange := strings.Cut(s, "-")
	if !isRange {
		last = first
	}
	low, errLow := strconv.ParseUint(first, 10, 16)
	high, errHigh := strconv.ParseUint(last, 10, 16)
	if errLow != nil || errHigh != nil || low == 0 || high < low {
		return Ports{}, redact.Refuse(s, `is not a port from 1 to 65535, or a range such as "30000-32767"`)
	}
	return Ports{uint16(low), uint16(high)}, nil
}

func (p Ports) String() string {
	if p.Low == p.High {
		return strconv.Itoa(int(p.Low))
	}
	return fmt.Sprintf("%d-%d", p.Low, p.High)
}

// Port is open to any source.
type Port struct {
	Ports Ports
	// Protocol is tcp or udp.
	Protocol string
}

// Addresses is an inclusive range of IP addresses. The zero value is every address.
type Addresses struct{ First, Last netip.Addr }

// ParseAddresses reads an address, a CIDR, or a range as "first-last".
func ParseAddresses(s string) (Addresses, error) {
	var r netipx.IPRange
	if prefix, err := netip.ParsePrefix(s); err == nil && prefix != prefix.Masked() {
		return Addresses{}, fmt.Errorf("%q has bits set beyond its prefix: write %s for the network, or %s for the one address", s, prefix.Masked(),
			prefix.Addr())
	} else if err == nil {
		r = netipx.RangeOfPrefix(prefix)
	} else if CheckIP(s) == nil {
		r = netipx.IPRangeFrom(netip.MustParseAddr(s), netip.MustParseAddr(s))
	} else {
		r, _ = netipx.ParseIPRange(s)
	}
	if !r.IsValid() {
		return Addresses{}, redact.Refuse(s, "is not an IP address, a CIDR such as 192.0.2.0/24, or a range such as 192.0.2.10-192.0.2.20")
	}
	return Addresses{r.From(), r.To()}, nil
}

// String is the shortest spelling that ParseAddresses reads, and empty for the zero value.
func (a Addresses) String() string {
	r := netipx.IPRangeFrom(a.First, a.Last)
	switch prefix, isPrefix := r.Prefix(); {
	case !r.IsValid():
		return ""
	case a.First == a.Last:
		return a.First.String()
	case isPrefix:
		return prefix.String()
	}
	return r.String()
}

// Prefixes are the fewest CIDRs that cover the range; the zero value has none.
func (a Addresses) Prefixes() []netip.Prefix { return netipx.IPRangeFrom(a.First, a.Last).Prefixes() }

// Action is what a firewall rule does with a packet.
type Action string

// The actions.
const (
	Allow  Action = "allow"
	Deny   Action = "deny"
	Reject Action = "reject"
)

// Direction is the traffic that a firewall rule is about.
type Direction string

// The directions.
const (
	In      Direction = "in"
	Out     Direction = "out"
	Forward Direction = "forward"
)

// Rule is a firewall rule. A field that is zero matches anything.
type Rule struct {
	Name                string
	Action              Action
	Direction           Direction
	Source, Destination Addresses
	Ports               Ports
	// Protocol is tcp, udp, sctp or dccp, and is set if Ports is.
	Protocol string
	// Ingress and Egress are set on a Forward rule: zones on firewalld, else interfaces.
	Ingress, Egress string
}

// Same reports whether one of two rules replaces the other: they have one
// name, or have none and are equal.
func (r Rule) Same(o Rule) bool { return r == o || r.Name != "" && strings.EqualFold(r.Name, o.Name) }

var (
	ruleName      = regexp.MustCompile(`^[A-Za-z0-9][-\w. ]{0,62}$`)
	interfaceName = regexp.MustCompile(`^[A-Za-z0-9][-\w.]{0,16}$`)
)

// CheckRuleName accepts what every firewall can hold in a comment.
func CheckRuleName(name string) error {
	return redact.Require(ruleName.MatchString(name), name, "is not a rule's name: use at most 63 letters, digits, spaces, '-', '_' and '.'")
}

// CheckInterface accepts the name of a network interface or a firewalld zone.
func CheckInterface(name string) error {
	return redact.Require(interfaceName.MatchString(name), name, "is not the name of an interface or a zone: use at most 17 letters, digits, '-', '_' and '.'")
}
