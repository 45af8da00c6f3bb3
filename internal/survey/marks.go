package survey

import (
	"maps"
	"slices"
	"strings"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/collection"
)

// These annotations list the labels and taints that we set on a Node. They are
// written in the same request, and only what they list is ever removed.
const (
	OwnedLabels = "cargoship/labels"
	OwnedTaints = "cargoship/taints"
)

// OurCordon is the annotation on a Node that we have cordoned.
const OurCordon = "cargoship/cordoned"

// Origin says who set a label or a taint.
type Origin int

// Theirs are those that are neither ours nor known to be automatic.
const (
	Ours Origin = iota
	Theirs
	Automatic
)

// Marks picks a Node's labels and taints by who set them.
func (n *Node) Marks(origins ...Origin) (labels map[string]string, taints []cluster.Taint) {
	for key, value := range n.Labels {
		if slices.Contains(origins, n.origin(OwnedLabels, key, key)) {
			if labels == nil {
				labels = map[string]string{}
			}
			labels[key] = value
		}
	}
	for _, t := range n.Taints {
		if slices.Contains(origins, n.origin(OwnedTaints, t.ID(), t.Key)) {
			taints = append(taints, t)
		}
	}
	return labels, taints
}

func (n *Node) origin(annotation, id, key string) Origin {
	switch {
	case slices.Contains(strings.Fields(n.Annotations[annotation]), id):
		return Ours
	case automatic(key):
		return Automatic
	}
	return Theirs
}

// automatic reports whether a label or taint is one that Kubernetes, the engine
// or a common add-on sets and lifts by itself.
func automatic(key string) bool {
	domain, name, prefixed := strings.Cut(key, "/")
	switch {
	case !prefixed:
		return strings.HasSuffix(key, "ByClusterAutoscaler") || strings.HasSuffix(key, "OfClusterAutoscaler")
	case domain == "node-role.kubernetes.io":
		return slices.Contains([]string{"control-plane", "master", "etcd"}, name)
	case domain == "topology.kubernetes.io", strings.HasSuffix(domain, "node-restriction.kubernetes.io"):
		return false
	}
	return slices.ContainsFunc([]string{"kubernetes.io", "k8s.io", "k3s.io", "rke2.io", "cattle.io", "cilium.io"}, func(owner string) bool {
		return domain == owner || strings.HasSuffix(domain, "."+owner)
	})
}

// Owning is the annotations that make these labels and taints ours.
func Owning(labels map[string]string, taints []cluster.Taint) map[string]string {
	return map[string]string{
		OwnedLabels: strings.Join(slices.Sorted(maps.Keys(labels)), " "), OwnedTaints: strings.Join(collection.Map(taints, cluster.Taint.ID), " "),
	}
}
