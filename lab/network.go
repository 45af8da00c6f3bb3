package lab

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/netip"
	"path/filepath"
	"slices"
	"strings"
)

const (
	netnsDir = "/run/netns"
	// switchName names the namespace that holds the bridge. No host can have this name.
	switchName = "switch"
)

func (l *Lab) netns(host string) string { return "cargoship-lab." + l.Name + "." + host }

// Namespace is the path of a running host's network namespace.
func (l *Lab) Namespace(host string) string { return filepath.Join(netnsDir, l.netns(host)) }

// createNetwork makes the bridge and joins this machine to it. The bridge is every host's default gateway, and sits
// in a namespace that forwards nothing and has no other route: that is the air gap.
func (l *Lab) createNetwork(ctx context.Context) error {
	ns := l.netns(switchName)
	if err := run(ctx, "ip", "netns", "add", ns); err != nil {
		return err
	}
	// A new namespace inherits these settings from the machine.
	const off = `for file in ipv4/ip_forward ipv6/conf/all/forwarding; do [ ! -e /proc/sys/net/$file ] || echo 0 >/proc/sys/net/$file; done`
	if err := run(ctx, "ip", "netns", "exec", ns, "sh", "-c", off); err != nil {
		return err
	}
	link, err := l.claimSubnet(ctx)
	if err != nil {
		return err
	}
	if err := ipBatch(ctx, ns, slices.Concat(
		[]string{"link add br0 address " + macAddress(l.Subnet, gatewayByte) + " type bridge mcast_snooping 0"},
		l.bringUp("br0", l.Subnet, gatewayByte),
		[]string{"link set uplink master br0 up", "link add br1 up type bridge mcast_snooping 0"},
	)...); err != nil {
		return err
	}
	return ipBatch(ctx, "", l.bringUp(link, l.Subnet, machineByte)...)
}

// claimSubnet picks a subnet and returns the machine's link to it. The link is named after the subnet and the kernel
// refuses a second link of one name, so two processes cannot claim the same subnet, and a claim ends with its lab.
func (l *Lab) claimSubnet(ctx context.Context) (string, error) {
	routes, err := machineRoutes(ctx)
	if err != nil {
		return "", err
	}
	for _, subnet := range freeSubnets(routes) {
		link := machineLink(subnet)
		err := run(ctx, "ip", "link", "add", link, "type", "veth", "peer", "name", "uplink", "netns", l.netns(switchName))
		if err == nil {
			l.Subnet = subnet
			return link, nil
		}
		if !strings.Contains(err.Error(), "File exists") {
			return "", err
		}
	}
	return "", errors.New("every /24 of 10.213.0.0/16 and 172.29.0.0/16 is routed or taken by another lab")
}

// freeSubnets lists the candidate subnets that no route overlaps. They avoid the usual pod and service ranges.
func freeSubnets(routes []netip.Prefix) []netip.Prefix {
	var free []netip.Prefix
	for _, block := range [][2]byte{{10, 213}, {172, 29}} {
		for third := range 256 {
			subnet := netip.PrefixFrom(netip.AddrFrom4([4]byte{block[0], block[1], byte(third), 0}), 24)
			if !slices.ContainsFunc(routes, subnet.Overlaps) {
				free = append(free, subnet)
			}
		}
	}
	return free
}

// machineRoutes lists this machine's IPv4 destinations, but for default routes and the two halves that a VPN uses as one.
func machineRoutes(ctx context.Context) ([]netip.Prefix, error) {
	out, err := output(command(ctx, "ip", "-4", "-json", "route", "show", "table", "all"), "listing routes")
	if err != nil {
		return nil, err
	}
	var routes []struct {
		Dst string `json:"dst"`
	}
	if err := json.Unmarshal([]byte(out), &routes); err != nil {
		return nil, fmt.Errorf("listing routes: %w", err)
	}
	var prefixes []netip.Prefix
	for _, r := range routes {
		if addr, err := netip.ParseAddr(r.Dst); err == nil {
			prefixes = append(prefixes, netip.PrefixFrom(addr, addr.BitLen()))
		} else if p, err := netip.ParsePrefix(r.Dst); err == nil && p.Bits() > 1 {
			prefixes = append(prefixes, p)
		}
	}
	return prefixes, nil
}

// plug gives a host a fresh network namespace on the bridge.
func (l *Lab) plug(ctx context.Context, host string, addr netip.Addr) error {
	ns := l.netns(host)
	if err := run(ctx, "ip", "netns", "add", ns); err != nil {
		return err
	}
	last := lastByte(addr)
	cable := func(port, bridge, link string, subnet netip.Prefix) []string {
		return []string{
			fmt.Sprintf("link add %s type veth peer name %s address %s netns %s", port, link, macAddress(subnet, last), ns),
			fmt.Sprintf("link set %s master %s up", port, bridge),
		}
	}
	outside, inside := cable("to-"+host, "br0", "eth0", l.Subnet), append(l.bringUp("eth0", l.Subnet, last), "link set lo up")
	for _, gateway := range l.addresses(l.Subnet, gatewayByte) {
		inside = append(inside, fmt.Sprintf("route add default via %s", gateway.Addr()))
	}
	if l.SecondNetwork {
		outside, inside = append(outside, cable("2nd-"+host, "br1", "eth1", secondSubnet)...), append(inside, l.bringUp("eth1", secondSubnet, last)...)
	}
	// The hosts then reach each other by the second network only.
	if l.SecondNetwork && host != balancerHost {
		outside = append(outside, "link set to-"+host+" type bridge_slave isolated on")
	}
	if err := ipBatch(ctx, l.netns(switchName), outside...); err != nil {
		return err
	}
	return ipBatch(ctx, ns, inside...)
}

// unplug removes a host's network namespace, if it has one.
func (l *Lab) unplug(ctx context.Context, host string) error {
	if !exists(l.Namespace(host)) {
		return nil
	}
	if err := errors.Join(l.removePort(ctx, "to-"+host), l.removePort(ctx, "2nd-"+host)); err != nil {
		return err
	}
	return run(ctx, "ip", "netns", "delete", l.netns(host))
}

// removePort deletes a link of the bridge now; the kernel would get to it only some time after its namespace went.
func (l *Lab) removePort(ctx context.Context, port string) error {
	ns := l.netns(switchName)
	err := run(ctx, "ip", "-netns", ns, "link", "delete", port)
	if err != nil && run(ctx, "ip", "-netns", ns, "link", "show", port) == nil {
		return err
	}
	return nil
}

func (l *Lab) removeNetwork(ctx context.Context) error {
	namespaces, err := filepath.Glob(filepath.Join(netnsDir, l.netns("*")))
	if err != nil || len(namespaces) == 0 {
		return err
	}
	if err := l.removePort(ctx, "uplink"); err != nil {
		return err
	}
	var commands []string
	for _, path := range namespaces {
		commands = append(commands, "netns delete "+filepath.Base(path))
	}
	return ipBatch(ctx, "", commands...)
}

// ipBatch runs ip commands in a namespace, or on the machine when ns is empty.
func ipBatch(ctx context.Context, ns string, commands ...string) error {
	args := []string{"-batch", "-"}
	if ns != "" {
		args = append([]string{"-netns", ns}, args...)
	}
	cmd := command(ctx, "ip", args...)
	cmd.Stdin = strings.NewReader(strings.Join(commands, "\n") + "\n")
	_, err := output(cmd, "ip "+strings.Join(commands, "; "))
	return err
}
