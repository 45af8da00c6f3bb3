package plan

import (
	"slices"

	"terraform-provider-cargoship/internal/backup"
	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/distro"
	"terraform-provider-cargoship/internal/record"
	"terraform-provider-cargoship/internal/step"
	"terraform-provider-cargoship/internal/survey"
)

var restorePhases = []phase{
	{"stage", "Stage files", step.Together, each(stageFiles)},
	{"prepare", "Prepare hosts", step.Together, each(prepareHost)},
	{"configure", "Configure hosts", step.Together, each(configure, joining)},
	{"fetch", "Check the data", step.OneAtATime, onSeed(fetch)},
	// No data moves until every controller has stopped, and none is loaded until all the old is out of the way.
	{"halt", "Stop controllers", step.Together, each(halt, controller, present)},
	{"set_aside", "Set data aside", step.Together, each(setAside, controller, present)},
	{"load", "Restore", step.OneAtATime, onSeed(load)},
	// Those that an interrupted run has made members are the seed's quorum.
	{"revive", "Start the cluster", step.AllAtOnce, each(revive(true), controller, present)},
	{"clear", "Clear Nodes", step.OneAtATime, onSeed(clearNodes)},
	{"abandon", "Forget lost hosts", step.Together, each(abandon)},
	{"manifests", "Apply manifests", step.OneAtATime, onSeed(applyManifests)},
	// Controllers wait for their turn as etcd's one learner by themselves.
	{"rejoin", "Bring hosts back", step.Together, each(bringBack, managed)},
	{"join_controllers", "Join controllers", step.OneAtATime, each(join, controller, joining)},
	{"manifests_rejoined", "Apply manifests", step.OneAtATime, besideSeed(applyManifests)},
	{"join_workers", "Join workers", step.Together, each(join, worker, joining)},
	{"label", "Label and taint", step.Together, each(label, present)},
	{"await", "Wait until Ready", step.Together, each(awaitNode, present)},
	{"charts", "Wait for charts", step.OneAtATime, each(awaitCharts, controller, present)},
	{"backup", "Back up", step.OneAtATime, firstBackup},
	{"record_workers", "Update records", step.Together, each(recordHost, present)},
	// The seed's unfinished record is what lets a restore resume.
	{"restored", "Update records", step.Together, besideSeed(restored)},
	{"restored_seed", "Update records", step.OneAtATime, onSeed(restored)},
}

func onSeed(stepOf func(*Fleet, *Host) step.Step) func(*Fleet) []step.Step {
	return func(f *Fleet) []step.Step { return f.stepsOf(Hosts{f.Leader()}, stepOf) }
}

func besideSeed(stepOf func(*Fleet, *Host) step.Step) func(*Fleet) []step.Step {
	return func(f *Fleet) []step.Step {
		return f.stepsOf(f.Hosts.Where(controller, present, not(f.isSeed)), stepOf)
	}
}

func (f *Fleet) source() step.Source {
	if f.Backup == nil {
		return step.Source{}
	}
	s := step.Source{Location: f.restoration.From, UID: f.Backup.UID, Taken: f.Backup.Taken, File: backup.EtcdFile}
	if f.Backup.SQLite {
		s.File = backup.SQLiteFile
	}
	return s
}

func fetch(f *Fleet, h *Host) step.Step {
	if f.restoration.loaded {
		return nil
	}
	return step.Fetch{Target: f.target(h), Source: f.source()}
}

// halt keeps the place where a host has set its data aside, while that holds the best that it has.
func halt(f *Fleet, h *Host) step.Step {
	if !f.holdsOldData(h) {
		return nil
	}
	s := step.Halt{Target: f.target(h), Part: f.partOf(h)}
	was := h.part()
	halfLoaded := f.isSeed(h) && was.Seed == h.NodeName && was.Of(s.Part.Restore) && was.Stage != record.Revived
	if was.Unfinished() && (halfLoaded || h.Facts.Engine.Datastore == survey.NoDatastore) {
		s.Part.Aside = was.Aside
	}
	return s
}

