package step

import "context"

// Snapshot saves the datastore on a controller that stays.
type Snapshot struct{ Target }

func (Snapshot) Kind() Kind                               { return "snapshot" }
func (Snapshot) Traits() Traits                           { return Traits{Gives: GivesSnapshot} }
func (Snapshot) Effects() Effects                         { return Effects{EffectSnapshot} }
func (Snapshot) Note() string                             { return "snapshot the datastore" }
func (Snapshot) Run(ctx context.Context, s Session) error { return s.Snapshot(ctx) }
