package plan

import (
	"slices"

	"terraform-provider-cargoship/internal/cluster"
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
	return slices.ContainsFunc(f.Hosts, func(h *Host) bool {
		return controller(h) && h.Work.Restart && h.Work.Install && slices.ContainsFunc(h.Files, isNewImage) && f.Distro.Needs(f.NodeOf(h)).AddOns
	})
}

// withPreloads is f with each member that is to get the new images before the first controller's turn.
func (f *Fleet) withPreloads() *Fleet {
	if !f.movesDaemons() {
		return f
	}
	return f.withHosts(func(f *Fleet, h *Host) { h.Work.Preload = f.compared(h) })
}

func preloadImages(f *Fleet, h *Host) step.Step {
	var archives []host.File
	for i, file := range h.Files {
		if h.Work.Preload && isNewImage(file) {
			archives = append(archives, f.fileFor(h, &h.Files[i].Want))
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
	for _, h := range f.Hosts.Where(not(observed), func(h *Host) bool { return h.State == cluster.Paused && h.Node != nil && h.Node.Ready }) {
		found.Add(problem.ImagesOutOfReach.On(h.Key, "it is paused, and the upgrade would move its kube-proxy and DNS pods to images that it has not been sent."))
	}
	return found
}
