package step

import (
	"context"

	"terraform-provider-cargoship/internal/record"
)

// Restored ends a restore on one controller, and with the seed in the cluster. Once all have, it is not done again.
type Restored struct {
	Target
	Seed bool
}

func (Restored) Kind() Kind       { return "restored" }
func (Restored) Traits() Traits   { return Traits{Concludes: true} }
func (Restored) Effects() Effects { return Effects{EffectRestore} }
func (Restored) Note() string     { return "record the restore" }

// Run lifts a cordon of ours, which the data may have from the middle of an apply.
func (r Restored) Run(ctx context.Context, s Session) error {
	err := s.Cluster.Uncordon(ctx, r.Node)
	if err == nil && r.Seed {
		err = s.Cluster.MarkRestored(ctx, s.Record.Restore.Name())
	}
	if err != nil {
		return err
	}
	return inOrder(ctx, s.EndRestore, s.reaching(record.Restored))
}

// Unmark has a controller forget the restore that it came from, so that the same one can be asked for again.
type Unmark struct {
	Target
	// Cluster is set when the cluster is to forget it too.
	Cluster bool
}

func (Unmark) Kind() Kind       { return "unmark" }
func (u Unmark) Traits() Traits { return Traits{Local: !u.Cluster, Gives: GivesNothing} }
func (Unmark) Effects() Effects { return Effects{EffectConfigure} }
func (Unmark) Note() string     { return "forget the last restore" }

func (u Unmark) Run(ctx context.Context, s Session) error {
	if u.Cluster {
		if err := s.Cluster.MarkRestored(ctx, ""); err != nil {
			return err
		}
	}
	s.Record.Restore = record.Restore{}
	return s.Save(ctx)
}
