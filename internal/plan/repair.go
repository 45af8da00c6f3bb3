package plan

import (
	"slices"

	"terraform-provider-cargoship/internal/distro"
	"terraform-provider-cargoship/internal/plan/drift"
	"terraform-provider-cargoship/internal/problem"
	"terraform-provider-cargoship/internal/record"
	"terraform-provider-cargoship/internal/step"
)

// damaged lists the files that we placed for the engine to start with, and that have gone or can no longer be run.
func (h *Host) damaged() (paths []string) {
	for _, known := range h.recordOrEmpty().Files {
		have, exists := h.Facts.Files[known.Path]
		isProgram := func(f drift.File) bool { return f.Want.Path == known.Path && f.Want.Mode&0o100 > have.Mode&0o100 }
		if known.Source != "" && known.Kind != record.KindManifest && (!exists || slices.ContainsFunc(h.Files, isProgram)) {
			paths = append(paths, known.Path)
		}
	}
	return paths
}

// unstartable reports whether a stopped host lacks a program, a unit or its configuration.
func (h *Host) unstartable() bool {
	return stopped(h) && slices.ContainsFunc(h.damaged(), func(path string) bool {
		kind := h.Record().File(path).Kind
		return kind == record.KindEngine || kind == record.KindConfig
	})
}

// checkRepairable refuses to start a host that lacks files, with nothing to put them back from. An upgrade
// brings its own, but a cluster that is down must come up as it was before its datastore can be saved.
func checkRepairable(f *Fleet) (found problem.List) {
	for _, h := range f.Hosts.Where(f.compared, (*Host).unstartable) {
		if !f.follows(h) || controller(h) && h.Work.Upgrade && h.pending() == "" && !f.serving() {
			found.Add(problem.RepairFirst.On(h.Key, "it is stopped, and lacks %s of %s.", list(h.damaged()), h.Facts.Engine.Version))
		}
	}
	return found
}

// rollback says how a restart is taken back if the host does not return from it. Files that are only repaired stay.
// So does a change that moves the datastore, and all of an upgrade but its configuration.
func (f *Fleet) rollback(h *Host, change distro.Change) *step.Rollback {
	if !h.Work.Install || h.Work.Backup {
		return nil
	}
	u := step.Rollback{Continues: h.pending() != "", WasReady: h.Node != nil && h.Node.Ready}
	if u.Continues && (h.pending() == record.Upgrading) != change.Upgrade {
		return nil
	}
	for _, file := range h.Files {
		known, kind := h.Record().File(file.Want.Path), file.Want.Kind
		switch {
		case known != nil && known.Source == file.Want.Source, file.Reason == record.WrongMode:
		case known != nil && known.Source != "" && file.Reason == record.Missing && (kind == record.KindConfig || kind == record.KindEngine):
			return nil // there is nothing to go back to
		case kind == record.KindConfig, !change.Upgrade && (kind == record.KindFile || kind == record.KindEngine):
			u.Paths = append(u.Paths, file.Want.Path)
		}
	}
	if len(u.Paths) == 0 && !u.Continues {
		return nil
	}
	if u.Start = f.Distro.RollBack(f.NodeOf(h), change); u.Start == nil {
		return nil
	}
	return &u
}
