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

// The last byte of each address in a lab's /24: c1 is .11 and w1 is .21.
const (
	gatewayByte    = 1
	machineByte    = 2
	balancerByte   = 3
	controllerBase = 10
	workerBase     = 20

	maxControllers = workerBase - controllerBase - 1
	maxWorkers     = 254 - workerBase
)

const (
	netnsDir = "/run/netns"
	// switchName names the namespace that holds the bridge. No host can have this name.
	switchName = "switch"
)

func (l *Lab) netns(host string) string { return "cargoship-lab." + l.Name + "." + host }

// Namespace is the path of a running host's network namespace.
func (l *Lab) Namespace(host string) string { return filepath.Join(netnsDir, l.netns(host)) }

func (l *Lab) address(last int) netip.Addr {
	b := l.Subnet.Addr().As4()
	b[3] = byte(last)
	return netip.AddrFrom4(b)
}

func (l *Lab) assignAddresses(opts Options) {
	l.LoadBalancer = l.address(balancerByte).String()
	l.Hosts = map[string]Host{}
	for i := 1; i <= opts.Controllers; i++ {
		l.Hosts[fmt.Sprint("c", i)] = Host{Address: l.address(controllerBase + i).String(), Role: Controller}
	}
	for i := 1; i <= opts.Workers; i++ {
		l.Hosts[fmt.Sprint("w", i)] = Host{Address: l.address(workerBase + i).String(), Role: Worker}
	}
}

// createNetwork makes the bridge and joins this machine to it. The bridge is every host's default gateway, and sits
// in a namespace that forwards nothing and has no other route: that is the air gap.
func (l *Lab) createNetwork(ctx context.Context) error {
	ns := l.netns(switchName)
	if err := run(ctx, "ip", "netns", "add", ns); err != nil {
		return err
	}
	// A new namespace inherits this setting from the machine.
	if err := run(ctx, "ip", "netns", "exec", ns, "sh", "-c", "echo 0 >/proc/sys/net/ipv4/ip_forward"); err != nil {
		return err
	}
	link, err := l.claimSubnet(ctx)
	if err != nil {
		return err
	}
	if err := ipBatch(ctx, ns,
		"link add br0 address "+macAddress(l.address(gatewayByte))+" type bridge",
		fmt.Sprintf("address add %s/24 dev br0", l.address(gatewayByte)),
		"link set br0 up",
		"link set uplink master br0 up",
	); err != nil {
		return err
	}
	return ipBatch(ctx, "",
		fmt.Sprintf("address add %s/24 dev %s", l.address(machineByte), link),
		"link set "+link+" up",
	)
}

// claimSubnet picks a subnet and returns the machine's link to it. The link is named after the subnet and the kernel
// refuses a second link of one name, so two processes cannot claim the same subnet, and a claim ends with its lab.
func (l *Lab) claimSubnet(ctx context.Context) (string, error) {
	routes, err := machineRoutes(ctx)
	if err != nil {
		return "", err
	}
	for _, subnet := range freeSubnets(routes) {
		link := fmt.Sprintf("cslab%x", subnet.Addr().AsSlice()[:3])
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
	if err := ipBatch(ctx, l.netns(switchName),
		fmt.Sprintf("link add to-%s type veth peer name eth0 address %s netns %s", host, macAddress(addr), ns),
		fmt.Sprintf("link set to-%s master br0 up", host),
	); err != nil {
		return err
	}
	return ipBatch(ctx, ns,
		"link set lo up",
		fmt.Sprintf("address add %s/24 dev eth0", addr),
		"link set eth0 up",
		fmt.Sprintf("route add default via %s", l.address(gatewayByte)),
	)
}

// unplug removes a host's network namespace, if it has one.
func (l *Lab) unplug(ctx context.Context, host string) error {
	if !exists(l.Namespace(host)) {
		return nil
	}
	if err := l.removePort(ctx, "to-"+host); err != nil {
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

// macAddress follows from the IP address, so that neighbours' ARP entries stay right when a host is restarted.
func macAddress(addr netip.Addr) string {
	b := addr.As4()
	return fmt.Sprintf("02:00:%02x:%02x:%02x:%02x", b[0], b[1], b[2], b[3])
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
