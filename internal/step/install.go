package step

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/host"
	"terraform-provider-cargoship/internal/record"
)

// Install is the part of a step that gives a host its files and packages.
type Install struct {
	Version cluster.Version
	// Files are to be placed, and Stale ones removed.
	Files []host.File
	Stale []string
	// Packages are the placed files to install by Method, and Images those to load.
	Method           string
	Packages, Images []string
	// Charts are placed with the others only if Helm can first be told to keep the
	// data of Releases. Otherwise they are left to the step for manifests.
	Charts   []host.File
	Releases []string
	// Changes say how the host's files differ now.
	Changes []FileChange

	// Declared and Fixed are for the record.
	Declared string           `json:"-"`
	Fixed    []record.Setting `json:"-"`
}

// FileChange is a file that is not as it should be.
type FileChange struct {
	Path   string
	Reason record.Reason
	// Keys are the top-level keys that differ, where that is known.
	Keys []string

	// Name is the path, or what stands for it. Why says what the file is for, where nothing else would.
	Name, Why string `json:"-"`
	Diff      string `json:"-"`
	// Routine is set when the file configures nothing anew: it is a program of an upgrade, or restates what is in effect.
	Routine bool
}

func (f FileChange) String() string {
	switch {
	case f.Reason == record.WrongMode, f.Why == "" && len(f.Keys) == 0 && f.Reason != record.OutOfSync:
		return fmt.Sprintf("%s (%s)", f.Name, f.Reason)
	case f.Why != "" || len(f.Keys) > 0:
		return fmt.Sprintf("%s (%s)", f.Name, cmp.Or(f.Why, list(f.Keys)))
	}
	return f.Name
}

func (i *Install) files() []FileChange {
	if i == nil {
		return nil
	}
	return i.Changes
}

func (i *Install) describe(notes *words) {
	var names []string
	for _, f := range i.files() {
		if notes.add(f.Why != "", "write "+f.String()); f.Why == "" && !f.Routine {
			names = append(names, f.String())
		}
	}
	notes.each("update", abridged(names, 3, "more file"))
}

// prepared is i with its charts among its files, if their data is safe. The API
// may be down, and this step what mends it.
func (i *Install) prepared(ctx context.Context, s Session) *Install {
	if i == nil || len(i.Releases) == 0 || s.Cluster.ProtectReleases(ctx, i.Releases) != nil {
		return i
	}
	whole := *i
	whole.Files = slices.Concat(i.Files, i.Charts)
	return &whole
}

// run saves the record last, or images that were never loaded would count as in place.
func (i *Install) run(ctx context.Context, s Session) error {
	if i == nil {
		return nil
	}
	isPackage := func(f host.File) bool { return f.Kind == record.KindPackage }
	packages, rest := slices.Clone(i.Files), slices.DeleteFunc(slices.Clone(i.Files), isPackage)
	packages = slices.DeleteFunc(packages, func(f host.File) bool { return !isPackage(f) })
	return inOrder(ctx,
		func(ctx context.Context) error { return s.Claim(ctx, i.Files) },
		// Packages go first, so that our configuration files win over theirs.
		func(ctx context.Context) error { return s.Place(ctx, packages) },
		func(ctx context.Context) error { return s.InstallPackages(ctx, i.Method, i.Packages) },
		func(ctx context.Context) error { return s.Place(ctx, rest) },
		func(ctx context.Context) error { return s.Prune(ctx, i.Stale) },
		func(ctx context.Context) error { return s.ShareUploads(ctx, i.Files) },
		func(ctx context.Context) error { return s.LoadImages(ctx, i.Images) },
		func(ctx context.Context) error {
			s.Record.EngineVersion, s.Record.Declared, s.Record.Fixed = i.Version.String(), i.Declared, i.Fixed
			return s.Save(ctx)
		})
}
