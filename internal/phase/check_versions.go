package phase

import (
	"cmp"

	"terraform-provider-cargoship/internal/cluster"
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
func checkVersions(v *View) {
	if v.Package == nil {
		return
	}
	to := v.Version
	moving := func(h *Host) bool { return joining(h) || h.Work.Upgrade }
	movers := v.Hosts.Where(moving)
	for _, h := range v.Hosts.Where(joined, func(h *Host) bool { return !h.version().IsZero() && h.State != cluster.Lost }) {
		from := h.version()
		gap := to.Minor - from.Minor + 100*(to.Major-from.Major)
		switch {
		case moving(h) && gap < 0:
			v.refusals.Addf(h.Key, "Downgrade refused", "%s cannot go back to %s: a minor version is undone only by restoring a snapshot. Use a package of %[1]s or later.", from, to)
		case moving(h) && to.Compare(from) < 0:
			problems, advice := &v.refusals, "Use a package of that version, or set allow_downgrade."
			if v.Spec.AllowDowngrade {
				problems, advice = &v.warnings, "allow_downgrade is set."
			}
			problems.Addf(h.Key, "Package is a downgrade", "it has %s, and the package holds %s. %s", from, to, advice)
		case moving(h) && controller(h) && gap > 1:
			v.refusals.Addf(h.Key, "Upgrade skips a minor version", "%s cannot go straight to %s. Apply a package of v%d.%d first.", from, to, from.Major, from.Minor+1)
		case moving(h):
		case controller(h) && gap > 0 && len(movers.Where(worker)) > 0 && h.State != cluster.Absent:
			v.refusals.Addf(h.Key, "Kubelet would be newer than an API server",
				"this controller stays at %s, so workers (%s) cannot go to %s. Let it be upgraded, or set hold_version on those workers.", from, list(movers.Where(worker).Keys()), to)
		case controller(h) && max(gap, -gap) > 1 && len(movers.Where(controller)) > 0:
			v.refusals.Addf(h.Key, "API servers would be too far apart", "this controller stays at %s, more than a minor version from %s. Let it be upgraded first.", from, to)
		case worker(h) && (gap > maxKubeletLag || gap < 0) && len(movers.Where(controller)) > 0:
			v.refusals.Addf(h.Key, "Kubelet would be outside the supported skew",
				"this worker stays at %s, and controllers at %s take kubelets up to %d minor versions older and none newer. Upgrade it first.", from, to, maxKubeletLag)
		}
	}
}
