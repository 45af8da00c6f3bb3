// Package drift compares what a host should have with what it has, and renders
// the differences. It compares a named set of things and nothing else.
package drift

import (
	"maps"
	"path"
	"reflect"
	"slices"
	"strings"

	"terraform-provider-cargoship/internal/distro"
	"terraform-provider-cargoship/internal/facts"
	"terraform-provider-cargoship/internal/record"
	"terraform-provider-cargoship/internal/yamldoc"
)

// Reason says how a file differs.
type Reason string

// The reasons, spelled as in cargoship's receipts.
const (
	Missing   Reason = "missing"
	OutOfSync Reason = "out of sync"
	WrongMode Reason = "wrong mode"
	Stale     Reason = "stale"
)

// File is a file that is not as it should be.
type File struct {
	// Want has only a path and a kind when the file is stale.
	Want   distro.File
	Reason Reason
	// Have is the present content, if the probe read it.
	Have []byte
	// Keys are the top-level keys that differ, where both sides are YAML in hand.
	Keys []string
	// Secret is set when either side may hold a write-only value.
	Secret bool
	// InEffect is set when a missing file only restates what the engine runs with.
	InEffect bool
	// Edited is set when what we want is what we last wrote, so that whatever
	// else the file holds was put there on the host.
	Edited bool
}

// Files compares a host's files with those it should have. A file is stale
// only if the host's record lists it and it is of one of the given kinds.
func Files(want []distro.File, h *facts.Host, prunable ...record.Kind) []File {
	var out []File
	add := func(f File) {
		if out == nil { // where one differs, as in an upgrade, most do
			out = make([]File, 0, len(want))
		}
		out = append(out, f)
	}
	for _, w := range want {
		have, exists := h.Files[w.Path]
		switch known := h.Record.File(w.Path); {
		case !exists && w.Before != nil && (known == nil || known.Source == ""):
			add(File{
				Want: w, Reason: Missing, Have: w.Before, Keys: changedKeys(w, w.Before), Secret: w.Secret, InEffect: yamldoc.Equal(w.Before, w.Content),
			})
		case !exists:
			add(File{Want: w, Reason: Missing, Keys: w.Keys})
		case !sameContent(w, have, known):
			add(File{
				Want: w, Reason: OutOfSync, Have: have.Content, Keys: changedKeys(w, have.Content), Secret: w.Secret || known != nil && known.Secret,
				Edited: known != nil && known.Source == w.Source,
			})
		case have.Mode != w.Mode:
			add(File{Want: w, Reason: WrongMode})
		}
	}
	if h.Record == nil {
		return out
	}
	wanted := distro.Desired{Files: want}
	for _, known := range h.Record.Files {
		if slices.Contains(prunable, known.Kind) && wanted.File(known.Path) == nil {
			add(File{Want: distro.File{Path: known.Path, Kind: known.Kind}, Reason: Stale})
		}
	}
	return out
}

func changedKeys(want distro.File, have []byte) []string {
	if have == nil || path.Ext(want.Path) != ".yaml" {
		return nil
	}
	var sides [2]yamldoc.Map
	for i, text := range [][]byte{want.Content, have} {
		documents, err := yamldoc.ParseAll(text)
		if err != nil {
			return nil
		}
		sides[i] = yamldoc.Merge(documents...)
	}
	return slices.DeleteFunc(slices.Sorted(maps.Keys(yamldoc.Merge(sides[:]...))), func(key string) bool {
		return reflect.DeepEqual(sides[0][key], sides[1][key])
	})
}

func sameContent(want distro.File, have facts.File, known *record.File) bool {
	switch {
	case have.SHA256 == want.Source:
		return true
	case known != nil && known.Source == want.Source && known.SHA256 == have.SHA256:
		return true // an image, whose source is not its hash
	case have.Examined && want.Kind == record.KindImage:
		return true // an archive is named after its image, and each tool packs it its own way
	}
	return want.Content != nil && have.Content != nil && path.Ext(want.Path) == ".yaml" && yamldoc.Equal(want.Content, have.Content)
}

// Manifests names the manifests that are new, changed, dropped, or whose last
// apply did not finish.
func Manifests(want distro.Desired, files []File, r *record.Record, dropped []record.Manifest) []string {
	var names []string
	add := func(sign, file string) {
		names = append(names, sign+strings.TrimSuffix(path.Base(file), ".yaml"))
	}
	for _, w := range want.Manifests {
		switch applied := r.Manifest(w.File); {
		case applied == nil:
			add("+", w.File)
		case applied.Source != w.Source, slices.ContainsFunc(files, func(f File) bool { return f.Want.Path == w.File }):
			add("~", w.File)
		}
	}
	for _, m := range dropped {
		add("-", m.File)
	}
	return names
}

// DroppedManifests lists those in the record that are no longer wanted.
func DroppedManifests(want distro.Desired, r *record.Record) []record.Manifest {
	if r == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(r.Manifests), func(m record.Manifest) bool {
		return slices.ContainsFunc(want.Manifests, func(w record.Manifest) bool { return w.File == m.File })
	})
}
