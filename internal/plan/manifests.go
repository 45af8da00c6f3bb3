package plan

import (
	"cmp"
	"slices"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/digest"
	"terraform-provider-cargoship/internal/distro"
	"terraform-provider-cargoship/internal/record"
	"terraform-provider-cargoship/internal/step"
)

// applyManifests brings the manifests on a running controller up to date.
func applyManifests(f *Fleet, h *Host) step.Step {
	s := step.Manifests{Wanted: h.Want.Manifests}
	switch {
	case !h.Joined && !f.initialises(h), h.Joined && !observed(h):
		return nil
	case observed(h):
		s.Added, s.Changed = h.unapplied()
		s.Create, s.Update = f.objectChanges(h, slices.Concat(s.Added, s.Changed))
		f.restoreMissing(h, &s)
		for _, m := range f.dropped(h) {
			s.Dropped, s.Changes = append(s.Dropped, m.File), append(s.Changes, step.FileChange{Path: m.File, Name: m.File, Reason: record.Stale})
			if known := h.Record().File(m.File); known != nil && known.Kind == record.KindManifest && f.Distro.Prunable(m.File) {
				s.Stale = append(s.Stale, m.File)
			}
		}
		if len(s.Added)+len(s.Changed)+len(s.Dropped)+len(s.Incomplete) == 0 {
			return nil
		}
	case len(f.Spec.Manifests)+len(f.Spec.SecretManifests)+len(f.Package.Manifests)+len(f.Package.AddOns) == 0:
		return nil
	}
	for _, file := range h.Files {
		if file.Want.Kind == record.KindManifest {
			s.Files, s.Changes = append(s.Files, f.fileFor(h, file.Want)), append(s.Changes, changeOf(file))
		}
	}
	s.Target, s.Releases, s.Awaited = f.target(h), f.releases(h), f.awaitedCharts(h)
	s.Delete, s.Keep = f.undeclared(h.Record(), h.Want)
	return s
}

// unapplied lists the manifests that are new, and those that have changed or whose last apply did not finish.
func (h *Host) unapplied() (added, changed []string) {
	for _, w := range h.Want.Manifests {
		if applied := h.Record().Manifest(w.File); applied == nil {
			added = append(added, w.File)
		} else if applied.Source != w.Source || h.differs(w.File) {
			changed = append(changed, w.File)
		}
	}
	return added, changed
}

// objectChanges names the objects that these manifests bring and change. Where state does not
// have the text that was applied, as of a write-only one, all count as changed.
func (f *Fleet) objectChanges(h *Host, files []string) (create, update []cluster.Object) {
	if len(files) == 0 || !h.Joined {
		return nil, nil
	}
	var earlier []string
	for _, text := range f.Memory.Manifests {
		source := digest.Sum(text)
		if h.Record() != nil && slices.ContainsFunc(h.Record().Manifests, func(m record.Manifest) bool { return m.Source == source }) {
			earlier = append(earlier, text)
		}
	}
	for _, file := range files {
		for _, o := range cluster.Changed(string(h.Want.File(file).Content), earlier...) {
			if h.hasApplied(o) {
				update = append(update, o)
			} else {
				create = append(create, o)
			}
		}
	}
	return create, update
}

func (h *Host) hasApplied(o cluster.Object) bool {
	return h.Record() != nil && slices.ContainsFunc(h.Record().Manifests, func(m record.Manifest) bool { return slices.ContainsFunc(m.Objects, o.Same) })
}

// restoreMissing has the controller that found objects gone apply them again.
func (f *Fleet) restoreMissing(h *Host, s *step.Manifests) {
	if h.Key != f.witness {
		return
	}
	for _, m := range h.Want.Manifests {
		gone := cluster.Without(m.Objects, cluster.Without(m.Objects, f.missing))
		if s.Restore = append(s.Restore, gone...); len(gone) > 0 && !slices.Contains(s.Added, m.File) && !slices.Contains(s.Changed, m.File) {
			s.Incomplete = append(s.Incomplete, m.File)
		}
	}
}

// spared reports whether a manifest stays although nothing declares it. With no
// package to say otherwise, those of a package do, and those that an import found.
func (f *Fleet) spared(m record.Manifest, want distro.Desired) bool {
	imported := f.Memory.Imported != nil && slices.Contains(f.Memory.Imported.Manifests, m.File)
	return f.Package == nil && (m.Packaged || imported) && want.File(m.File) == nil
}

// dropped lists the manifests in a host's record that are to go.
func (f *Fleet) dropped(h *Host) []record.Manifest {
	return slices.DeleteFunc(slices.Clone(h.recordOrEmpty().Manifests), func(m record.Manifest) bool {
		return f.spared(m, h.Want) || slices.ContainsFunc(h.Want.Manifests, func(w record.Manifest) bool { return w.File == m.File })
	})
}

// undeclared lists the objects that a controller has applied and that no
// manifest declares any more: those to delete, and those that stay for their data.
func (f *Fleet) undeclared(r *record.Record, want distro.Desired) (deleted, kept []cluster.Object) {
	var had, wanted []cluster.Object
	for _, m := range want.Manifests {
		wanted = append(wanted, m.Objects...)
	}
	for _, m := range cmp.Or(r, &record.Record{}).Manifests {
		if f.spared(m, want) {
			wanted = append(wanted, m.Objects...)
		} else {
			had = slices.Concat(had, cluster.Without(m.Objects, had))
		}
	}
	for _, o := range cluster.Without(had, wanted) {
		if o.HoldsData() {
			kept = append(kept, o)
		} else {
			deleted = append(deleted, o)
		}
	}
	return deleted, kept
}

// releases names the Helm releases that a joined controller's manifests are about to upgrade.
func (f *Fleet) releases(h *Host) (names []string) {
	if !h.Joined {
		return nil
	}
	added, changed := h.unapplied()
	moving := slices.Concat(added, changed)
	for _, m := range f.dropped(h) {
		moving = append(moving, m.File)
	}
	for _, m := range slices.Concat(h.Want.Manifests, h.recordOrEmpty().Manifests) {
		for _, o := range m.Objects {
			if o.ShapesChart() && slices.Contains(moving, m.File) && !slices.Contains(names, o.Name) {
				names = append(names, o.Name)
			}
		}
	}
	return names
}
