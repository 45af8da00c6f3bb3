package phase

import (
	"fmt"

	"terraform-provider-cargoship/internal/step"
)

func each(hosts Hosts, kind step.Kind, note string) []step.Step {
	var steps []step.Step
	for _, h := range hosts {
		steps = append(steps, step.Step{Kind: kind, Host: h.Key, Note: note})
	}
	return steps
}

// configureHosts installs the engine on each host that is not yet a node.
func configureHosts(v *View) []step.Step {
	return each(v.Hosts.Where(joining), step.Configure, fmt.Sprintf("install %s", v.Version))
}

// initialise starts the cluster, if there is none.
func initialise(v *View) []step.Step {
	if h := v.initialiser(); h != nil {
		return each(Hosts{h}, step.Init, "start the cluster")
	}
	return nil
}

// joinControllers adds controllers singly, since etcd takes one learner at a time.
func joinControllers(v *View) []step.Step {
	return join(v.Hosts.Where(controller, joining, func(h *Host) bool { return h != v.initialiser() }))
}

// joinWorkers adds each worker that is not yet a member of the cluster.
func joinWorkers(v *View) []step.Step { return join(v.Hosts.Where(worker, joining)) }

func join(hosts Hosts) []step.Step {
	var steps []step.Step
	for _, h := range hosts {
		s := step.Step{Kind: step.Join, Host: h.Key, Note: "join as " + string(h.Role), Disrupts: h.Known != nil}
		if h.Supersedes() || h.Replaced {
			s.Note = h.dropsMembership() + ", " + s.Note
		}
		steps = append(steps, s)
	}
	return steps
}

func (h *Host) dropsMembership() string {
	if h.Known == nil || h.Known.NodeName == h.Key {
		return step.DropsMembership
	}
	return fmt.Sprintf("%s as Node %q", step.DropsMembership, h.Known.NodeName)
}

// postponeRejoins leaves out the hosts that would join afresh while the control
// plane is only being brought back: the Node and member that must go first
// cannot be seen yet.
func postponeRejoins(v *View) {
	reviving := v.Hosts.Where(controller, func(h *Host) bool { return stopped(h) || h.Work.Restart })
	if v.Creating() || v.Cluster.Nodes != nil || v.serving() || len(reviving) == 0 {
		return
	}
	for _, h := range v.Hosts.Where(joining, func(h *Host) bool { return h.Known != nil || leftover(h) }) {
		h.postponed = true
		v.warnings.Addf(h.Key, "Host rejoins in the next apply", "its earlier membership cannot be dropped until a controller serves. Apply again after this run.")
	}
}

// Supersedes reports whether the cluster holds a Node or a member for h that
// its machine has no credentials for, and that must go before it joins.
func (h *Host) Supersedes() bool {
	return h.Facts != nil && !h.Facts.Engine.Joined && (h.Node != nil || h.Member != nil)
}

// awaitNodes comes after all joins, since a network plugin may need them all.
func awaitNodes(v *View) []step.Step {
	if !v.Spec.WaitForNodeReady {
		return nil
	}
	return each(v.Hosts.Where(present, func(h *Host) bool { return v.Creating() || !h.Joined }), step.Await, "wait for the Node")
}
