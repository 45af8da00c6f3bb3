package plan

import (
	"cmp"
	"slices"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/record"
	"terraform-provider-cargoship/internal/survey"
)

// restoration is what a plan knows of the restore that it makes.
type restoration struct {
	cluster.Restore
	// begun is set once a controller has been halted for it, and loaded once the seed has the data.
	begun, loaded bool
	// stateless is set when no state holds the cluster.
	stateless bool
	// earlier is the cluster as it is before the restore, if a controller told.
	earlier *Fleet
}

// part is a host's part in the restore that it last took part in, if any.
func (h *Host) part() record.Restore { return h.recordOrEmpty().Restore }

// midRestore reports whether a restore has touched the host's data, and has not ended.
func midRestore(h *Host) bool { return h.part().Unfinished() && holdsCluster(h) }

// outlasted reports whether the cluster has gone on without a host that a restore left in its middle, as when that was lost meanwhile.
func (f *Fleet) outlasted(h *Host) bool {
	return slices.ContainsFunc(f.Hosts.Where(controller, observed, not(midRestore)), func(o *Host) bool {
		part := o.part()
		if !part.Of(h.part().Restore) {
			return o.Facts.Engine.APIReady
		}
		return !f.Hosts.Any(func(seed *Host) bool { return seed.NodeName == part.Seed && midRestore(seed) }) && part.Stage == record.Restored
	})
}

// resumes reports whether a restore has begun, and the cluster waits for its end.
func (f *Fleet) resumes() bool { return f.Hosts.Any(midRestore, not(f.outlasted)) }

// restores reports whether the configuration states a restore that is not done. Any one witness to its end is enough.
func (f *Fleet) restores() bool {
	stated := f.Spec.Restore
	if stated == nil || f.resumes() {
		return stated != nil
	}
	marked := func(h *Host) bool { return h.part().Of(*stated) && h.part().Stage == record.Restored }
	return !f.recallsRestore() && f.Cluster.RestoredFrom != stated.Name() && !f.Hosts.Any(marked)
}

func (f *Fleet) recallsRestore() bool {
	return f.Memory.Restore != nil && f.Memory.Restore.Name() == f.Spec.Restore.Name()
}

// NeedsBackup reports whether a plan must be given the backup that the configuration names.
func NeedsBackup(in Input) bool {
	return in.Spec.Restore != nil && in.Spec.Restore.From != "" && !in.ManifestMode && Identify(in).restores()
}

// restoring is the fleet without what its cluster says now, and led by the seed. Without state, the data says which cluster it is.
func restoring(earlier *Fleet) *Fleet {
	in, r := earlier.Input, &restoration{Restore: *earlier.Spec.Restore, stateless: earlier.Creating(), earlier: earlier}
	if survivor := earlier.Hosts.byKey()[r.FromHost]; r.stateless && survivor != nil {
		in.Memory = cluster.Memory{UID: earlier.UID, Distro: survivor.Facts.Engine.Distro, CA: survivor.Facts.Engine.CA}
	} else if r.stateless {
		in.Memory = cluster.Memory{UID: in.Backup.UID, Distro: in.Backup.Distro, CA: in.Backup.CA}
	}
	in.Seen = survey.Snapshot{}
	for key, o := range earlier.Seen {
		in.Seen[key] = survey.Observation{Host: o.Host, Err: o.Err}
	}
	f := Identify(in)
	f.restoration, r.begun = r, f.resumes()
	seed := f.chooseSeed()
	f.leader = slices.Index(f.Hosts, seed)
	r.loaded = r.begun && seed != nil && f.hasData(seed)
	for _, h := range f.Hosts.Where(controller, present, observed) {
		if h == seed {
			h.Facts = withManifestsOwed(h.Facts)
		} else if h.in(record.Joining) { // it has all that a controller needs but the data
			h.Joined = h.Facts.Engine.Joined
		}
	}
	return f
}

// hasData reports whether the seed can go on with what it was given. It cannot once it waits for the vote of a member that has gone since.
func (f *Fleet) hasData(seed *Host) bool {
	part := seed.part()
	if !part.Of(f.restoration.Restore) || part.Stage != record.Revived {
		return part.Of(f.restoration.Restore) && part.Stage == record.Loaded
	}
	others := f.Hosts.Where(controller, not(f.isSeed))
	votes := func(h *Host) bool { return managed(h) && h.Facts.Engine.Datastore != survey.NoDatastore }
	gone := func(h *Host) bool { return h.State == cluster.Lost || h.Replaced }
	return seed.memberUp() || slices.ContainsFunc(others, votes) || !slices.ContainsFunc(others, gone)
}

// chooseSeed prefers a controller that is in place. A machine that cannot be seen yet must not change the choice.
func (f *Fleet) chooseSeed() *Host {
	controllers := f.Hosts.Where(controller, present)
	if key := f.restoration.FromHost; key != "" {
		return controllers.byKey()[key]
	}
	chosen := func(h *Host) bool {
		return midRestore(h) && h.part().Of(f.restoration.Restore) && h.part().Seed == h.NodeName
	}
	return cmp.Or(controllers.Where(chosen).First(), controllers.Where(joined, not((*Host).IsNew)).First(), controllers.Where(joined).First(), controllers.First())
}

// withManifestsOwed is a host that vouches for none of its manifests, since the data has the objects of its own time.
func withManifestsOwed(h *survey.Host) *survey.Host {
	if h.Record == nil {
		return h
	}
	h = new(*h)
	h.Record = h.Record.Clone()
	for i := range h.Record.Manifests {
		h.Record.Manifests[i].Source = ""
	}
	return h
}

func (f *Fleet) isSeed(h *Host) bool { return h.Key == f.Leader().Key }

// holdsOldData reports whether a controller has yet to be stopped and emptied. Until the seed is loaded, all have.
func (f *Fleet) holdsOldData(h *Host) bool {
	if !observed(h) || !holdsCluster(h) {
		return false
	}
	part := h.part()
	return !f.restoration.loaded || !part.Of(f.restoration.Restore) || part.Seed != f.Leader().NodeName || part.Stage == record.Halted
}

// partOf is the part that a controller which is no node yet starts with.
func (f *Fleet) partOf(h *Host) record.Restore {
	switch {
	case f.Spec.Restore == nil || !controller(h):
		return record.Restore{}
	case f.restoration == nil:
		return record.Restore{Restore: *f.Spec.Restore, Stage: record.Restored}
	}
	return record.Restore{Restore: *f.Spec.Restore, Stage: record.Cleared, Seed: f.Leader().NodeName}
}
