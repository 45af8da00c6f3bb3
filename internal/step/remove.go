package step

import (
	"context"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/problem"
	"terraform-provider-cargoship/internal/record"
	"terraform-provider-cargoship/internal/survey"
)

// Remove takes a host out of the cluster and wipes it, once it has proved to be
// Node. From the moment its record says so, any later run finishes the job.
type Remove struct {
	Uninstall
	Membership Membership
	// Drain is nil when its pods are not evicted first.
	Drain *cluster.Drain
	Vote  *Vote `json:"-"`
	// MovesSnapshots is set when it may hold snapshots, and a controller stays to take them.
	MovesSnapshots bool
	// Volumes are the paths where it may hold volume data.
	Volumes []string `json:"-"`
	// Leftover is the record of an earlier removal, which this one finishes so that the host can join afresh.
	Leftover *record.Record `json:"-"`
}

func (Remove) Kind() Kind     { return "remove" }
func (Remove) Traits() Traits { return Traits{Departs: true, Gives: GivesVacancy} }

func (r Remove) Effects() Effects {
	return Effects{EffectWipe}.with(EffectDrain, r.Drain != nil).with(EffectDeleteNode, r.Membership.Exists())
}

func (r Remove) Note() string {
	var notes words
	notes.add(r.MovesSnapshots, "move its snapshots to a controller that stays")
	if r.Leftover != nil {
		return "finish its removal: " + list(append(notes, r.naming("wipe")))
	}
	notes.add(r.Drain != nil, "drain")
	return list(append(notes, r.Membership.note(r.Host), "wipe"))
}

func (r Remove) Run(ctx context.Context, s Session) error {
	if r.Leftover != nil {
		fresh := s.Record
		s.Record = r.Leftover.Clone()
		defer func() { s.Record = fresh }()
	}
	handOver := func(ctx context.Context) error {
		if !r.MovesSnapshots {
			return nil
		}
		return s.HandOverSnapshots(ctx, s.Cluster.Leader)
	}
	if err := inOrder(ctx, s.doing(r.proof), handOver); err != nil {
		return err
	}
	q, err := s.takeDown(ctx, r.Node, r.Drain, r.Vote, survey.Quorum.AllowsRemoval)
	if err != nil {
		return err
	}
	return inOrder(ctx, s.doing(r.spareVolumes), s.BeginRemoval, s.HoldEngine,
		// An engine stops before its Node goes, or it registers again. But a member
		// that the others cannot spare must be up to commit its own removal.
		func(ctx context.Context) error {
			if q.Holds() && !q.Spares() {
				return r.Membership.removeMember(ctx, s)
			}
			return nil
		},
		s.StopEngine, s.doing(r.Membership.ending),
		handOver, // the engine may have taken another on its schedule since
		s.doing(r.wipe))
}

func (r Remove) spareVolumes(ctx context.Context, s Session) error {
	spared, err := s.SpareVolumes(ctx, r.Volumes)
	if len(spared) > 0 {
		s.Warn(problem.VolumeDataStays.New("its removal leaves %s.", list(spared)))
	}
	return err
}
