package cluster

import (
	"net/netip"
	"regexp"
	"slices"
	"strings"

	"terraform-provider-cargoship/internal/redact"
)

var (
	dnsLabel  = regexp.MustCompile(`^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$`)
	labelWord = regexp.MustCompile(`^[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$`)
)

// CheckName accepts a DNS label, the form of cluster and manifest names.
func CheckName(name string) error {
	return redact.Require(dnsLabel.MatchString(name), name, "is not a valid name: use at most 63 lower-case letters, digits and inner hyphens")
}

// CheckNodeName accepts what Kubernetes takes as a node name once lower-cased.
func CheckNodeName(name string) error {
	return redact.Require(isDNSName(strings.ToLower(name)), name, "is not a valid node name: use letters, digits, inner hyphens and dots")
}

// CheckServerName accepts an IP address or a DNS name, with no scheme or port.
func CheckServerName(name string) error {
	ok := CheckIP(name) == nil || isDNSName(strings.ToLower(name))
	return redact.Require(ok, name, "is not a DNS name or an IP address: give it without a scheme, port or brackets")
}

// CheckSAN accepts a server name, or a wildcard for one.
func CheckSAN(name string) error { return CheckServerName(strings.TrimPrefix(name, "*.")) }

// CheckIP accepts an IPv4 or IPv6 address.
func CheckIP(address string) error {
	ip, err := netip.ParseAddr(address)
	return redact.Require(err == nil && ip.Zone() == "", address, "is not an IP address")
}

func isDNSName(name string) bool {
	return len(name) <= 253 && !slices.ContainsFunc(strings.Split(name, "."), func(part string) bool {
		return !dnsLabel.MatchString(part)
	})
}

// CheckLabelKey accepts the key of a Kubernetes label or taint.
func CheckLabelKey(key string) error {
	prefix, name, prefixed := strings.Cut(key, "/")
	if !prefixed {
		name = key
	}
	ok := (!prefixed || isDNSName(prefix)) && labelWord.MatchString(name)
	return redact.Require(ok, key, "is not a valid key: use an optional DNS prefix and slash, then at most 63 letters, digits and inner '-', '_' or '.'")
}

// CheckLabelValue accepts the value of a Kubernetes label or taint.
func CheckLabelValue(value string) error {
	ok := value == "" || labelWord.MatchString(value)
	return redact.Require(ok, value, "is not a valid value: use at most 63 letters, digits and inner '-', '_' or '.'")
}

// IsLoopback reports whether a name or address means the machine itself.
func IsLoopback(name string) bool {
	ip, _ := netip.ParseAddr(name)
	return ip.IsLoopback() || strings.EqualFold(name, "localhost")
}
