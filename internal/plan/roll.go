package plan

import (
	"slices"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/distro"
	"terraform-provider-cargoship/internal/step"
	"terraform-provider-cargoship/internal/survey"
)

// startsChanged reports whether a controller that is down gets its changes as
// it starts. It may be down for want of them, and has no vote to lose. An
// upgrade that has not begun waits for its turn, and so does an unsteady engine
// while no other is down.
func (f *Fleet) startsChanged(h *Host) bool {
	if !controller(h) || !stopped(h) || !h.Work.Restart || h.Work.Upgrade && h.pending() == "" {
		return false
	}
	return !h.memberUp() && !f.stumbles(h)
}

func (f *Fleet) stumbles(h *Host) bool {
	return h.Facts.Unsteady() && len(f.Hosts.Where(controller, stopped)) == 1
}

// start starts and enables an engine that no restart is going to.
func start(f *Fleet, h *Host) step.Step {
	switch w := h.Work; {
	case f.startsChanged(h):
		s := f.restart(h)
		s.Down, s.Vote = true, nil
		return s
	case w.Restart && (worker(h) || !stopped(h) || h.memberUp() || f.stumbles(h) || h.unstartable()), len(w.Stopped)+len(w.Disabled) == 0:
		return nil
	default:
		return step.Start{Target: f.target(h), Stopped: w.Stopped, Disabled: w.Disabled, Comeback: f.comeback(h.Facts.Engine.Version)}
	}
}

func (f *Fleet) comeback(v cluster.Version) step.Comeback {
	return step.Comeback{Version: v, Ready: f.Spec.WaitForNodeReady}
}

// updateFiles places what takes no restart, which includes pointing survivors
// away from a controller that is about to leave.
func updateFiles(f *Fleet, h *Host) step.Step {
	if !h.Work.Install || h.Work.Restart {
		return nil
	}
	return f.sync(h)
}

func (f *Fleet) sync(h *Host) step.Sync {
	s := step.Sync{Target: f.target(h)}
	if h.Work.Install {
		s.Install, s.FirstPackage = f.install(h), h.Facts.Unpackaged()
	}
	return s
}

// roll restarts each host once for all that it needs. Those that are already
// down go first, since they cost nothing and may be what the rest is waiting for.
func roll(role func(*Host) bool) func(*Fleet) []step.Step {
	return func(f *Fleet) []step.Step {
		hosts := f.Hosts.Where(role, func(h *Host) bool { return h.Work.Maintain || h.Work.Restart && !f.startsChanged(h) })
		broken := func(h *Host) bool {
			return stopped(h) || inMaintenance(h) || h.Facts.Unsteady() || controller(h) && (!h.memberUp() || !h.Facts.Engine.APIReady)
		}
		ordered := slices.Concat(hosts.Where(stopped), hosts.Where(not(stopped), broken), hosts.Where(not(broken)))
		return f.stepsOf(ordered, func(f *Fleet, h *Host) step.Step {
			if h.Work.Maintain {
				return f.maintain(h)
			}
			return f.restart(h)
		})
	}
}

func (f *Fleet) restart(h *Host) step.Restart {
	w, has := h.Work, h.Facts.Engine.Version
	s := step.Restart{Sync: f.sync(h), Reasons: w.Reasons, From: has, Vote: h.vote(), Comeback: f.comeback(has)}
	change := distro.Change{Configure: f.follows(h), Upgrade: w.Upgrade, Renew: w.Renews, Repoint: w.Repoints != "", Restored: w.Restored}
	s.Start, s.Rollback = f.Distro.Restart(f.NodeOf(h), change), f.rollback(h, change)
	if change.Configure {
		s.Deletes = f.Distro.AddOns(f.NodeOf(h)).Deletes
	}
	if w.Install {
		s.Comeback.Version = f.Version
	}
	if w.Upgrade && has == f.Version && h.Node != nil && h.pending() == "" {
		s.From = h.Node.Version
	}
	if f.drainsToRestart(h) {
		s.Drain = &f.Spec.Drain
	}
	return s
}

// drainsToRestart needs the API, which serves now or by the time that it is h's turn.
func (f *Fleet) drainsToRestart(h *Host) bool {
	drain := f.Spec.Drain
	if !drain.Enabled || !h.Work.Restart || !h.Work.Upgrade && !drain.OnRestart || h.Facts.Unsteady() || f.startsChanged(h) {
		return false
	}
	if f.serving() {
		return h.Node != nil
	}
	return worker(h) || f.Hosts.Any(controller, stopped, not(f.stumbles))
}

// uncordon lifts a cordon that an interrupted run of ours left, and no other.
func uncordon(f *Fleet, h *Host) step.Step {
	if h.Node == nil || h.Node.Annotations[survey.OurCordon] == "" || h.Work.Restart || h.Work.Maintain {
		return nil
	}
	return step.Uncordon{Target: f.target(h)}
}

// window bounds the workers that are disrupted at once, in all and by profile.
func (f *Fleet) window() step.Window {
	workers := f.Hosts.Where(worker, func(h *Host) bool { return !h.Removed })
	w := step.Window{All: f.Spec.WorkerConcurrency.Of(len(workers)), Groups: map[string]int{}}
	sizes := map[string]int{}
	for _, h := range workers {
		sizes[h.Profile]++
	}
	for _, h := range workers {
		w.Groups[h.Profile] = h.Concurrency.Of(sizes[h.Profile])
	}
	return w
}