func setAside(f *Fleet, h *Host) step.Step {
	if !f.holdsOldData(h) {
		return nil
	}
	return step.SetAside{Target: f.target(h), Install: f.sync(h).Install}
}

// reconfigures reports whether a controller in place starts with other files than its engine last read.
func (f *Fleet) reconfigures(h *Host) bool {
	return h.Joined && f.follows(h) && (h.pending() != "" || h.Work.Restart)
}

func load(f *Fleet, h *Host) step.Step {
	if f.restoration.loaded {
		return nil
	}
	return step.Load{Target: f.target(h), Source: f.source(), Configure: f.reconfigures(h)}
}

// revive starts the controllers that have the restored data by then, or else those in place that are to get it.
func revive(withData bool) func(*Fleet, *Host) step.Step {
	return func(f *Fleet, h *Host) step.Step {
		seed := f.isSeed(h)
		if !seed && !managed(h) || withData != (seed || !f.holdsOldData(h) && h.Facts.Engine.Datastore != survey.NoDatastore) {
			return nil
		}
		s := step.Revive{Target: f.target(h), Seed: seed, Version: f.versionAfter(h)}
		if observed(h) {
			s.Start = f.Distro.Revive(f.NodeOf(h), distro.Revival{Seed: seed, Bare: !h.Joined, Configure: f.reconfigures(h)})
		}
		return s
	}
}

// versionAfter is the one that a host has once this plan has given it its files.
func (f *Fleet) versionAfter(h *Host) cluster.Version {
	if managed(h) && !f.follows(h) {
		return h.Facts.Engine.Version
	}
	return f.Version
}

func clearNodes(f *Fleet, seed *Host) step.Step {
	s := step.Clear{Target: f.target(seed), Spares: f.Spec.AllowUnmanagedNodes}
	for _, h := range f.Hosts {
		if f.isSeed(h) || !h.Leaving() && (h.Joined || observed(h) && h.Facts.Engine.Joined || h.State == cluster.Paused) {
			s.Survivors = append(s.Survivors, step.Survivor{Node: h.NodeName, Address: h.Address})
		} else {
			s.Vacated = append(s.Vacated, h.NodeName)
		}
	}
	if f.Backup != nil && !s.Spares && !f.Hosts.Any((*Host).IsNew) { // a new host may turn out to be any of them
		for _, n := range f.Backup.Nodes {
			if !slices.ContainsFunc(s.Survivors, func(kept step.Survivor) bool { return kept.Node == n.Name }) {
				s.Gone = append(s.Gone, n.Name)
			}
		}
	}
	return s
}

func abandon(f *Fleet, h *Host) step.Step {
	if h.State != cluster.Lost || h.Removed {
		return nil
	}
	return step.Abandon{Target: f.target(h)}
}

// bringBack rejoins a controller, or restarts a worker with the package's files. Those may be of an earlier
// version, so it is no upgrade. Pods outlive it, and no budget counts while their nodes know nothing of the data.
func bringBack(f *Fleet, h *Host) step.Step {
	if controller(h) {
		return revive(false)(f, h)
	}
	back := *h
	back.Work.Upgrade, back.Work.Resumes, back.Work.Restored = false, false, true
	s := f.restart(&back)
	s.Drain, s.Rollback = nil, nil
	return s
}

func restored(f *Fleet, h *Host) step.Step {
	return step.Restored{Target: f.target(h), Seed: f.isSeed(h)}
}

// unmark lets a restore be asked for again, once the configuration has stopped stating it.
func unmark(f *Fleet, h *Host) step.Step {
	inCluster := f.Cluster.RestoredFrom != "" && f.leader >= 0 && f.isSeed(h)
	if f.Spec.Restore != nil || !inCluster && h.part() == (record.Restore{}) {
		return nil
	}
	return step.Unmark{Target: f.target(h), Cluster: inCluster}
}
