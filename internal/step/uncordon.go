package step

import "context"

// Uncordon lifts the cordon that an interrupted run of ours left.
type Uncordon struct{ Target }

func (Uncordon) Kind() Kind                                 { return "uncordon" }
func (Uncordon) Traits() Traits                             { return Traits{Gives: GivesNothing} }
func (Uncordon) Effects() Effects                           { return Effects{EffectConfigure} }
func (Uncordon) Note() string                               { return "lift the cordon of an interrupted run" }
func (u Uncordon) Run(ctx context.Context, s Session) error { return s.Cluster.Uncordon(ctx, u.Node) }
