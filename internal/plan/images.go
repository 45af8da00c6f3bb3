package plan

import (
	"slices"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/distro"
	"terraform-provider-cargoship/internal/host"
	"terraform-provider-cargoship/internal/plan/drift"
	"terraform-provider-cargoship/internal/problem"
	"terraform-provider-cargoship/internal/record"
	"terraform-provider-cargoship/internal/step"
)

func isNewImage(f drift.File) bool {
	return f.Want.Kind == record.KindImage && f.Reason != record.Stale && f.Reason != record.WrongMode
}

// movesDaemons reports whether a controller's turn may move pods on every node to images that are new.
func (f *Fleet) movesDaemons() bool {
	return f.restoration == nil && f.Hosts.Any(func(h *Host) bool {
		return controller(h) && h.Work.Restart && h.Work.Install && slices.ContainsFunc(h.Files, isNewImage) && f.Distro.Needs(f.NodeOf(h)).AddOns
	})
}

// withPreloads is f with each member that is to get the new images before the first controller's turn.
func (f *Fleet) withPreloads() *Fleet {
	if !f.movesDaemons() {
		return f
	}
	return f.withHosts(func(f *Fleet, h *Host) {
		// One that leaves runs its pods until all others are upgraded.
		leaves := f.wipes(h) && observed(h) && h.Joined && h.Node != nil && h.Node.Ready
		if h.Work.Preload = f.compared(h) || leaves; leaves {
			want, _ := distro.Desire(f.Distro, f.NodeOf(h)) // a package that does not suit it has no images for it
			h.Want.Files = slices.DeleteFunc(want.Files, func(file distro.File) bool { return file.Kind != record.KindImage })
			h.Files = drift.Files(h.Want.Files, h.Facts)
		}
	})
}

func preloadImages(f *Fleet, h *Host) step.Step {
	var archives []host.File
	for i, file := range h.Files {
		if h.Work.Preload && isNewImage(file) {
			archives = append(archives, f.fileFor(h, h.Files[i].Want))
		}
	}
	if len(archives) == 0 {
		return nil
	}
	return step.Images{Target: f.target(h), Archives: archives, Placed: h.Work.Install}
}

// checkImages refuses to move the add-ons of a running node that cannot be given their images.
func checkImages(f *Fleet) (found problem.List) {
	if !f.movesDaemons() || f.ManifestMode {
		return nil
	}
	for _, h := range f.Hosts.Where(not(observed), not((*Host).IsNew), func(h *Host) bool { return h.Node != nil && h.Node.Ready }) {
		why := "does not answer"
		if h.State == cluster.Paused {
			why = "is paused"
		}
		found.Add(problem.ImagesOutOfReach.On(h.Key, "it %s, and the upgrade would move its running kube-proxy and DNS pods to images that it lacks.", why))
	}
	return found
}
