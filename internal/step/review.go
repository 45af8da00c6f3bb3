package step

import (
	"encoding/json"
	"slices"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/digest"
)

// Reviewed is a step as it is kept from a plan until its apply.
type Reviewed struct {
	Kind    Kind             `json:"kind"`
	Host    string           `json:"host"`
	Node    string           `json:"node,omitempty"`
	Effects Effects          `json:"effects,omitempty"`
	Deletes []cluster.Object `json:"deletes,omitempty"`
	// Digest is that of the step's JSON.
	Digest string `json:"digest"`
}

// Review is what a review of a step covers.
func Review(s Step) Reviewed {
	fields, _ := json.Marshal(s) // steps hold nothing that it cannot write
	return Reviewed{Kind: s.Kind(), Host: s.On().Host, Node: s.On().Node, Effects: s.Effects(), Deletes: s.Traits().Deletes, Digest: digest.Sum(fields)[:16]}
}

// Is reports whether o is the very step that was reviewed.
func (r Reviewed) Is(o Reviewed) bool { return r.Kind == o.Kind && r.Digest == o.Digest }

// Covers reports whether o is the same kind of step on the same Node, and disrupts and
// deletes no more. That is all that a plan made without the hosts can promise.
func (r Reviewed) Covers(o Reviewed) bool {
	beyond := func(e Effect) bool { return (e == EffectUpgrade || Effects{e}.Disrupts()) && !r.Effects.Has(e) }
	return r.Kind == o.Kind && r.Host == o.Host && r.Node == o.Node &&
		!slices.ContainsFunc(o.Effects, beyond) && len(cluster.Without(o.Deletes, r.Deletes)) == 0
}
