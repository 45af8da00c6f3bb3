package plan

import (
	"cmp"
	"slices"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/plan/drift"
	"terraform-provider-cargoship/internal/record"
	"terraform-provider-cargoship/internal/step"
)

// configure installs the engine on a host that is not yet a node.
func configure(f *Fleet, h *Host) step.Step {
	s := step.Configure{Target: f.target(h), Install: f.install(h)}
	if n := f.NodeOf(h); observed(h) {
		dirs := f.Distro.Directories(n)
		s.Own, s.Shared, s.Ready = dirs.Own, dirs.Shared, f.Distro.Ready(n, h.Want.Paths(record.KindImage))
	}
	return s
}

// initialise starts the cluster, if there is none.
func initialise(f *Fleet, h *Host) step.Step {
	if !f.initialises(h) {
		return nil
	}
	s := step.Initialise{Target: f.target(h), Version: f.Version}
	if observed(h) {
		s.Start = f.Distro.Init(f.NodeOf(h))
	}
	return s
}

func join(f *Fleet, h *Host) step.Step {
	if f.initialises(h) {
		return nil
	}
	s := step.Join{Target: f.target(h), Role: h.Role, Version: f.Version, Manifests: h.Want.Manifests}
	if observed(h) {
		s.Start = f.Distro.Join(f.NodeOf(h))
	}
	// Only on machines that hold nothing yet, where a failure costs no more than another try.
	if controller(h) && f.Creating() && f.restoration == nil {
		all := f.Hosts.Where(controller, present)
		s.Relays = h != all[len(all)-1] && !slices.ContainsFunc(all, func(c *Host) bool { return !c.Facts.Bare() })
	}
	if f.restoration == nil && (supersedes(h) || h.Replaced && !observed(h)) {
		s.Earlier = h.membership()
	}
	return s
}

func awaitNode(f *Fleet, h *Host) step.Step {
	arrives, owed := !h.Joined || f.Creating() || f.restoration != nil && observed(h), h.recordOrEmpty().AwaitsAddOns
	if !f.Spec.WaitForNodeReady || !arrives && !owed && !h.Work.Install {
		return nil
	}
	n := f.NodeOf(h)
	addOns := f.Distro.Needs(n).AddOns
	if !arrives && !owed && (!addOns || !h.Work.Upgrade && !f.Distro.AddOns(n).Edited) {
		return nil
	}
	return step.Await{Target: f.target(h), AddOns: addOns}
}

func (f *Fleet) arrivals() map[string]step.Arrival {
	arrivals := map[string]step.Arrival{}
	for _, h := range f.Hosts.Where((*Host).IsNew) {
		a := step.Arrival{Role: h.Role, Version: f.Version, Founds: f.Creating()}
		if h.Replaced {
			a.Replaces = cmp.Or(h.Known, &cluster.Remembered{NodeName: h.Key}).NodeName
		}
		if f.restoration != nil && controller(h) {
			a.Restores = f.restoration.Name()
		}
		arrivals[h.Key] = a
	}
	return arrivals
}

// missedVoters are the controllers that must join afresh before the others restart, since etcd counts them and cannot spare
// another. None may before an upgrade, or a change that no controller has yet: it joins with what the cluster runs.
func (f *Fleet) missedVoters() Hosts {
	controllers := f.Hosts.Where(controller)
	waiting := controllers.Where(func(h *Host) bool { return (h.Work.Restart || h.Work.Maintain) && h.memberUp() })
	if len(waiting) == 0 || f.Creating() || slices.ContainsFunc(controllers, func(h *Host) bool { return h.Work.Upgrade }) {
		return nil
	}
	unchanged := func(h *Host) bool {
		return !slices.ContainsFunc(h.Files, func(file drift.File) bool {
			return file.Want.Kind == record.KindConfig && file.Reason == record.OutOfSync && !file.Edited && h.restartsFor(file)
		})
	}
	if !controllers.Any(managed, unchanged) {
		return nil
	}
	up := f.voting()
	if q, _ := tally(up); q.AllowsRestart() {
		return nil
	}
	return controllers.Where(joining, func(h *Host) bool { isUp, votes := up[h.Key]; return votes && !isUp })
}

func butMissedVoters(steps func(*Fleet) []step.Step) func(*Fleet) []step.Step {
	return func(f *Fleet) []step.Step {
		early := f.missedVoters().Keys()
		return slices.DeleteFunc(steps(f), func(s step.Step) bool { return slices.Contains(early, s.On().Host) })
	}
}
