package step

import (
	"context"
	"slices"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/collection"
)

// Charts waits until Helm has installed the HelmCharts that a controller has applied.
type Charts struct {
	Target
	Charts []cluster.Object
	// Secret are those of a write-only manifest, any part of which Helm may quote.
	Secret []cluster.Object `json:"-"`
}

func (Charts) Kind() Kind       { return "charts" }
func (Charts) Traits() Traits   { return Traits{Waits: true, Gives: GivesNothing} }
func (Charts) Effects() Effects { return nil }

func (c Charts) Note() string {
	return "wait for Helm to install " + list(collection.Map(c.Charts, func(o cluster.Object) string { return o.Name }))
}

func (c Charts) Run(ctx context.Context, s Session) error {
	for _, chart := range c.Charts {
		if err := s.Cluster.AwaitChart(ctx, chart, slices.Contains(c.Secret, chart)); err != nil {
			return Explained{Failure: err} // the engine's journal has nothing to add
		}
	}
	s.Record.AwaitsCharts = nil
	return s.Save(ctx)
}
