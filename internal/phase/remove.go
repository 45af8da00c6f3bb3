package phase

import (
	"fmt"

	"terraform-provider-cargoship/internal/step"
)

const movesSnapshots = "move its snapshots to a controller that stays, "

func (h *Host) membership() string {
	switch {
	case h.Node != nil && h.Member != nil:
		return fmt.Sprintf("delete Node %q and its etcd member", h.Node.Name)
	case h.Node != nil:
		return fmt.Sprintf("delete Node %q", h.Node.Name)
	case h.Member != nil:
		return fmt.Sprintf("delete the etcd member of Node %q", h.NodeName)
	}
	return fmt.Sprintf("Node %q is gone already", h.NodeName)
}

// forgetLost takes machines that are gone out of the cluster, through a survivor.
func forgetLost(v *View) []step.Step {
	var steps []step.Step
	for _, h := range v.Hosts.Where(v.forgets) {
		steps = append(steps, step.Step{Kind: step.Forget, Host: h.Key, Note: h.membership(), Disrupts: true})
	}
	return steps
}

func leftover(h *Host) bool { return h.Leftover != nil }

// finishRemovals wipes the hosts that are wanted back after their removal began.
func finishRemovals(v *View) []step.Step {
	var steps []step.Step
	for _, h := range v.Hosts.Where(present, leftover) {
		note := h.named("wipe")
		if h.Leftover.Role.IsController() && v.Leader != nil && v.Leader.Joined {
			note = movesSnapshots + note
		}
		steps = append(steps, step.Step{Kind: step.Remove, Host: h.Key, Note: step.FinishesRemoval + ": " + note, Disrupts: !h.IsNew()})
	}
	return steps
}

// removeAbsent drains and wipes the hosts marked absent. Those that are down
// go first, which can only help quorum.
func removeAbsent(role func(*Host) bool) func(*View) []step.Step {
	return func(v *View) []step.Step {
		hosts := v.Hosts.Where(role, v.wipes)
		var steps []step.Step
		for _, h := range append(hosts.Where(not(alive)), hosts.Where(alive)...) {
			s := step.Step{Kind: step.Remove, Host: h.Key, Group: h.Profile, Note: h.membership() + ", wipe", Disrupts: true}
			if s.Drains = v.Spec.Drain.Enabled && h.Node != nil; s.Drains {
				s.Note = "drain, " + s.Note
			}
			if controller(h) {
				s.Note = movesSnapshots + s.Note
			}
			steps = append(steps, s)
		}
		return steps
	}
}
