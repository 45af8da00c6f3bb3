package step

import (
	"context"
	"errors"
	"fmt"

	"terraform-provider-cargoship/internal/backup"
	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/problem"
	"terraform-provider-cargoship/internal/record"
)

// Snapshot saves the datastore on a controller that stays.
type Snapshot struct {
	Target
	// Backup is nil when the snapshot does not leave the cluster as well.
	Backup *cluster.Backup `json:",omitempty"`
	// Fixed are the settings of a host whose record lacks them.
	Fixed []record.Setting `json:"-"`
}

func (Snapshot) Kind() Kind       { return "snapshot" }
func (Snapshot) Traits() Traits   { return Traits{Gives: GivesSnapshot} }
func (Snapshot) Effects() Effects { return Effects{EffectSnapshot} }

func (sn Snapshot) Note() string {
	if sn.Backup != nil {
		return "snapshot the datastore and back it up"
	}
	return "snapshot the datastore"
}

func (sn Snapshot) Run(ctx context.Context, s Session) error {
	if sn.Backup == nil {
		return s.Snapshot(ctx)
	}
	_, err := s.BackUp(ctx, *sn.Backup, sn.Fixed)
	if errors.Is(err, backup.ErrUnpruned) {
		s.Warn(problem.BackupsUnpruned.Because("", err))
	} else if err != nil {
		return fmt.Errorf("no backup was made, so nothing that it was for was done: %w", err)
	}
	return nil
}
