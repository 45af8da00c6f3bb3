package plan_test

import (
	"cmp"
	"fmt"
	"slices"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/collection"
	"terraform-provider-cargoship/internal/problem"
	"terraform-provider-cargoship/internal/survey"
)

// heed does what an operator would on reading the first of these errors, and nothing that it does not advise.
// Without any, the plan has warned that there is no quorum.
func (h *history) heed(problems problem.List) {
	p := *cmp.Or(collection.Find(problems, func(p problem.Problem) bool { return !p.Warning }), new(problem.NoQuorum.New("")))
	h.note("heeding %s for %v", p.Code, p.Hosts)
	in := func(states ...cluster.State) []string {
		return slices.DeleteFunc(h.keys(), func(key string) bool {
			return h.host(key).Removed || !h.host(key).Role.IsController() || !slices.Contains(states, h.host(key).State)
		})
	}
	switch paused, absent := in(cluster.Paused), in(cluster.Absent); p.Code {
	case problem.StepFailed.Code: // it says to fix the cause, and apply again
		if h.warned {
			h.regainQuorum(paused, absent)
		}
	case problem.NoLongerMember.Code, problem.LostCredentials.Code:
		h.mark(cluster.Absent, p.Hosts...)
	case problem.NotLost.Code, problem.SeveralControllersLeave.Code, problem.EveryHostLeaves.Code, problem.RemovalInRestore.Code:
		h.mark(cluster.Present, append(p.Hosts, absent...)[0])
	case problem.NoControllerStays.Code, problem.NoControllerServes.Code, problem.NoQuorum.Code,
		problem.WithoutQuorum.Code, problem.LosesQuorum.Code, problem.ControllerMayRun.Code, problem.NotBack.Code:
		h.regainQuorum(paused, absent)
	case problem.SeveralControllersReplaced.Code:
		bare := slices.DeleteFunc(in("", cluster.Present), func(key string) bool { return h.machine(key).Engine.Joined })
		h.mark(cluster.Lost, bare[1:]...)
	case problem.JoinFirst.Code, problem.RestoreDoesNotFit.Code, problem.RepairFirst.Code, problem.StartFirst.Code:
		h.takeChangesOut()
	case problem.QuorumHolds.Code:
		h.spec.Restore = nil
	}
}

// regainQuorum brings back the controllers that can be, and recovers from a survivor once none can.
func (h *history) regainQuorum(paused, absent []string) {
	stopped := slices.DeleteFunc(h.keys(), func(key string) bool {
		m := h.machine(key)
		return h.host(key).State == cluster.Lost || !m.Engine.Joined || isUp(m) || m.Engine.Controller && !h.isMember(h.host(key).Target.Address) || h.spec.Restore != nil
	})
	switch {
	case len(paused) > 0:
		h.mark(cluster.Present, paused...)
	case len(stopped) > 0:
		for _, key := range stopped {
			_ = h.start(h.machine(key))
		}
	case len(absent) > 0:
		h.mark(cluster.Present, absent...)
	default:
		for _, entry := range h.spec.Hosts {
			if entry.State == cluster.Paused {
				h.mark(cluster.Present, entry.Key)
			}
			if m := h.machine(entry.Key); entry.IsPresent() && m.Engine.Datastore == survey.Etcd && h.isMember(entry.Target.Address) && h.spec.Restore == nil {
				h.spec.Restore = &cluster.Restore{FromHost: entry.Key}
			}
		}
	}
}

// takeChangesOut leaves the configuration as the last finished apply had it, with the version that the hosts are at.
func (h *history) takeChangesOut() {
	h.spec.TLSSAN, h.spec.Maintenance = h.applied.TLSSAN, nil
	var newest cluster.Version
	for _, entry := range h.spec.Hosts {
		if e := h.machine(entry.Key).Engine; e.Joined && entry.State != cluster.Lost {
			if e.Version.Compare(newest) > 0 {
				newest = e.Version
			}
			h.hold(entry.Key)
		}
	}
	h.usePackage(fmt.Sprintf("1.33.%d", newest.Patch))
}
