package phase

import (
	"fmt"
	"slices"
	"strings"

	"terraform-provider-cargoship/internal/drift"
	"terraform-provider-cargoship/internal/record"
	"terraform-provider-cargoship/internal/step"
)

func stopped(h *Host) bool { return len(h.Work.Stopped) > 0 }

// startsChanged reports whether a controller that is down gets its changes as
// it starts. It may be down for want of them, and has no vote to lose. An
// upgrade that has not begun waits for its turn, and so does an unsteady engine
// while no other is down.
func (v *View) startsChanged(h *Host) bool {
	if !controller(h) || !stopped(h) || !h.Work.Restart || h.Work.Upgrade && h.pending() == "" {
		return false
	}
	return !h.memberUp() && !v.stumbles(h)
}

func (v *View) stumbles(h *Host) bool {
	return h.Facts.Unsteady() && len(v.Hosts.Where(controller, stopped)) == 1
}

// startHosts starts and enables the engines that no restart is going to.
func startHosts(role func(*Host) bool) func(*View) []step.Step {
	return func(v *View) []step.Step {
		var steps []step.Step
		for _, h := range v.Hosts.Where(role, managed) {
			w := h.Work
			switch {
			case v.startsChanged(h):
				s := v.change(h)
				s.Kind, s.Drains, s.Note = step.Start, false, h.changeNote(v, "start")
				steps = append(steps, s)
			case w.Restart && (worker(h) || !stopped(h) || h.memberUp() || v.stumbles(h)):
			case stopped(h):
				steps = append(steps, step.Step{Kind: step.Start, Host: h.Key, Note: "start " + list(w.Stopped)})
			case len(w.Disabled) > 0:
				steps = append(steps, step.Step{Kind: step.Start, Host: h.Key, Note: "enable " + list(w.Disabled)})
			}
		}
		return steps
	}
}

// snapshot saves the datastore before it moves, or a controller is upgraded or
// removed. A resumed upgrade takes none, so that retries do not rotate out the first.
func snapshot(v *View) []step.Step {
	controllers := v.Hosts.Where(controller)
	needed := controllers.Where(func(h *Host) bool { return h.Work.Upgrade || h.Member != nil && (v.wipes(h) || v.forgets(h)) })
	resumed := controllers.Where(func(h *Host) bool {
		upgraded := managed(h) && !h.Work.Upgrade && h.Facts.Engine.Version == v.Version
		return h.Work.Upgrade && h.pending() == record.Upgrading || upgraded && len(needed.Where((*Host).Leaving)) == 0
	})
	moving := controllers.Where(func(h *Host) bool { return h.Work.Backup })
	if len(moving) == 0 && (len(needed) == 0 || len(resumed) > 0) || v.Leader == nil || v.Creating() {
		return nil
	}
	return each(Hosts{v.Leader}, step.Snapshot, "snapshot the datastore")
}

// updateFiles places what takes no restart, which includes pointing survivors
// away from a controller that is about to leave.
func updateFiles(v *View) []step.Step {
	var steps []step.Step
	for _, h := range v.Hosts.Where(func(h *Host) bool { return h.Work.Install && !h.Work.Restart }) {
		steps = append(steps, v.change(h))
	}
	return steps
}

// roll restarts each host once for all that it needs. Those that are already
// down go first, since they cost nothing and may be what the rest is waiting for.
func roll(role func(*Host) bool) func(*View) []step.Step {
	return func(v *View) []step.Step {
		hosts := v.Hosts.Where(role, not(v.startsChanged), func(h *Host) bool { return h.Work.Restart })
		broken := func(h *Host) bool {
			return stopped(h) || h.Facts.Unsteady() || controller(h) && (!h.memberUp() || !h.Facts.Engine.APIReady)
		}
		var steps []step.Step
		for _, h := range slices.Concat(hosts.Where(stopped), hosts.Where(not(stopped), broken), hosts.Where(not(broken))) {
			steps = append(steps, v.change(h))
		}
		return steps
	}
}

func (v *View) change(h *Host) step.Step {
	w, drain := h.Work, v.Spec.Drain
	s := step.Step{Kind: step.Sync, Host: h.Key, Group: h.Profile, Restarts: w.Restart, Disrupts: w.Restart}
	s.Drains = drain.Enabled && v.serving() && !h.Facts.Unsteady() && (w.Upgrade || w.Restart && drain.OnRestart)
	if w.Upgrade {
		s.Kind = step.Upgrade
	}
	switch {
	case s.Drains:
		s.Note = h.changeNote(v, h.named("drain")+", restart")
	case s.Restarts:
		s.Note = h.changeNote(v, "restart")
	default:
		s.Note = h.changeNote(v, "no restart")
	}
	return s
}

func (h *Host) changeNote(v *View, effect string) string {
	var parts []string
	if h.Work.Upgrade {
		from := h.Facts.Engine.Version
		if from == v.Version && h.Node != nil {
			from = h.Node.Version
		}
		parts = append(parts, fmt.Sprintf("%s -> %s", from, v.Version))
	}
	return strings.Join(slices.Concat(parts, h.Work.Reasons, []string{effect}), "; ")
}

// uncordon lifts the cordons that an interrupted run of ours left, and no others.
func uncordon(v *View) []step.Step {
	return each(v.Hosts.Where(managed, func(h *Host) bool {
		return h.Node != nil && h.Node.Annotations[drift.OurCordon] != "" && !h.Work.Restart
	}), step.Uncordon, "lift the cordon of an interrupted run")
}

// checkBudgets warns of drains that cannot finish as things stand.
func checkBudgets(v *View, p *Plan) {
	if budgets := v.Cluster.BlockingBudgets; len(budgets) > 0 && slices.ContainsFunc(p.Steps(), func(s step.Step) bool { return s.Drains }) {
		v.warnings.Addf("", "A disruption budget allows no eviction",
			"%s would block the drain of a node that runs its pods, until drain.timeout. Add replicas or relax it, or set drain.enabled = false.", list(budgets))
	}
}

// window bounds the workers that are disrupted at once, in all and by profile.
func (v *View) window() step.Window {
	workers := v.Hosts.Where(worker, func(h *Host) bool { return !h.Removed })
	w := step.Window{All: v.Spec.WorkerConcurrency.Of(len(workers)), Groups: map[string]int{}}
	sizes := map[string]int{}
	for _, h := range workers {
		sizes[h.Profile]++
	}
	for _, h := range workers {
		w.Groups[h.Profile] = h.Concurrency.Of(sizes[h.Profile])
	}
	return w
}
