package phase

import (
	"slices"
	"strings"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/facts"
	"terraform-provider-cargoship/internal/record"
)

// inCluster reports whether the cluster holds a Node or a member for h.
func inCluster(h *Host) bool { return h.Node != nil || h.Member != nil }

func alive(h *Host) bool { return h.Node != nil && h.Node.Ready || h.Member != nil && h.Member.Healthy }

// wipes reports whether h is marked absent, and proves to be ours.
func (v *View) wipes(h *Host) bool { return h.State == cluster.Absent && v.Owns(h) }

// forgets reports whether only h's place in the cluster is left to remove.
func (v *View) forgets(h *Host) bool {
	return inCluster(h) && (h.State == cluster.Lost || h.State == cluster.Absent && h.Facts != nil && !v.Owns(h))
}

// checkLeaving refuses a removal that would take more than its own host.
func checkLeaving(v *View) {
	targets := v.Hosts.Where(func(h *Host) bool { return h.Leaving() && !h.Removed && (h.Facts != nil || h.State == cluster.Lost) })
	if len(targets) == 0 {
		return
	}
	if len(v.Hosts.Where(not((*Host).Leaving))) == 0 {
		v.refusals.Addf("", "Every host would be removed", "Removing %s is a destroy. Apply on_destroy = \"uninstall\", and destroy the resource.", list(targets.Keys()))
		return
	}
	for _, h := range targets {
		switch {
		case v.Creating() && v.UID == "":
		case !v.serving() || v.Cluster.Nodes == nil:
			v.refusals.Addf(h.Key, "No controller stays to carry out the removal",
				"none of the controllers that stay serves the cluster. Bring one back, or keep this host. If etcd has lost its quorum, %s", v.recovery())
			continue
		}
		switch {
		case !v.wipes(h) && !v.forgets(h):
			v.warnings.Addf(h.Key, "Nothing to remove", "no Node, etcd member or installed engine matches it, so nothing is done. Correct its entry, or delete it.")
		case v.forgets(h) && alive(h):
			v.refusals.Addf(h.Key, "Host is not lost",
				"its Node %q is still Ready, or its etcd member healthy. If the machine is up, give its address with state = \"absent\". If it has just gone, plan again in a minute.", h.NodeName)
		case slices.ContainsFunc([]string{h.Target.Address, h.Address, h.NodeName}, func(name string) bool { return strings.EqualFold(name, v.Spec.APIHost()) }):
			v.refusals.Addf(h.Key, "Host is the cluster's endpoint", "load_balancer names it, so nodes and clients would lose the API. Point load_balancer elsewhere first, where the engine allows that.")
		}
	}
	if running := targets.Where(controller, v.wipes, alive); len(running) > 1 {
		v.refusals.Addf("", "Several controllers would be removed", "Controllers %s are all running. Remove one in each apply, and leave the others present.", list(running.Keys()))
	}
}

// setAsideLeftovers handles a host that is present again after its removal
// began. The wipe is finished first, so it is planned as the bare machine it will be.
func setAsideLeftovers(v *View) {
	for _, h := range v.Hosts.Where(present, func(h *Host) bool { return h.in(record.Removing) }) {
		bare := *h.Facts
		bare.Record, bare.Files, bare.Engine = nil, nil, facts.Engine{}
		h.Leftover, h.Facts = h.Record(), &bare
	}
}
