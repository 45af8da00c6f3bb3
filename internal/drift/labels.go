package drift

import (
	"maps"
	"slices"
	"strings"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/facts"
)

// OurCordon is the annotation on a Node that we have cordoned.
const OurCordon = "cargoship/cordoned"

// Labels is how a Node's labels and taints must change.
type Labels struct {
	Set    map[string]string
	Remove []string
	// Taints is the whole list that the Node should have.
	Taints []cluster.Taint
	// Changes says all that in words, and is empty when nothing differs. It holds
	// no value, which may be sensitive; a taint is one value, its key included.
	Changes []string
}

// CompareLabels compares declared labels and taints with a Node's.
func CompareLabels(want cluster.Settings, node *facts.Node) Labels {
	out := Labels{Set: map[string]string{}, Taints: []cluster.Taint{}}
	for _, key := range slices.Sorted(maps.Keys(want.Labels)) {
		if have, ok := node.Labels[key]; !ok || have != want.Labels[key] {
			out.Set[key] = want.Labels[key]
			out.Changes = append(out.Changes, "set label "+key)
		}
	}
	for _, key := range strings.Fields(node.Annotations[facts.OwnedLabels]) {
		_, wanted := want.Labels[key]
		if _, present := node.Labels[key]; present && !wanted {
			out.Remove = append(out.Remove, key)
			out.Changes = append(out.Changes, "remove label "+key)
		}
	}

	removed, set := 0, 0
	owned := strings.Fields(node.Annotations[facts.OwnedTaints])
	for _, have := range node.Taints {
		i := slices.IndexFunc(want.Taints, func(t cluster.Taint) bool { return t.ID() == have.ID() })
		switch {
		case i < 0 && slices.Contains(owned, have.ID()):
			removed++
		case i < 0, want.Taints[i].Value == have.Value:
			out.Taints = append(out.Taints, have)
		}
	}
	for _, t := range want.Taints {
		if !slices.ContainsFunc(out.Taints, func(kept cluster.Taint) bool { return kept.ID() == t.ID() }) {
			out.Taints = append(out.Taints, t)
			set++
		}
	}
	if removed > 0 {
		out.Changes = append(out.Changes, "remove "+Count(removed, "taint"))
	}
	if set > 0 {
		out.Changes = append(out.Changes, "set "+Count(set, "taint"))
	}
	return out
}
