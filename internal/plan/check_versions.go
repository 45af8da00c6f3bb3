package plan

import (
	"cmp"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/problem"
)

// maxKubeletLag is how many minor versions a kubelet may be behind an API server.
const maxKubeletLag = 3

// version is the newest that a joined host is known to have: on its disk, or running.
func (h *Host) version() cluster.Version {
	var v cluster.Version
	if h.Facts != nil {
		v = h.Facts.Engine.Version
	}
	if h.Node != nil && h.Node.Version.Compare(v) > 0 {
		v = h.Node.Version
	}
	if h.Known != nil {
		return cmp.Or(v, h.Known.Version)
	}
	return v
}

// checkVersions refuses a move that Kubernetes does not support. Neither k3s
// nor RKE2 checks that by itself.
func checkVersions(f *Fleet) (found problem.List) {
	if f.Package == nil {
		return found
	}
	to := f.Version
	moving := func(h *Host) bool { return joining(h) || h.Work.Upgrade }
	movers := f.Hosts.Where(moving)
	for _, h := range f.Hosts.Where(joined, func(h *Host) bool { return !h.version().IsZero() && h.State != cluster.Lost }) {
		from := h.version()
		gap := to.Minor - from.Minor + 100*(to.Major-from.Major)
		switch {
		case moving(h) && gap < 0:
			found.Add(problem.Downgrade.On(h.Key, "%s cannot go back to %s: a minor version is undone only by restoring a backup.", from, to))
		case moving(h) && to.Compare(from) < 0:
			found.Add(problem.PatchDowngrade.On(h.Key, "it has %s, and the package holds %s.", from, to).WarningIf(f.Spec.AllowDowngrade))
		case moving(h) && controller(h) && gap > 1:
			found.Add(problem.SkipsMinor.On(h.Key, "%s cannot go straight to %s.", from, to).Advising("Apply a package of v%d.%d first.", from.Major, from.Minor+1))
		case moving(h):
		case controller(h) && gap > 0 && movers.Any(worker) && h.State != cluster.Absent:
			found.Add(problem.KubeletAhead.On(h.Key, "this controller stays at %s, so workers (%s) cannot go to %s.", from, list(movers.Where(worker).Keys()), to))
		case controller(h) && max(gap, -gap) > 1 && movers.Any(controller):
			found.Add(problem.ServersApart.On(h.Key, "this controller stays at %s, more than a minor version from %s.", from, to))
		case worker(h) && (gap > maxKubeletLag || gap < 0) && movers.Any(controller):
			found.Add(problem.KubeletSkew.On(h.Key, "this worker stays at %s, and controllers at %s take kubelets up to %d minor versions older and none newer.",
				from, to, maxKubeletLag))
		}
	}
	return found
}
