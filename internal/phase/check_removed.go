package phase

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/facts"
)

// checkRemoved refuses a cluster with a node that no entry accounts for: a
// missing line must cost a stopped plan, never a machine.
func checkRemoved(v *View) {
	if v.Cluster.Nodes == nil && !v.Creating() && len(v.Hosts.Where(controller, observed)) > 0 {
		v.warnings.Addf("", "Nodes could not be listed",
			"No controller served the Kubernetes API, so labels, taints and nodes that joined by other means were not compared.")
	}
	strays := v.strays()
	if len(strays) == 0 {
		return
	}
	p := cluster.Problem{Summary: "Host removed from the configuration but still in the cluster", Attribute: "hosts"}
	found := strings.Join(strays, "\n")
	switch {
	case v.Spec.AllowUnmanagedNodes:
		p.Summary, p.Detail = "Cluster has unmanaged nodes", found+"\n\nallow_unmanaged_nodes is set, so they are left alone."
		v.warnings.Add(p)
	case !v.Final && len(v.Hosts.Where((*Host).IsNew, func(h *Host) bool { return !h.Dialable() && !h.Replaced })) > 0:
		p.Summary = "Cluster has nodes that no entry is known to match"
		p.Detail = found + "\n\nA host whose address is not known yet may match. Apply checks again, and stops before any change if none does."
		v.warnings.Add(p)
	default:
		p.Detail = found + "\n\nNothing was changed. To remove the machine, restore its entry with state = \"absent\" and apply. " +
			"If the machine is gone, use state = \"lost\". To leave it be, set allow_unmanaged_nodes."
		v.refusals.Add(p)
	}
}

// strays describes the nodes that no entry accounts for. The cluster is the
// evidence where it answers, and state where it does not.
func (v *View) strays() []string {
	var out []string
	add := func(what, name string, role cluster.Role, address string) {
		out = append(out, fmt.Sprintf("%s %q (%s, %s) matches no entry in hosts.", what, name, role, cmp.Or(address, "no address")))
	}
	nodes, recalled, names := map[*facts.Node]bool{}, map[*cluster.Remembered]bool{}, map[string]bool{}
	for _, h := range v.Hosts {
		nodes[h.Node], recalled[h.Known], names[h.NodeName] = true, true, true
	}
	for i := range v.Cluster.Nodes {
		if n := &v.Cluster.Nodes[i]; !nodes[n] {
			add("Node", n.Name, n.Role(), n.InternalIP)
		}
	}
	if v.Cluster.Nodes == nil {
		for i := range v.Memory.Hosts {
			if r := &v.Memory.Hosts[i]; !recalled[r] && !names[r.NodeName] {
				add("Node", r.NodeName, r.Role, r.Place)
			}
		}
		return out
	}
	// A member without a Node still counts against quorum.
	for i := range v.Cluster.Members {
		m := &v.Cluster.Members[i]
		if !slices.ContainsFunc(v.Hosts, func(h *Host) bool { return h.Member == m }) &&
			!slices.ContainsFunc(v.Cluster.Nodes, func(n facts.Node) bool { return m.Is(n.Name, n.InternalIP) }) {
			add("etcd member", m.Name, cluster.Controller, m.Address)
		}
	}
	return out
}
