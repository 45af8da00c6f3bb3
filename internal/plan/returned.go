package plan

import (
	"cmp"
	"slices"
	"strings"

	"terraform-provider-cargoship/internal/cluster"
)

// Returned has the keys of the absent hosts that state takes for removed, although the cluster has a Node of their name
// at their address which no other entry stands for, or stood for. Such a state is older than their return.
func Returned(in Input) (keys []string) {
	if !slices.ContainsFunc(in.Spec.Hosts, func(h cluster.Host) bool { return h.Removed && h.State == cluster.Absent }) || in.Spec.AllowUnmanagedNodes {
		return nil
	}
	f := Identify(in)
	index := indexNodes(f.Cluster.Nodes)
	for _, h := range f.Hosts.Where(func(h *Host) bool { return h.Removed && h.State == cluster.Absent }) {
		node := index.named(cmp.Or(h.Hostname, h.Key))
		if node != nil && node == index.find(cmp.Or(h.PrivateAddress, h.Reached())) &&
			!f.Hosts.Any(func(o *Host) bool { return o.Node == node }) &&
			!slices.ContainsFunc(in.Memory.Hosts, func(r cluster.Remembered) bool { return strings.EqualFold(r.NodeName, node.Name) }) {
			keys = append(keys, h.Key)
		}
	}
	return keys
}

// Unremoved is in with these hosts not taken for removed.
func (in Input) Unremoved(keys []string) Input {
	in.Spec = withRemoved(*in.Spec, func(h cluster.Host) bool { return h.Removed && !slices.Contains(keys, h.Key) })
	return in
}
