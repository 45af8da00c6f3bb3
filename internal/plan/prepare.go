package plan

import (
	"net/netip"
	"slices"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/distro"
	"terraform-provider-cargoship/internal/prepare"
	"terraform-provider-cargoship/internal/step"
)

// peers are the hosts that others must know and trust. Those that are leaving
// count until they have left.
func (f *Fleet) peers(withLeaving bool) prepare.Peers {
	peers, seconds := map[string]netip.Addr{}, []netip.Addr{}
	var controllers []netip.Addr
	for _, h := range f.Hosts {
		address, err := netip.ParseAddr(h.Address)
		goes := f.wipes(h) || f.forgets(h)
		lingers := !goes && h.Known != nil && h.Facts == nil && h.State == cluster.Absent
		if err == nil && h.NodeName != "" && !h.Removed && (!h.Leaving() || goes && withLeaving || lingers) {
			if peers[h.NodeName] = address; controller(h) {
				controllers = append(controllers, address)
			}
			if second, err := netip.ParseAddr(h.SecondAddress); err == nil {
				seconds = append(seconds, second)
			}
		}
	}
	if f.Spec.VirtualIP.IsValid() {
		seconds = append(seconds, f.Spec.VirtualIP)
	}
	all := prepare.NewPeers(peers, seconds...)
	all.Controllers = slices.SortedFunc(slices.Values(controllers), netip.Addr.Compare)
	all.HoldAddress = slices.ContainsFunc(f.Hosts.Where(controller), func(h *Host) bool { return prepare.HeldAddress(h.Facts) == f.Spec.VirtualIP })
	return all
}

func (f *Fleet) toPrepare(n distro.Node, peers prepare.Peers) prepare.Target {
	return prepare.Target{Node: n, Needs: f.Distro.Needs(n), Peers: peers}
}

// withPreparations is f with the tasks that each host needs. While a host is new,
// those that follow the peers are always planned, since its address may be known only at apply.
func (f *Fleet) withPreparations() *Fleet {
	now, after := f.peers(true), f.peers(false)
	after.HoldAddress = true
	arrivals, reviving := !f.Creating() && f.Hosts.Any((*Host).IsNew), f.reviving()
	return f.withHosts(func(f *Fleet, h *Host) {
		// The Node and member that must go before it joins afresh cannot be seen yet.
		h.postponed = reviving && joining(h) && (h.Known != nil || leftover(h))
		if !joining(h) && !f.compared(h) || h.unsuited != nil {
			return
		}
		t := f.toPrepare(f.NodeOf(h), now)
		h.unprepared = f.checkForgotten(h, t)
		for _, task := range f.Tasks {
			need, was := task.Plan(t), h.Record().Preparation(task.Name())
			if h.unprepared.Add(need.Problems...); need.Unknown {
				continue
			}
			planned := taskOf(task, need, need.Observed && (f.Creating() || h.IsNew()))
			current := was != nil && was.Digest == need.Digest && (!need.FollowsPeers || !arrivals)
			if current && !planned.Undo {
				planned.Drift = t.Report(task.Name()).Drift
				planned.Restores = len(planned.Drift) > 0
			}
			if planned.Undo && was != nil || !planned.Undo && (!current || planned.Restores) {
				h.Preparing = append(h.Preparing, planned)
			}
			if need.FollowsPeers && len(after.Addresses) < len(now.Addresses) {
				h.Withdrawing = append(h.Withdrawing, taskOf(task, task.Plan(f.toPrepare(t.Node, after)), planned.Unplanned))
			}
		}
	})
}

// reviving reports whether the control plane is down, and this plan only brings it back.
func (f *Fleet) reviving() bool {
	restarts := func(h *Host) bool { return controller(h) && (stopped(h) || h.Work.Restart) }
	return !f.Creating() && f.restoration == nil && f.Cluster.Nodes == nil && !f.serving() && f.Hosts.Any(restarts)
}

func taskOf(task prepare.Task, need prepare.Need, unplanned bool) step.Task {
	t := step.Task{Name: task.Name(), Task: task, Undo: need.Digest == "", Digest: need.Digest, Title: need.Title, Does: need.Note, Unplanned: unplanned}
	if !t.Undo {
		t.Change = need.Change
	}
	return t
}

func anyPlanned(tasks []step.Task) bool {
	return slices.ContainsFunc(tasks, func(t step.Task) bool { return !t.Unplanned })
}

// prepareHost comes before any engine starts, and before a host joins the others' firewalls must trust it.
func prepareHost(f *Fleet, h *Host) step.Step {
	if !anyPlanned(h.Preparing) {
		return nil
	}
	return step.Prepare{Target: f.target(h), Tasks: h.Preparing}
}

func withdraw(f *Fleet, h *Host) step.Step {
	if !anyPlanned(h.Withdrawing) {
		return nil
	}
	return step.Withdraw{Prepare: step.Prepare{Target: f.target(h), Tasks: h.Withdrawing}}
}
