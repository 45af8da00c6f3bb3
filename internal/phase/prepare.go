package phase

import (
	"net/netip"
	"slices"
	"strings"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/distro"
	"terraform-provider-cargoship/internal/prepare"
	"terraform-provider-cargoship/internal/record"
	"terraform-provider-cargoship/internal/step"
)

// Preparation is a task that a plan runs on a host.
type Preparation struct {
	Task   prepare.Task
	Target prepare.Target
	// Digest is empty when the task is to be undone.
	Digest string
	Note   string
	// Unsaid keeps the Note out of the plan.
	Unsaid bool
}

// peers are the hosts that others must know and trust. Those that are leaving
// count until they have left.
func (v *View) peers(withLeaving bool) prepare.Peers {
	peers := map[string]netip.Addr{}
	for _, h := range v.Hosts {
		address, err := netip.ParseAddr(h.Address)
		goes := v.wipes(h) || v.forgets(h)
		if err == nil && h.NodeName != "" && !h.Removed && (!h.Leaving() || goes && withLeaving || !goes && h.Known != nil && h.Facts == nil && h.State == cluster.Absent) {
			peers[h.NodeName] = address
		}
	}
	return prepare.NewPeers(peers)
}

func (v *View) target(n distro.Node, peers prepare.Peers) prepare.Target {
	return prepare.Target{Node: n, Needs: v.Distro.Needs(n), Peers: peers}
}

// assessPreparation works out which tasks each host needs. While a host is new,
// those that follow the peers are always planned and always worded the same,
// since its address may be known only at apply.
func assessPreparation(v *View) {
	now, after := v.peers(true), v.peers(false)
	arrivals := !v.Creating() && len(v.Hosts.Where((*Host).IsNew)) > 0
	hosts := v.Hosts.Where(func(h *Host) bool { return joining(h) || managed(h) && (v.Creating() || !h.IsNew()) })
	v.forEach(hosts, func(v *View, h *Host) {
		t := v.target(v.NodeOf(h), now)
		v.checkForgotten(h, t)
		for _, task := range v.Tasks {
			need, was := task.Plan(t), h.Record().Preparation(task.Name())
			v.refusals.Add(need.Refusals...)
			v.warnings.Add(need.Warnings...)
			p := Preparation{Task: task, Target: t, Digest: need.Digest, Unsaid: need.Unsaid && (v.Creating() || h.IsNew())}
			switch drift := t.Report(task).Drift; {
			case need.Unknown:
				continue
			case need.Digest == "" && was != nil:
				p.Note = "undo its " + need.Title
			case need.Digest == "":
			case was == nil, was.Digest != need.Digest, need.FollowsPeers && arrivals:
				p.Note = need.Note
			case len(drift) > 0:
				p.Note = "restore " + list(drift)
			}
			if p.Note != "" {
				h.Preparing = append(h.Preparing, p)
			}
			if need.FollowsPeers && len(after.Addresses) < len(now.Addresses) {
				p.Target.Peers, p.Note = after, need.Note
				p.Digest = task.Plan(p.Target).Digest
				h.Withdrawing = append(h.Withdrawing, p)
			}
		}
	})
}

func preparationSteps(hosts Hosts, kind step.Kind, of func(*Host) []Preparation) []step.Step {
	var steps []step.Step
	for _, h := range hosts {
		var notes []string
		for _, p := range of(h) {
			if !p.Unsaid {
				notes = append(notes, p.Note)
			}
		}
		if len(notes) > 0 {
			steps = append(steps, step.Step{Kind: kind, Host: h.Key, Note: strings.Join(notes, "; ")})
		}
	}
	return steps
}

// prepareHosts comes before any engine starts, and before a host joins the
// others' firewalls must trust it.
func prepareHosts(which func(*Host) bool) func(*View) []step.Step {
	return func(v *View) []step.Step {
		return preparationSteps(v.Hosts.Where(which), step.Prepare, func(h *Host) []Preparation { return h.Preparing })
	}
}

// withdrawHosts takes the hosts that have left out of the others' files and firewalls.
func withdrawHosts(v *View) []step.Step {
	return preparationSteps(v.Hosts, step.Withdraw, func(h *Host) []Preparation { return h.Withdrawing })
}

// prepared is what a host's record lists once it has all that n asks for.
func (v *View) prepared(n distro.Node, peers prepare.Peers, was []record.Preparation) []record.Preparation {
	var out []record.Preparation
	t := v.target(n, peers)
	for _, task := range v.Tasks {
		if need := task.Plan(t); need.Unknown {
			out = append(out, slices.DeleteFunc(slices.Clone(was), func(p record.Preparation) bool { return p.Task != task.Name() })...)
		} else if need.Digest != "" {
			out = append(out, record.Preparation{Task: task.Name(), Digest: need.Digest})
		}
	}
	return out
}
