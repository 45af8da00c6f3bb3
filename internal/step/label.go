package step

import (
	"context"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/collection"
	"terraform-provider-cargoship/internal/host"
	"terraform-provider-cargoship/internal/survey"
)

// Label gives a Node its labels and taints, and marks them as ours.
type Label struct {
	Target
	Labels map[string]string
	Taints []cluster.Taint
	// Differs is how the Node differs now.
	Differs survey.Remarking
}

func (Label) Kind() Kind       { return "label" }
func (Label) Traits() Traits   { return Traits{Gives: GivesObjects} }
func (Label) Effects() Effects { return Effects{EffectConfigure} }

// Note only counts taints, since one is a single value, its key included.
func (l Label) Note() string {
	var notes words
	for _, key := range l.Differs.SetLabels {
		notes.add(true, "set label "+key)
	}
	for _, key := range l.Differs.RemovedLabels {
		notes.add(true, "remove label "+key)
	}
	notes.add(l.Differs.RemovedTaints > 0, "remove "+count(l.Differs.RemovedTaints, "taint"))
	notes.add(l.Differs.SetTaints > 0, "set "+count(l.Differs.SetTaints, "taint"))
	notes.add(len(notes) == 0, "check its labels and taints")
	return list(notes)
}

func (l Label) Run(ctx context.Context, s Session) error {
	orNone := func(items string) *string {
		if items == "" {
			return nil
		}
		return &items
	}
	return s.Cluster.PatchNode(ctx, l.Node, func(node *survey.Node, patch *host.NodePatch) bool {
		change := node.Remark(l.Labels, l.Taints)
		patch.Spec.Taints, patch.Metadata.Labels = &change.Taints, map[string]*string{}
		for _, key := range change.SetLabels {
			patch.Metadata.Labels[key] = new(l.Labels[key])
		}
		for _, key := range change.RemovedLabels {
			patch.Metadata.Labels[key] = nil
		}
		patch.Metadata.Annotations = collection.MapValues(survey.Owning(l.Labels, l.Taints), orNone)
		return true
	})
}
