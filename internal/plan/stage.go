package plan

import (
	"cmp"
	"slices"

	"terraform-provider-cargoship/internal/distro"
	"terraform-provider-cargoship/internal/host"
	"terraform-provider-cargoship/internal/plan/drift"
	"terraform-provider-cargoship/internal/record"
	"terraform-provider-cargoship/internal/step"
)

// uploads are the files that this plan sends to h.
func (h *Host) uploads() []*distro.File {
	files := make([]*distro.File, 0, len(h.Files))
	for _, f := range h.Files {
		wanted := !h.Joined || h.Work.Install || f.Want.Kind == record.KindManifest || h.Work.Preload && f.Want.Kind == record.KindImage
		if f.Reason != record.Stale && f.Reason != record.WrongMode && wanted {
			files = append(files, f.Want)
		}
	}
	return files
}

// stageFiles sends and verifies every file before any is put to use.
func stageFiles(f *Fleet, h *Host) step.Step {
	uploads := h.uploads()
	if !present(h) && !h.Work.Preload || len(uploads) == 0 && (observed(h) || h.Joined) {
		return nil
	}
	files := make([]host.File, len(uploads))
	for i, want := range uploads {
		files[i] = f.fileFor(h, want)
	}
	return step.Stage{Target: f.target(h), Files: files, Trials: f.trials(h, uploads)}
}

// trials find out, before anything stops, whether a new program runs and takes a new configuration.
func (f *Fleet) trials(h *Host, uploads []*distro.File) (trials []host.Trial) {
	if !observed(h) || f.ManifestMode || h.Joined && !h.Work.Install {
		return nil
	}
	program := h.Want.Part(f.Distro.Parts(h.Role.Base())[0])
	if program != nil && slices.ContainsFunc(uploads, func(u *distro.File) bool { return u.Path == program.Path }) {
		trials = append(trials, host.Trial{Program: program.Staged(), Args: []string{"--version"}, Version: f.Version})
	}
	return append(trials, f.Distro.Vet(f.NodeOf(h), h.Want)...)
}

func (f *Fleet) fileFor(h *Host, want *distro.File) host.File {
	_, exists := h.Facts.Files[want.Path]
	return host.File{
		Path: want.Path, Kind: want.Kind, Mode: want.Mode, Size: want.Size, Source: want.Source, Keys: want.Keys,
		Secret: want.Secret, Packaged: want.Packaged != nil, Exists: exists, Public: want.Packaged != nil && !want.Packaged.Rendered && !want.Secret,
		// Only a cluster's first start takes a manifest from the engine: nothing is there yet to prune.
		Watched: want.Watched, Skip: want.Watched && (want.Secret || f.restoration != nil || !f.initialises(h)),
	}
}

func (h *Host) differs(path string) bool {
	return slices.ContainsFunc(h.Files, func(f drift.File) bool { return f.Want.Path == path })
}

func changeOf(f drift.File) step.FileChange {
	return step.FileChange{Path: f.Want.Path, Reason: f.Reason, Keys: f.Keys, Name: cmp.Or(f.Want.Shown, f.Want.Path), Why: f.Want.Why, Diff: f.Diff()}
}

// install gives a host all the files that it lacks, or that its record does not vouch for.
func (f *Fleet) install(h *Host) *step.Install {
	in := &step.Install{Version: f.Version}
	if !observed(h) {
		return in
	}
	in.Method, in.Declared, in.Fixed = string(h.Want.Method), f.Spec.Declared(h.Host), f.Distro.Fixed(f.NodeOf(h))
	in.Files, in.Changes, in.Releases = make([]host.File, 0, len(h.Files)), make([]step.FileChange, 0, len(h.Files)), f.releases(h)
	reinstalls := !h.Joined || h.Work.Upgrade
	for i := range h.Want.Files {
		want := &h.Want.Files[i]
		known, differs := h.Record().File(want.Path), h.differs(want.Path)
		if want.Kind == record.KindImage && h.Joined && (h.Work.Upgrade || differs) {
			in.Images = append(in.Images, want.Path)
		}
		switch {
		case known != nil && known.Source == want.Source && !differs:
		case h.Joined && want.Kind == record.KindManifest:
			in.Charts = append(in.Charts, f.fileFor(h, want))
		default:
			in.Files, reinstalls = append(in.Files, f.fileFor(h, want)), reinstalls || want.Kind == record.KindPackage
		}
	}
	if reinstalls {
		in.Packages = h.Want.Paths(record.KindPackage)
	}
	for _, file := range h.Files {
		if file.Reason == record.Stale {
			in.Stale = append(in.Stale, file.Want.Path)
		}
		if change := changeOf(file); file.Want.Kind != record.KindManifest {
			change.Routine = file.InEffect || h.Work.Upgrade && file.Want.Kind != record.KindConfig
			in.Changes = append(in.Changes, change)
		}
	}
	return in
}
