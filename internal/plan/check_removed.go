package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/problem"
	"terraform-provider-cargoship/internal/survey"
)

// checkRemoved refuses a cluster with a node that no entry accounts for: a
// missing line must cost a stopped plan, never a machine.
func checkRemoved(f *Fleet) (found problem.List) {
	if f.Cluster.Nodes == nil && !f.Creating() && f.Hosts.Any(controller, observed) {
		found.Add(problem.NodesUnlisted.New("No controller served the Kubernetes API, so labels, taints and nodes that joined by other means were not compared."))
	}
	kind, strays := problem.HostDeleted, f.strays()
	switch {
	case len(strays) == 0:
		return found
	case f.Spec.AllowUnmanagedNodes:
		kind = problem.UnmanagedNodes
	case !f.Final && f.Hosts.Any((*Host).IsNew, func(h *Host) bool { return !h.Dialable() && !h.Replaced }):
		kind = problem.UnmatchedNodes
	}
	return append(found, kind.New("%s\n\n", strings.Join(strays, "\n")))
}

// strays describes the nodes that no entry accounts for. The cluster is the
// evidence where it answers, and state where it does not.
func (f *Fleet) strays() []string {
	var out []string
	add := func(what, name string, role cluster.Role, address string) {
		out = append(out, fmt.Sprintf("%s %q (%s, %s) matches no entry in hosts.", what, name, role, cmp.Or(address, "no address")))
	}
	nodes, recalled, names := map[*survey.Node]bool{}, map[*cluster.Remembered]bool{}, map[string]bool{}
	for _, h := range f.Hosts {
		nodes[h.Node], recalled[h.Known], names[h.NodeName] = true, true, true
	}
	for i := range f.Cluster.Nodes {
		if n := &f.Cluster.Nodes[i]; !nodes[n] {
			add("Node", n.Name, n.Role(), n.InternalIP)
		}
	}
	if f.Cluster.Nodes == nil {
		for i := range f.Memory.Hosts {
			if r := &f.Memory.Hosts[i]; !recalled[r] && !names[r.NodeName] {
				add("Node", r.NodeName, r.Role, r.Place)
			}
		}
		return out
	}
	// A member without a Node still counts against quorum.
	for i := range f.Cluster.Members {
		m := &f.Cluster.Members[i]
		if !f.Hosts.Any(func(h *Host) bool { return h.Member == m }) &&
			!slices.ContainsFunc(f.Cluster.Nodes, func(n survey.Node) bool { return m.Is(n.Name, n.InternalIP) }) {
			add("etcd member", m.Name, cluster.Controller, m.Address)
		}
	}
	return out
}
