package cluster

import (
	"fmt"
	"net/netip"
	"regexp"
	"slices"
	"strings"
)

var (
	dnsLabel  = regexp.MustCompile(`^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$`)
	labelWord = regexp.MustCompile(`^[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$`)
)

// CheckName accepts a DNS label, the form of cluster and manifest names.
func CheckName(name string) error {
	if !dnsLabel.MatchString(name) {
		return fmt.Errorf("%q is not a valid name: use at most 63 lower-case letters, digits and inner hyphens", name)
	}
	return nil
}

// CheckNodeName accepts what Kubernetes takes as a node name once lower-cased.
func CheckNodeName(name string) error {
	if !isDNSName(strings.ToLower(name)) {
		return fmt.Errorf("%q is not a valid node name: use letters, digits, inner hyphens and dots", name)
	}
	return nil
}

// CheckServerName accepts an IP address or a DNS name, with no scheme or port.
func CheckServerName(name string) error {
	if CheckIP(name) == nil || isDNSName(strings.ToLower(name)) {
		return nil
	}
	return fmt.Errorf("%q is not a DNS name or an IP address: give it without a scheme, port or brackets", name)
}

// CheckSAN accepts a server name, or a wildcard for one.
func CheckSAN(name string) error { return CheckServerName(strings.TrimPrefix(name, "*.")) }

// CheckIP accepts an IPv4 or IPv6 address.
func CheckIP(address string) error {
	if ip, err := netip.ParseAddr(address); err != nil || ip.Zone() != "" {
		return fmt.Errorf("%q is not an IP address", address)
	}
	return nil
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
	if (prefixed && !isDNSName(prefix)) || !labelWord.MatchString(name) {
		return fmt.Errorf("%q is not a valid key: use an optional DNS prefix and slash, then at most 63 letters, digits and inner '-', '_' or '.'", key)
	}
	return nil
}

// CheckLabelValue accepts the value of a Kubernetes label or taint.
func CheckLabelValue(value string) error {
	if value != "" && !labelWord.MatchString(value) {
		return fmt.Errorf("%q is not a valid value: use at most 63 letters, digits and inner '-', '_' or '.'", value)
	}
	return nil
}

// IsLoopback reports whether a name or address means the machine itself.
func IsLoopback(name string) bool {
	ip, _ := netip.ParseAddr(name)
	return ip.IsLoopback() || strings.EqualFold(name, "localhost")
}
