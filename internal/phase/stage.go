package phase

import (
	"fmt"

	"terraform-provider-cargoship/internal/distro"
	"terraform-provider-cargoship/internal/drift"
	"terraform-provider-cargoship/internal/record"
	"terraform-provider-cargoship/internal/step"
)

// Uploads are the files that this plan sends to h.
func (h *Host) Uploads() []*distro.File {
	files := make([]*distro.File, 0, len(h.Files))
	for i := range h.Files {
		if f := &h.Files[i]; f.Reason != drift.Stale && f.Reason != drift.WrongMode && (!h.Joined || h.Work.Install || f.Want.Kind == record.KindManifest) {
			files = append(files, &f.Want)
		}
	}
	return files
}

// stageFiles sends and verifies every file before any is put to use.
func stageFiles(which func(*Host) bool) func(*View) []step.Step {
	return func(v *View) []step.Step {
		var steps []step.Step
		for _, h := range v.Hosts.Where(present, which) {
			files := h.Uploads()
			switch {
			case h.Facts == nil && !h.Joined:
				steps = append(steps, step.Step{Kind: step.Stage, Host: h.Key, Note: "upload the package's files"})
			case len(files) > 0:
				var size int64
				for _, f := range files {
					size += f.Size
				}
				steps = append(steps, step.Step{Kind: step.Stage, Host: h.Key, Note: fmt.Sprintf("upload %s (%s)", drift.Count(len(files), "file"), drift.Size(size))})
			}
		}
		return steps
	}
}
