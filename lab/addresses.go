package lab

import (
	"fmt"
	"net/netip"
)

// The last byte of each of a machine's addresses: c1 is 11 and w1 is 21.
const (
	gatewayByte    = 1
	machineByte    = 2
	balancerByte   = 3
	spareByte      = 4
	controllerBase = 10
	workerBase     = 20

	maxControllers = workerBase - controllerBase - 1
	maxWorkers     = 254 - workerBase
)

// Family says which versions of IP a lab's hosts have.
type Family string

// The families. The zero value is IPv4.
const (
	IPv4 Family = "ipv4"
	Dual Family = "dual"
	IPv6 Family = "ipv6"
)

// secondSubnet is the same in every lab, since this machine is not on it.
var secondSubnet = netip.MustParsePrefix("192.168.77.0/24")

// addresses gives a machine's addresses on a network, the lab's main family first. The IPv6 network is named after the IPv4 one.
func (l *Lab) addresses(subnet netip.Prefix, last byte) []netip.Prefix {
	b := subnet.Addr().As4()
	four := netip.PrefixFrom(netip.AddrFrom4([4]byte{b[0], b[1], b[2], last}), 24)
	six := netip.PrefixFrom(netip.AddrFrom16([16]byte{0xfd, 0xc5, 0, b[0], b[1], b[2], 15: last}), 64)
	switch l.Family {
	case Dual:
		return []netip.Prefix{four, six}
	case IPv6:
		return []netip.Prefix{six}
	default:
		return []netip.Prefix{four}
	}
}

func (l *Lab) address(last byte) string { return l.addresses(l.Subnet, last)[0].Addr().String() }

func (l *Lab) assignAddresses(opts Options) {
	l.LoadBalancer, l.SpareAddress, l.Hosts = l.address(balancerByte), l.address(spareByte), map[string]Host{}
	add := func(name string, role Role, last int) {
		h := Host{Address: l.address(byte(last)), Role: role}
		if l.SecondNetwork {
			h.PrivateAddress = l.addresses(secondSubnet, byte(last))[0].Addr().String()
		}
		l.Hosts[name] = h
	}
	for i := 1; i <= opts.Controllers; i++ {
		add(fmt.Sprint("c", i), Controller, controllerBase+i)
	}
	for i := 1; i <= opts.Workers; i++ {
		add(fmt.Sprint("w", i), Worker, workerBase+i)
	}
}

func lastByte(addr netip.Addr) byte { return addr.As16()[15] }

// macAddress follows from the address, so that neighbours' entries stay right when a host is restarted.
func macAddress(subnet netip.Prefix, last byte) string {
	b := subnet.Addr().As4()
	return fmt.Sprintf("02:00:%02x:%02x:%02x:%02x", b[0], b[1], b[2], last)
}

// bringUp lists the ip commands that give a link its addresses on a network, at once.
func (l *Lab) bringUp(link string, subnet netip.Prefix, last byte) (commands []string) {
	for _, address := range l.addresses(subnet, last) {
		command := fmt.Sprintf("address add %s dev %s", address, link)
		if address.Addr().Is6() {
			command += " nodad"
		}
		commands = append(commands, command)
	}
	return append(commands, "link set "+link+" up")
}

// FreeAddress is one on the lab's network that no machine has.
func (l *Lab) FreeAddress() string { return l.address(spareByte + 1) }
