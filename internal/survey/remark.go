package survey

import (
	"maps"
	"slices"
	"strings"

	"terraform-provider-cargoship/internal/cluster"
)

// Remarking is how a Node's labels and taints must change.
type Remarking struct {
	SetLabels, RemovedLabels []string
	SetTaints, RemovedTaints int
	// Taints is the whole list that the Node should have, others' among them.
	Taints []cluster.Taint `json:"-"`
}

// Any reports whether anything differs.
func (r Remarking) Any() bool {
	return len(r.SetLabels)+len(r.RemovedLabels)+r.SetTaints+r.RemovedTaints > 0
}

// Remark compares the Node with declared labels and taints. Only ours are ever removed.
func (n *Node) Remark(labels map[string]string, taints []cluster.Taint) Remarking {
	out := Remarking{Taints: []cluster.Taint{}}
	for _, key := range slices.Sorted(maps.Keys(labels)) {
		if have, ok := n.Labels[key]; !ok || have != labels[key] {
			out.SetLabels = append(out.SetLabels, key)
		}
	}
	for _, key := range strings.Fields(n.Annotations[OwnedLabels]) {
		_, wanted := labels[key]
		if _, present := n.Labels[key]; present && !wanted {
			out.RemovedLabels = append(out.RemovedLabels, key)
		}
	}
	owned := strings.Fields(n.Annotations[OwnedTaints])
	for _, have := range n.Taints {
		i := slices.IndexFunc(taints, func(t cluster.Taint) bool { return t.ID() == have.ID() })
		switch {
		case i < 0 && slices.Contains(owned, have.ID()):
			out.RemovedTaints++
		case i < 0, taints[i].Value == have.Value:
			out.Taints = append(out.Taints, have)
		}
	}
	for _, t := range taints {
		if !slices.ContainsFunc(out.Taints, func(kept cluster.Taint) bool { return kept.ID() == t.ID() }) {
			out.Taints, out.SetTaints = append(out.Taints, t), out.SetTaints+1
		}
	}
	return out
}
