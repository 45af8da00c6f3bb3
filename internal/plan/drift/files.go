// Package drift compares what a host should have with what it has, and renders
// the differences. It compares a named set of things and nothing else.
package drift

import (
	"encoding/json"
	"maps"
	"path"
	"slices"

	"terraform-provider-cargoship/internal/digest"
	"terraform-provider-cargoship/internal/distro"
	"terraform-provider-cargoship/internal/record"
	"terraform-provider-cargoship/internal/survey"
	"terraform-provider-cargoship/internal/yamldoc"
)

// File is a file that is not as it should be.
type File struct {
	// Want has only a path and a kind when the file is stale.
	Want   *distro.File
	Reason record.Reason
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
func Files(want []distro.File, h *survey.Host, prunable ...record.Kind) []File {
	var out []File
	add := func(f File) {
		if out == nil { // where one differs, as in an upgrade, most do
			out = make([]File, 0, len(want))
		}
		out = append(out, f)
	}
	for i := range want {
		w := &want[i]
		have, exists := h.Files[w.Path]
		switch known := h.Record.File(w.Path); {
		case !exists && w.Before != nil && (known == nil || known.Source == ""):
			add(File{
				Want: w, Reason: record.Missing, Have: w.Before, Keys: changedKeys(w, survey.File{Content: w.Before}),
				Secret: w.Secret, InEffect: yamldoc.Equal(w.Before, w.Content),
			})
		case !exists:
			add(File{Want: w, Reason: record.Missing, Keys: w.Keys})
		case !sameContent(w, have, known):
			add(File{
				Want: w, Reason: record.OutOfSync, Have: have.Content, Keys: changedKeys(w, have), Secret: w.Secret || known != nil && known.Secret,
				Edited: known != nil && known.Source == w.Source,
			})
		case have.Mode != w.Mode:
			add(File{Want: w, Reason: record.WrongMode})
		}
	}
	if h.Record == nil {
		return out
	}
	wanted := distro.Desired{Files: want}
	for _, known := range h.Record.Files {
		if slices.Contains(prunable, known.Kind) && wanted.File(known.Path) == nil {
			add(File{Want: &distro.File{Path: known.Path, Kind: known.Kind}, Reason: record.Stale})
		}
	}
	return out
}

// KeysOf digests the value of each top-level key of a YAML configuration. It is nil for any other file.
func KeysOf(f distro.File) map[string]string {
	if f.Kind != record.KindConfig {
		return nil
	}
	return keysIn(f.Path, f.Content)
}

func keysIn(name string, text []byte) map[string]string {
	if text == nil || path.Ext(name) != ".yaml" {
		return nil
	}
	documents, err := yamldoc.ParseAll(text)
	if err != nil {
		return nil
	}
	keys := map[string]string{}
	for key, value := range yamldoc.Merge(documents...) {
		if spelled, _ := json.Marshal(value); value != nil { // a document has only what JSON has
			keys[key] = digest.Sum(spelled)[:8]
		}
	}
	return keys
}

func changedKeys(want *distro.File, have survey.File) []string {
	if have.Keys == nil {
		have.Keys = keysIn(want.Path, have.Content)
	}
	if have.Keys == nil {
		return nil
	}
	wanted := keysIn(want.Path, want.Content)
	names := slices.Concat(slices.Collect(maps.Keys(wanted)), slices.Collect(maps.Keys(have.Keys)))
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(key string) bool { return wanted[key] == have.Keys[key] })
}

func sameContent(want *distro.File, have survey.File, known *record.File) bool {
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
