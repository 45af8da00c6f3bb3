package engine

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"terraform-provider-cargoship/internal/distro"
	"terraform-provider-cargoship/internal/drift"
	"terraform-provider-cargoship/internal/record"
)

// configure installs the engine on a host that is not yet a node.
func (r *run) configure(ctx context.Context, m *machine) error {
	dirs := r.Distro.Directories(r.NodeOf(m.Host))
	absent, err := r.call(ctx, m, "absent", dirs.Shared...)
	if err != nil {
		return err
	}
	m.record.Directories = union(m.record.Directories, dirs.Own, strings.Fields(string(absent)))
	if err := r.install(ctx, m); err != nil {
		return err
	}
	if err := r.save(ctx, m); err != nil {
		return err
	}
	return r.bounded(ctx, func(ctx context.Context) error { return r.Distro.Prepare(ctx, m.sh, r.NodeOf(m.Host)) })
}

// install puts all of a host's files and packages in place, and takes away
// those that it should no longer have. The caller saves the record.
func (r *run) install(ctx context.Context, m *machine) error {
	files := keep(m.Want.Files, func(f distro.File) bool {
		known := m.record.File(f.Path)
		// The engine would act on a chart at once, so until its data is safe it is left to the step for manifests.
		early := m.Joined && f.Kind == record.KindManifest && !m.protected
		return !early && (known == nil || known.Source != f.Source || m.differs(f.Path))
	})
	if err := r.claim(ctx, m, files); err != nil {
		return err
	}
	// Packages go first, so that our configuration files win over theirs.
	isPackage := func(f distro.File) bool { return f.Kind == record.KindPackage }
	if err := r.place(ctx, m, keep(files, isPackage)); err != nil {
		return err
	}
	if !m.Joined || m.Work.Upgrade || slices.ContainsFunc(files, isPackage) {
		if err := r.installPackages(ctx, m); err != nil {
			return fmt.Errorf("installing packages: %w", err)
		}
	}
	if err := r.place(ctx, m, slices.DeleteFunc(slices.Clone(files), isPackage)); err != nil {
		return err
	}
	var stale []string
	for _, f := range m.Files {
		if f.Reason == drift.Stale {
			stale = append(stale, f.Want.Path)
		}
	}
	if err := r.prune(ctx, m, stale); err != nil {
		return err
	}
	if err := r.shareUploads(ctx, m, files); err != nil {
		return fmt.Errorf("updating the cargoship CLI's list of files: %w", err)
	}
	m.version = r.Version
	m.record.EngineVersion, m.record.Declared, m.record.Fixed = r.Version.String(), r.Declared(m.Host), r.Distro.Fixed(r.NodeOf(m.Host))
	return nil
}

// claim lists files in the record before they exist, so that an uninstall
// finds them wherever a run stops, and keeps a copy of any that they replace.
func (r *run) claim(ctx context.Context, m *machine, files []distro.File) error {
	var fresh, skips []string
	for _, f := range files {
		// Only a cluster's first start takes a manifest from the engine: nothing is there yet to prune.
		if f.Watched && (m.Joined || m != r.leader || f.Secret) {
			skips = append(skips, f.Path+".skip")
		}
		if f.Watched && m.record.Manifest(f.Path) == nil && f.Packaged != nil {
			m.record.Manifests = append(m.record.Manifests, record.Manifest{File: f.Path, Packaged: true})
		}
		if m.record.File(f.Path) == nil {
			_, exists := m.Facts.Files[f.Path]
			found := exists && m.record.Adopted
			if !found || f.Kind != record.KindImage {
				fresh = append(fresh, f.Path)
			}
			m.record.Files = append(m.record.Files, record.File{Kind: f.Kind, Path: f.Path, Found: found})
		}
		// Or a run that stops after placing it would leave our keys looking like someone else's.
		entry := m.record.File(f.Path)
		entry.Keys, entry.Secret = union(entry.Keys, f.Keys), entry.Secret || f.Secret
	}
	if _, err := r.call(ctx, m, "displace", fresh...); err != nil {
		return fmt.Errorf("keeping a copy of the files to be replaced: %w", err)
	}
	if len(skips) > 0 {
		if _, err := r.call(ctx, m, "mark", skips...); err != nil {
			return fmt.Errorf("taking manifests out of the engine's hands: %w", err)
		}
	}
	return r.save(ctx, m)
}

// place moves claimed files from staging to their targets.
func (r *run) place(ctx context.Context, m *machine, files []distro.File) error {
	if len(files) == 0 {
		return nil
	}
	var args []string
	for _, f := range files {
		args = append(args, stagingName(f), f.Path, fmt.Sprintf("%o", f.Mode.Perm()))
	}
	out, err := r.call(ctx, m, "place", args...)
	if err != nil {
		return fmt.Errorf("placing files: %w", err)
	}
	words := strings.Fields(string(out))
	if len(words) != 2*len(files) {
		return fmt.Errorf("placing files: the host reported %d of %d", len(words)/2, len(files))
	}
	for i, f := range files {
		*m.record.File(f.Path) = record.File{
			Kind: f.Kind, Path: f.Path, Source: f.Source, SHA256: words[2*i], Stamp: words[2*i+1], Keys: f.Keys, Secret: f.Secret,
			Found: m.record.File(f.Path).Found,
		}
	}
	return nil
}

// prune removes files from the host and from its record.
func (r *run) prune(ctx context.Context, m *machine, paths []string) error {
	if len(paths) == 0 {
		return nil
	}
	if _, err := r.call(ctx, m, "remove_files", paths...); err != nil {
		return fmt.Errorf("removing files: %w", err)
	}
	m.record.Files = slices.DeleteFunc(m.record.Files, func(f record.File) bool { return slices.Contains(paths, f.Path) })
	return nil
}

func (r *run) installPackages(ctx context.Context, m *machine) error {
	files := m.Want.Paths(record.KindPackage)
	if len(files) == 0 {
		return nil
	}
	names, err := r.call(ctx, m, "new_packages", files...)
	if err != nil {
		return err
	}
	m.record.Method = string(m.Want.Method)
	m.record.Packages = union(m.record.Packages, strings.Fields(string(names)))
	if err := r.save(ctx, m); err != nil {
		return err
	}
	_, err = r.call(ctx, m, "job install_"+m.record.Method, files...)
	return err
}

func union(lists ...[]string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(lists...))))
}

func keep[T any](items []T, test func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !test(item) })
}
