package importer

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/collection"
	"terraform-provider-cargoship/internal/inventory"
	"terraform-provider-cargoship/internal/plan"
	"terraform-provider-cargoship/internal/problem"
	"terraform-provider-cargoship/internal/remote"
	"terraform-provider-cargoship/internal/survey"
)

// search is one import under way.
type search struct {
	Importer
	*Cluster
	// listed is set when the hosts come from an inventory.
	listed bool
	// entry is the controller that told of the cluster, and nodes what it listed.
	entry Host
	nodes []survey.Node
	// aliases are those of ssh_config, by what they stand for.
	aliases map[string][]string
}

func (s *search) probeOf(key string, h inventory.Host) cluster.Host {
	return cluster.Host{
		Key: key, Role: h.Role, Target: s.Resolve(h.Target), Resolved: s.SSHConfig.HostName(h.Target.Address),
		Hostname: h.Hostname, PrivateAddress: h.PrivateAddress,
	}
}

// findHosts asks the stated hosts, and then visits the nodes that none of them is.
func (s *search) findHosts(ctx context.Context) error {
	spec := &cluster.Spec{}
	for i, h := range s.Stated.Hosts {
		spec.Hosts = append(spec.Hosts, s.probeOf(strconv.Itoa(i), h))
	}
	s.Seen = s.Observe(ctx, spec.Hosts, nil)
	if err := s.enter(spec.Hosts); err != nil {
		return err
	}
	fleet := s.Fleet(spec)
	// Machines that prove to be a node have the first claim on it.
	member := func(h *plan.Host) bool { return h.Joined && fleet.Owns(h) && h.Node != nil }
	for _, members := range []bool{true, false} {
		for i, h := range fleet.Hosts {
			if member(h) == members {
				s.take(s.Stated.Hosts[i], h, members)
			}
		}
	}
	s.visit(ctx, slices.DeleteFunc(slices.Clone(s.nodes), func(n survey.Node) bool { return s.accounts(n.Name) }))
	return nil
}

func (s *search) accounts(node string) bool {
	return slices.ContainsFunc(s.Hosts, func(h Host) bool { return h.Node != nil && h.Node.Name == node })
}

// enter finds the controller that serves, or says why there is none.
func (s *search) enter(hosts []cluster.Host) error {
	var reasons []string
	for i, h := range hosts {
		o := s.Seen[survey.KeyOf(h.Target)]
		if o.Cluster != nil && o.Cluster.Nodes != nil {
			s.entry, s.nodes, s.Version = Host{Host: s.Stated.Hosts[i], Facts: o.Host}, o.Cluster.Nodes, o.Host.Engine.Version
			s.Memory = cluster.Memory{UID: o.Cluster.UID, Distro: o.Host.Engine.Distro, CA: o.Host.Engine.CA, Imported: &cluster.Imported{}}
			return nil
		}
		if h.Role.IsController() {
			reasons = append(reasons, h.Place()+" "+whyNotServing(o))
		}
	}
	return badID(problem.NoClusterToImport, "%s", strings.Join(reasons, "\n"))
}

func whyNotServing(o survey.Observation) string {
	switch {
	case o.Host == nil:
		return fmt.Sprintf("could not be observed: %v. Credentials and the bastion come from the provider block.", o.Err)
	case o.Host.Engine.Distro == "":
		return "has no Kubernetes engine: neither k3s, RKE2 nor a kubelet is there. Name a controller of a running cluster."
	case !o.Host.Engine.Joined && !o.Host.Engine.Controller:
		return "has no Kubernetes engine running: one is installed, and has joined no cluster. Name a controller of a running cluster."
	case !o.Host.Engine.Controller:
		return "is a worker, and only a controller can list the nodes. Name a controller."
	}
	return "is a controller, but does not serve the Kubernetes API. Start its engine, or name another controller."
}

// take adds a stated host. One that is not a member is paused, so that no apply
// installs anything on the word of an old inventory.
func (s *search) take(stated inventory.Host, h *plan.Host, member bool) {
	host := Host{Host: stated, Paused: !member}
	if h.Node != nil && !s.accounts(h.Node.Name) && (member || h.Facts == nil) {
		host.Node = h.Node
	}
	why := ""
	switch {
	case member && host.Node == nil:
		s.Warnings.Add(problem.InventoryPartSkipped.New("%s is Node %q once more, so it is left out.", h.Place(), h.NodeName))
		return
	case member:
		host.Facts = h.Facts
	case h.Facts == nil:
		why = fmt.Sprintf("it could not be observed (%v)", h.Err)
	case !s.listed:
		why = "it serves the cluster, and has no Node"
	case h.Facts.Engine.Joined:
		why = "its machine is not a node of this cluster"
	default:
		why = "its machine has not joined a cluster"
	}
	s.add(host, why)
}

