package step

import (
	"context"
	"time"

	"terraform-provider-cargoship/internal/wait"
)

// recordGrace and the release of the locks together keep an interrupted run within five seconds.
const recordGrace = 1500 * time.Millisecond

// Record writes a host's record as that of a finished cluster, under today's name.
type Record struct {
	Target
	// Creates is set when that ends a create, and Adopts when the host is new to the configuration.
	Creates, Adopts bool
	// Uncompared is set when the package will be compared with the host only by the next plan.
	Uncompared bool
}

func (Record) Kind() Kind     { return "record" }
func (Record) Traits() Traits { return Traits{Local: true, Concludes: true, Gives: GivesNothing} }

func (r Record) Effects() Effects {
	return Effects{}.with(EffectAdopt, r.Adopts).with(EffectConfigure, !r.Adopts)
}

func (r Record) Note() string {
	switch {
	case r.Creates:
		return "mark the cluster as created"
	case r.Uncompared:
		return "adopt; the next plan compares it with the package"
	case r.Adopts:
		return "adopt"
	}
	return "record the cluster's name"
}

// Run sees its write through an interruption or a dropped connection. One that
// landed and counted as failed would leave a finished cluster with no state.
func (Record) Run(ctx context.Context, s Session) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	lasting, release := wait.Outlasting(ctx, recordGrace)
	defer release()
	s.Record.Created = true
	if err := s.Save(lasting); err == nil || lasting.Err() != nil {
		return err
	}
	return s.Save(lasting)
}
