//go:build linux

package main

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"regexp"
	"slices"
	"strings"
)

var (
	defaultRoute  = regexp.MustCompile(`(?m)^(\S+)\s+00000000\s`)
	defaultRoute6 = regexp.MustCompile(`(?m)^0{32} 00 .* (eth\d+)$`)
)

func defaultInterface() (string, error) {
	route := append(defaultRoute.FindStringSubmatch(content("/proc/net/route")), defaultRoute6.FindStringSubmatch(content("/proc/net/ipv6_route"))...)
	if route == nil {
		return "", errors.New(`no default routes found in "/proc/net/route" or "/proc/net/ipv6_route"`)
	}
	return route[1], nil
}

// addressesOn gives an interface's first address of each family, IPv4 first. With no name it is the default route's.
func addressesOn(name string) (ips []string, err error) {
	if name == "" {
		if name, err = defaultInterface(); err != nil {
			return nil, err
		}
	}
	device, err := net.InterfaceByName(name)
	if err != nil {
		return nil, fmt.Errorf("unable to find interface %s: %w", name, err)
	}
	addrs, err := device.Addrs()
	for _, addr := range addrs {
		ip := netip.MustParsePrefix(addr.String()).Addr()
		if ip.IsGlobalUnicast() && !strings.Contains(families(ips), families([]string{ip.String()})) {
			ips = append(ips, ip.String())
		}
	}
	if len(ips) == 0 {
		return nil, errors.Join(fmt.Errorf("no address on %s", name), err)
	}
	return ips, nil
}

func (c *config) findAddresses() (err error) {
	if c.ips = c.split("node-ip"); len(c.ips) == 0 {
		if c.ips, err = addressesOn(c.get("flannel-iface")); err != nil {
			return err
		}
	}
	if i := slices.IndexFunc(c.ips, func(ip string) bool { return net.ParseIP(ip) == nil }); i >= 0 {
		return fmt.Errorf("invalid node-ip: invalid ip format '%s'", c.ips[i])
	}
	c.ip = c.ips[0]
	return nil
}

// families spells those of addresses or ranges in order, as in "46".
func families(list []string) (text string) {
	for _, item := range list {
		text += map[bool]string{false: "4", true: "6"}[strings.Contains(item, ":")]
	}
	return text
}

// ranges are those of cluster-cidr or service-cidr.
func (c *config) ranges(key string) []string {
	if set := c.split(key); len(set) > 0 {
		return set
	}
	return []string{map[string]string{
		"cluster-cidr4": "10.42.0.0/16", "service-cidr4": "10.43.0.0/16", "cluster-cidr6": "fd00:42::/56", "service-cidr6": "fd00:43::/112",
	}[key+families([]string{c.ip})]}
}

// loopback is of the first service range's family.
func (c *config) loopback() string {
	if families(c.ranges("service-cidr"))[0] == '6' {
		return "::1"
	}
	return "127.0.0.1"
}

// supervisorHost is where a server's own programs find it.
func (c *config) supervisorHost() string { return cmp.Or(c.get("bind-address"), c.loopback()) }

// checkFamilies takes the cluster's ranges, which an agent has from its server.
func (c *config) checkFamilies(pods, services []string) error {
	const must = "must share the same IP version (IPv4, IPv6 or dual-stack)"
	if families(pods) != families(services) {
		return fmt.Errorf("cluster-cidr: %v and service-cidr: %v, %s", pods, services, must)
	}
	if !strings.HasPrefix(families(c.ips), families(pods)) {
		return fmt.Errorf("cluster-cidr: %v and node-ip: %v, %s", pods, c.ips, must)
	}
	return nil
}

// flannelAddress is the annotation by which flannel tells the other nodes where to send pod traffic.
func (c *config) flannelAddress() (key, address string, err error) {
	ips, err := addressesOn(c.get("flannel-iface"))
	if err != nil {
		return "", "", err
	}
	return "flannel.alpha.coreos.com/public-ip" + map[string]string{"6": "v6"}[families(ips[:1])], ips[0], nil
}