func (s *search) add(h Host, whyPaused string) {
	name := cmp.Or(h.Hostname, h.Target.Address)
	if h.Node != nil {
		name = h.Node.Name
	}
	name = Key(name)
	taken := func(key string) bool {
		return slices.ContainsFunc(s.Hosts, func(o Host) bool { return o.Key == key }) ||
			h.Node == nil && slices.ContainsFunc(s.nodes, func(n survey.Node) bool { return Key(n.Name) == key })
	}
	h.Key = name
	for i := 2; taken(h.Key); i++ {
		h.Key = fmt.Sprintf("%s-%d", name, i)
	}
	s.Hosts = append(s.Hosts, h)
	if h.Paused {
		s.Warnings.Add(problem.ImportedPaused.On(h.Key, "%s.", whyPaused))
	}
}

// candidates are the ways that a node may be reached: at each of its addresses,
// as the entry controller is, or else on the provider's port. Its aliases come first if the entry has one, and otherwise last.
func (s *search) candidates(n survey.Node) []remote.Target {
	t := s.entry.Target
	if t.HostKey = ""; t.Transport == remote.Local {
		t = remote.Target{}
	}
	var out []remote.Target
	for _, port := range []int{t.Port, 0} {
		for _, address := range slices.Concat([]string{n.InternalIP}, n.Addresses) {
			t.Address, t.Port = address, port
			if cluster.CheckIP(address) == nil && !slices.ContainsFunc(out, func(o remote.Target) bool { return s.Resolve(o) == s.Resolve(t) }) {
				out = append(out, t)
			}
		}
	}
	aliases := collection.Map(s.aliasesOf(n), func(alias string) remote.Target {
		t.Address, t.Port = alias, 0
		return t
	})
	if s.SSHConfig.HostName(s.entry.Target.Address) != "" {
		out, aliases = aliases, out
	}
	if out, t.Address = append(out, aliases...), n.Name; len(out) == 0 { // it has never reported, so it is paused whatever answers
		out = append(out, t)
	}
	return out
}

// aliasesOf are the names that ssh_config has for a node: its own, and those that stand for one of its addresses.
func (s *search) aliasesOf(n survey.Node) (aliases []string) {
	if s.SSHConfig.HostName(n.Name) != "" {
		aliases = append(aliases, n.Name)
	}
	for _, address := range slices.Concat([]string{n.InternalIP, n.Name}, n.Addresses) {
		aliases = append(aliases, s.aliases[address]...)
	}
	return slices.DeleteFunc(collection.Unique(aliases), func(alias string) bool { return remote.ValidateAddress(alias) != nil })
}

// visit tries all nodes at their first candidate, the rest at their second, and so on.
func (s *search) visit(ctx context.Context, nodes []survey.Node) {
	reasons := map[string]string{}
	for round := 0; len(nodes) > 0; round++ {
		var probes []cluster.Host
		for _, n := range nodes {
			if targets := s.candidates(n); round < len(targets) && n.Addresses != nil {
				// As a worker, which is not asked for the nodes again.
				probe := s.probeOf(n.Name, inventory.Host{Role: cluster.Worker, Target: targets[round]})
				probe.Target.Guessed = probe.Resolved == ""
				probes = append(probes, probe)
			}
		}
		s.Seen = s.Observe(ctx, probes, s.Seen)
		nodes = slices.DeleteFunc(nodes, func(n survey.Node) bool {
			targets := s.candidates(n)
			if round >= len(targets) || n.Addresses == nil {
				s.add(Host{Host: inventory.Host{Target: targets[0]}, Node: &n, Paused: true}, cmp.Or(reasons[n.Name], "its Node reports no address"))
				return true
			}
			o := s.Seen[survey.KeyOf(s.Resolve(targets[round]))]
			switch {
			case o.Host == nil:
				reasons[n.Name] = cmp.Or(reasons[n.Name], fmt.Sprintf("it could not be observed at %s (%v)", targets[round].Address, o.Err))
			case o.Host.Engine.NodeName != n.Name || !survey.SameCA(o.Host.Engine.CA, s.Memory.CA):
				reasons[n.Name] = cmp.Or(reasons[n.Name], fmt.Sprintf("the machine at %s is not that Node", targets[round].Address))
			default:
				if s.add(Host{Host: inventory.Host{Target: targets[round]}, Node: &n, Facts: o.Host}, ""); s.listed {
					s.Warnings.Add(problem.NodeNotInInventory.On(Key(n.Name), "it is part of the cluster, so it was imported too."))
				}
				return true
			}
			return false
		})
	}
}
