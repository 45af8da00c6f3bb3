package plan

import (
	"slices"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/record"
	"terraform-provider-cargoship/internal/step"
)

// snapshot saves the datastore before it moves, or a controller is upgraded or
// removed. A resumed upgrade takes none, so that retries do not rotate out the first.
func snapshot(f *Fleet) []step.Step {
	controllers := f.Hosts.Where(controller)
	needed := controllers.Where(func(h *Host) bool { return h.Work.Upgrade || h.Member != nil && (f.wipes(h) || f.forgets(h)) })
	resumed := controllers.Where(func(h *Host) bool {
		upgraded := managed(h) && !h.Work.Upgrade && h.Facts.Engine.Version == f.Version
		return h.Work.Upgrade && h.pending() == record.Upgrading || upgraded && !needed.Any((*Host).Leaving)
	})
	moving := controllers.Where(func(h *Host) bool { return h.Work.Backup })
	if len(moving) == 0 && (len(needed) == 0 || len(resumed) > 0) || f.Leader() == nil || f.Creating() || f.restoration != nil {
		return nil
	}
	return []step.Step{f.snapshotOn(f.Leader())}
}

func (f *Fleet) snapshotOn(h *Host) step.Snapshot {
	s := step.Snapshot{Target: f.target(h), Backup: f.Spec.Backup}
	if s.Backup != nil && h.Facts.Unpackaged() {
		s.Fixed = f.Distro.Fixed(f.NodeOf(h).AsOriginal())
	}
	return s
}

// firstBackup ends a create, and any apply that names a new place or new keys, so that the settings are known to work.
func firstBackup(f *Fleet) []step.Step {
	now, was := f.Spec.Backup, f.Memory.Backup
	if now == nil || f.Leader() == nil || was != nil && was.To == now.To && slices.Equal(was.Recipients, now.Recipients) || len(snapshot(f)) > 0 {
		return nil
	}
	s := f.snapshotOn(f.Leader())
	if f.restoration != nil { // it needs its own backup until it ends
		s.Backup = &cluster.Backup{To: now.To, Recipients: now.Recipients}
	}
	return []step.Step{s}
}

// BacksUp reports whether the plan takes a backup.
func (p Plan) BacksUp() bool {
	return slices.ContainsFunc(p.Steps(), func(s step.Step) bool { return s.Effects().Has(step.EffectSnapshot) }) && p.Fleet.Spec.Backup != nil
}
