package plan

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/collection"
	"terraform-provider-cargoship/internal/problem"
	"terraform-provider-cargoship/internal/record"
	"terraform-provider-cargoship/internal/survey"
)

// networks is what the hosts' addresses tell of the networks between them.
type networks struct {
	// holders counts the hosts with each address, and sizes the different addresses in each network.
	holders map[netip.Addr]int
	sizes   map[netip.Prefix]int
	// inUse are the networks of addresses that are settled, by a join or by the configuration.
	inUse    map[netip.Prefix]bool
	balancer string
	virtual  netip.Addr
}

func networksOf(hosts Hosts, nodes []survey.Node, spec *cluster.Spec) networks {
	n := networks{map[netip.Addr]int{}, map[netip.Prefix]int{}, map[netip.Prefix]bool{}, spec.LoadBalancer, spec.VirtualIP}
	settled := map[string]bool{}
	for _, node := range nodes {
		settled[node.InternalIP] = true
	}
	for _, h := range hosts.Where(observed) {
		if settled[h.PrivateAddress] = true; h.Record() != nil && h.Facts.Engine.Joined {
			settled[h.Record().PrivateAddress] = true
		}
		own := map[netip.Prefix]bool{{}: true}
		for _, a := range h.Facts.Addresses {
			if n.holders[a.IP]++; n.holders[a.IP] == 1 && !own[a.Network] {
				own[a.Network], n.sizes[a.Network] = true, n.sizes[a.Network]+1
			}
			n.inUse[a.Network] = n.inUse[a.Network] || a.Network.IsValid() && settled[a.IP.String()]
		}
	}
	return n
}

// A tier says how likely it is that other nodes are meant to use an address.
type tier int

const (
	unusable tier = iota
	// lastResort is a tunnel that the host is dialled at.
	lastResort
	public
	sharedVirtual
	sharedPublic
	private
	sharedPrivate
)

// pluginLinks begin the names of interfaces of runtimes and network plugins, whose addresses mean nothing to other machines.
const pluginLinks = "cni flannel cali cilium docker podman kube- tunl vxlan virbr nodelocal"

func (n networks) tierOf(h *Host, a survey.Address) tier {
	shared, dialled := n.sizes[a.Network] > 1, a.IP.String() == h.Reached()
	plugin := slices.ContainsFunc(strings.Fields(pluginLinks), func(prefix string) bool { return strings.HasPrefix(a.Interface, prefix) })
	switch {
	case a.IP == n.virtual && a.Network.IsSingleIP() && !dialled:
		return unusable
	case h.PrivateInterface != "" && a.Interface != h.PrivateInterface, h.PrivateInterface == "" && plugin:
		return unusable
	case a.Passing, n.holders[a.IP] > 1, a.IP.String() == n.balancer && !dialled && a.Network.IsSingleIP():
		return lastResort
	case a.Virtual && shared:
		return sharedVirtual
	case a.Virtual && !dialled && h.PrivateInterface == "" && a.Interface != h.Facts.DefaultInterface:
		return unusable
	case a.Virtual:
		return lastResort
	case a.IP.IsPrivate() && shared:
		return sharedPrivate
	case a.IP.IsPrivate():
		return private
	case shared:
		return sharedPublic
	}
	return public
}

type candidate struct {
	survey.Address
	tier tier
	// anchor is set on a private address beside a public one. In some clouds it leads nowhere.
	anchor bool
	merit  []int
}

// candidates are the addresses at which other nodes may reach h, the best first.
func (n networks) candidates(h *Host) (all []candidate) {
	one := func(holds bool) int { return map[bool]int{true: 1}[holds] }
	for _, a := range h.Facts.Addresses {
		anchor := a.IP.IsPrivate() && slices.ContainsFunc(h.Facts.Addresses, func(o survey.Address) bool {
			return o.Interface == a.Interface && o.IP.Is4() == a.IP.Is4() && !o.IP.IsPrivate()
		})
		if t := n.tierOf(h, a); t != unusable {
			all = append(all, candidate{a, t, anchor, []int{
				one(t > lastResort && n.inUse[a.Network]), one(t >= private && !anchor), int(t), n.sizes[a.Network],
				one(a.IP.String() == h.Reached()), one(a.IP.Is4()), one(a.Interface == h.Facts.DefaultInterface),
			}})
		}
	}
	slices.SortStableFunc(all, func(a, b candidate) int { return slices.Compare(b.merit, a.merit) })
	return all
}

func (n networks) pick(h *Host) string {
	if all := n.candidates(h); len(all) > 0 {
		return all[0].IP.String()
	}
	return ""
}

// matchFamilies gives a new host an address in each family of the cluster's ranges, that of the first range first.
func matchFamilies(f *Fleet, h *Host) {
	if h.Joined || !present(h) || !observed(h) || h.Record() != nil && !h.in(record.Installing) {
		return
	}
	services, other := f.Distro.Needs(f.NodeOf(h)).Services, h.Facts.OtherFamily(h.Address)
	if ip, err := netip.ParseAddr(h.Address); err != nil || len(services) == 0 || other == "" {
		return
	} else if ip.Is4() != services[0].Addr().Is4() && h.PrivateAddress == "" {
		h.Address, other = other, h.Address
	}
	if len(services) > 1 {
		h.SecondAddress = other
	}
}

// checkAddresses says where a new host's address was a guess, and refuses where not even that can be made.
func checkAddresses(f *Fleet) (found problem.List) {
	if len(f.Hosts) == 1 {
		return nil
	}
	for _, h := range f.Hosts.Where(joining, func(h *Host) bool { return h.Facts.Bare() && h.PrivateAddress+h.PrivateInterface == "" }) {
		all := f.networks.candidates(h)
		if len(all) < 2 || f.networks.inUse[all[0].Network] {
			continue
		}
		best := all[0]
		rivals := slices.DeleteFunc(all[1:], func(c candidate) bool {
			if c.Interface == best.Interface {
				return !best.anchor || c.IP.IsPrivate() || c.IP.Is4() != best.IP.Is4()
			}
			return c.tier != best.tier && (!c.Virtual || best.tier != private)
		})
		if len(rivals) == 0 {
			continue
		}
		names := collection.Map(append([]candidate{best}, rivals...), func(c candidate) string { return fmt.Sprintf("%s on %s", c.IP, c.Interface) })
		if rivals[0].Virtual && !best.Virtual || slices.Equal(rivals[0].merit, best.merit) {
			found.Add(problem.AddressAmbiguous.On(h.Key, "other nodes might reach it at %s.", strings.Join(names, " or ")))
		} else {
			found.Add(problem.AddressGuessed.On(h.Key, "it will join at %s, and also has %s.", names[0], list(names[1:])))
		}
	}
	return found
}
