package distro

import (
	"net/netip"
	"slices"
	"strings"

	"terraform-provider-cargoship/internal/problem"
)

// Ranges are a cluster's pod or service ranges, one for each family, its main family first.
type Ranges []netip.Prefix

// ParseRanges reads CIDRs as the engines take them, joined by commas. The engine reports one that is malformed.
func ParseRanges(list string) (ranges Ranges) {
	for cidr := range strings.SplitSeq(list, ",") {
		if prefix, err := netip.ParsePrefix(strings.TrimSpace(cidr)); err == nil {
			ranges = append(ranges, prefix)
		}
	}
	return ranges
}

// FamilyOf is "IPv4" or "IPv6".
func FamilyOf(address netip.Addr) string {
	if address.Is4() {
		return "IPv4"
	}
	return "IPv6"
}

// Addresses are those of the node, one for each family.
func (n Node) Addresses() []string {
	if n.SecondAddress == "" {
		return []string{n.Address}
	}
	return []string{n.Address, n.SecondAddress}
}

// Serve sets the service ranges, and has a host that we set up forward their families.
func (needs *Needs) Serve(n Node, services Ranges) {
	needs.Services = services
	if !n.Facts.Adopted() && slices.ContainsFunc(services, func(p netip.Prefix) bool { return p.Addr().Is6() }) {
		needs.Sysctl["net.ipv6.conf.all.forwarding"], needs.Sysctl["net.ipv6.conf.default.forwarding"] = "1", "1"
	}
}

// CheckNetwork refuses a new host that could not reach Services. proxied says that kube-proxy
// runs, and keys names the engine's settings for the ranges.
func CheckNetwork(n Node, services Ranges, proxied bool, keys string) (problems problem.List) {
	wrongFamily := func(format string, args ...any) {
		problems.Add(problem.WrongFamily.On(n.Host.Key, format, args...).
			Advising("Give it such an address, or set %s in engine_config to ranges of the families that it has.", keys))
	}
	if address, err := netip.ParseAddr(n.Address); err == nil && len(services) > 0 {
		switch first := services[0].Addr(); {
		case address.Is4() != first.Is4():
			wrongFamily("the cluster's first service range is %s, and its private address %s is not.", FamilyOf(first), address)
		case len(services) > 1 && n.SecondAddress == "":
			wrongFamily("the cluster is dual-stack, and the interface of %s has no %s address.", address, FamilyOf(services[1].Addr()))
		case proxied && n.Facts.Routes != nil && !slices.ContainsFunc(n.Facts.Routes, func(to netip.Prefix) bool { return to.Contains(first.Next()) }):
			problems.Add(problem.NoRoute.On(n.Host.Key, "it has no %s default route, so its pods could not reach the API at its Service.", FamilyOf(first)))
		}
	}
	if proxied && n.Facts.Kernel.NoBridgeFilter {
		problems.Add(problem.NoBridgeFilter.On(n.Host.Key, "that module is neither loaded nor installed, and Services need it."))
	}
	return problems
}
