package plan

import (
	"slices"
	"strings"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/problem"
)

// checkLeaving refuses a removal that would take more than its own host.
func checkLeaving(f *Fleet) (found problem.List) {
	targets := f.Hosts.Where(func(h *Host) bool { return h.Leaving() && !h.Removed && (h.Facts != nil || h.State == cluster.Lost) })
	if len(targets) == 0 {
		return found
	}
	if !f.Hosts.Any(not((*Host).Leaving)) {
		found.Add(problem.EveryHostLeaves.New("Removing %s is a destroy.", list(targets.Keys())))
		return found
	}
	for _, h := range targets {
		switch {
		case f.Creating() && f.UID == "":
		case !f.serving() || f.Cluster.Nodes == nil:
			found.Add(problem.NoControllerStays.On(h.Key, "none of the controllers that stay serves the cluster."))
			continue
		}
		switch {
		case !f.wipes(h) && !f.forgets(h):
			found.Add(problem.NothingToRemove.On(h.Key, "no Node, etcd member or installed engine matches it, so nothing is done."))
		case f.forgets(h) && alive(h):
			found.Add(problem.NotLost.On(h.Key, "its Node %q is still Ready, or its etcd member healthy.", h.NodeName))
		case f.isEndpoint(h):
			found.Add(problem.IsEndpoint.On(h.Key, "load_balancer names it, so nodes and clients would lose the API."))
		}
	}
	if running := targets.Where(controller, f.wipes, alive); len(running) > 1 {
		found.Add(problem.SeveralControllersLeave.New("Controllers %s are all running.", list(running.Keys())))
	}
	return found
}

func (f *Fleet) isEndpoint(h *Host) bool {
	names := []string{h.Target.Address, h.Reached(), h.Address, h.NodeName}
	return slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(name, f.Spec.APIHost()) })
}
