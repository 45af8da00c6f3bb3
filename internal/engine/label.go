package engine

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/drift"
	"terraform-provider-cargoship/internal/facts"
)

// nodePatch is a JSON merge patch, in which a nil value deletes.
type nodePatch struct {
	Metadata struct {
		// ResourceVersion makes the patch fail if the Node has changed since it was read.
		ResourceVersion string             `json:"resourceVersion,omitempty"`
		Labels          map[string]*string `json:"labels,omitempty"`
		Annotations     map[string]*string `json:"annotations,omitempty"`
	} `json:"metadata"`
	Spec struct {
		Taints        *[]cluster.Taint `json:"taints,omitempty"`
		Unschedulable *bool            `json:"unschedulable,omitempty"`
	} `json:"spec"`
}

func (r *run) patchNode(ctx context.Context, name string, patch nodePatch) error {
	body, err := json.Marshal(patch)
	if err != nil {
		return final{err}
	}
	return r.leader.sh.Feed(ctx, body, "kube", "patch", "node", name, "--type=merge", "--patch-file=/dev/stdin")
}

// label sets the declared labels and taints, and marks them as ours.
func (r *run) label(ctx context.Context, m *machine) error {
	var taints []string
	for _, t := range m.Taints {
		taints = append(taints, t.ID())
	}
	listOrNone := func(items []string) *string {
		if len(items) == 0 {
			return nil
		}
		return new(strings.Join(items, " "))
	}
	return poll(ctx, r.Spec.Timeout, func(ctx context.Context) error {
		node, err := r.node(ctx, m.NodeName)
		if err != nil {
			return err
		}
		diff := drift.CompareLabels(m.Settings, node)
		var patch nodePatch
		patch.Metadata.ResourceVersion, patch.Spec.Taints = node.ResourceVersion, &diff.Taints
		patch.Metadata.Labels = map[string]*string{}
		for key, value := range diff.Set {
			patch.Metadata.Labels[key] = &value
		}
		for _, key := range diff.Remove {
			patch.Metadata.Labels[key] = nil
		}
		patch.Metadata.Annotations = map[string]*string{
			facts.OwnedLabels: listOrNone(slices.Sorted(maps.Keys(m.Labels))),
			facts.OwnedTaints: listOrNone(taints),
		}
		return r.patchNode(ctx, m.NodeName, patch)
	})
}
