package step

import (
	"context"
	"errors"
	"io"
	"path"
	"slices"
	"strings"
	"time"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/collection"
	"terraform-provider-cargoship/internal/host"
	"terraform-provider-cargoship/internal/record"
	"terraform-provider-cargoship/internal/wait"
)

// settleTimeout is how long a manifest may wait for something that another of
// its objects provides, such as a definition, a namespace or a webhook.
const settleTimeout = time.Minute

// Manifests brings a controller's manifests up to date. It is empty until the host has been observed.
type Manifests struct {
	Target
	// Added and Changed are the paths to apply, and Dropped those to forget.
	Added, Changed, Dropped []string
	// Incomplete are those of which only the objects to restore are applied, so that no Job of theirs runs again.
	Incomplete []string
	// Files are to be placed, and Stale ones removed.
	Files   []host.File
	Stale   []string
	Changes []FileChange
	// Create and Update are the objects whose text is new, and Restore those that someone has deleted.
	Create, Update, Restore []cluster.Object
	// Delete and Keep are the objects that no manifest declares any more.
	Delete, Keep []cluster.Object
	// Releases are the Helm releases that it may upgrade.
	Releases []string
	// Awaited are the HelmCharts that a later step, or else a later run, is to wait for.
	Awaited []cluster.Object `json:"-"`
	// Wanted are all the host's manifests, in the order of applying.
	Wanted []record.Manifest `json:"-"`
}

func (Manifests) Kind() Kind { return "manifests" }
func (m Manifests) Traits() Traits {
	return Traits{Files: m.Changes, Deletes: m.Delete, Gives: GivesObjects}
}

func (m Manifests) Effects() Effects {
	return Effects{EffectConfigure}.with(EffectDeleteObjects, len(m.Delete) > 0)
}

func (m Manifests) Note() string {
	var names, notes words
	for i, files := range [][]string{m.Added, m.Changed, m.Dropped} {
		for _, file := range files {
			names.add(true, "+~-"[i:i+1]+strings.TrimSuffix(path.Base(file), ".yaml"))
		}
	}
	notes.add(len(names)+len(m.Incomplete) == 0, "all manifests")
	notes.each("manifests", names)
	notes.each("create", few(m.Create))
	notes.each("update", few(m.Update))
	notes.each("restore", few(m.Restore))
	notes.add(len(m.Delete) > 0, "delete "+cluster.NamesOf(m.Delete))
	notes.add(len(m.Keep) > 0, "keep "+cluster.NamesOf(m.Keep))
	return strings.Join(notes, "; ")
}

// few names the first objects, and counts the rest. Those that are deleted are always named.
func few(objects []cluster.Object) []string {
	return abridged(collection.Map(objects, cluster.Object.String), 6, "more object")
}

func (m Manifests) Run(ctx context.Context, s Session) error {
	var pending []string
	s.Record.AwaitsCharts = m.Awaited
	// Objects are recorded before they exist, so that a failure cannot orphan them.
	for _, w := range m.Wanted {
		if s.Record.Manifest(w.File) == nil {
			s.Record.Manifests = append(s.Record.Manifests, record.Manifest{File: w.File, Packaged: w.Packaged})
		} else if !slices.Contains(m.Added, w.File) && !slices.Contains(m.Changed, w.File) {
			continue
		}
		pending = append(pending, w.File)
		entry := s.Record.Manifest(w.File)
		entry.Source, entry.Objects = "", slices.Concat(entry.Objects, cluster.Without(w.Objects, entry.Objects))
	}
	return inOrder(ctx,
		func(ctx context.Context) error { return s.Cluster.ProtectReleases(ctx, m.Releases) },
		func(ctx context.Context) error { return s.Claim(ctx, m.Files) },
		func(ctx context.Context) error { return s.Place(ctx, m.Files) },
		func(ctx context.Context) error { return m.applyAll(ctx, s, slices.Concat(m.Incomplete, pending)) },
		func(ctx context.Context) error { return s.Prune(ctx, m.Stale) },
		func(ctx context.Context) error { return s.DeleteObjects(ctx, m.Delete, m.Wanted) },
		func(ctx context.Context) error {
			s.Record.Manifests = slices.DeleteFunc(s.Record.Manifests, func(x record.Manifest) bool { return slices.Contains(m.Dropped, x.File) })
			for _, w := range m.Wanted {
				*s.Record.Manifest(w.File) = w
			}
			return s.Save(ctx)
		})
}

// applyAll tries the manifests in order and then again those that failed, so
// that one may depend on a later one.
func (m Manifests) applyAll(ctx context.Context, s Session, pending []string) error {
	return wait.Until(ctx, min(settleTimeout, s.Cluster.Timeout), func(ctx context.Context) error {
		var failures []error
		pending = slices.DeleteFunc(pending, func(file string) bool {
			failures = append(failures, m.apply(ctx, s, file))
			return failures[len(failures)-1] == nil
		})
		return errors.Join(failures...)
	})
}

func (m Manifests) apply(ctx context.Context, s Session, file string) error {
	if !slices.Contains(m.Incomplete, file) {
		return s.ApplyManifest(ctx, file)
	}
	content, err := s.Open(ctx, file)
	if err != nil {
		return wait.Final(err)
	}
	defer content.Close()
	text, err := io.ReadAll(content)
	if err != nil {
		return wait.Final(err)
	}
	return s.ApplyParts(ctx, file, slices.DeleteFunc(cluster.Parts(string(text)), func(p cluster.Part) bool { return !slices.ContainsFunc(m.Restore, p.Same) }))
}
