package plan

import (
	"fmt"
	"slices"

	"terraform-provider-cargoship/internal/problem"
	"terraform-provider-cargoship/internal/step"
	"terraform-provider-cargoship/internal/survey"
)

// voting says for each of etcd's voters whether it is up, by host key where it
// has a host. A host's own word counts over what its peer says of it.
func (f *Fleet) voting() map[string]bool {
	up := map[string]bool{}
	for i, m := range f.Cluster.Members {
		h := f.Hosts.Where(func(h *Host) bool { return h.Member == &f.Cluster.Members[i] }).First()
		switch {
		case m.Learner:
		case h == nil:
			up[fmt.Sprintf("member %s (%x)", m.Name, m.ID)] = m.Healthy
		case h.Facts != nil && h.Leftover == nil:
			up[h.Key] = h.Facts.Engine.EtcdHealthy
		default:
			up[h.Key] = m.Healthy && !h.Replaced
		}
	}
	if f.Cluster.Members == nil { // etcd did not answer, or there is none
		for _, h := range f.Hosts.Where(controller, func(h *Host) bool { return h.Joined || h.Known != nil || h.Replaced }) {
			up[h.Key] = h.Facts != nil && h.memberUp()
		}
	}
	return up
}

func tally(up map[string]bool) (q survey.Quorum, down []string) {
	for key, isUp := range up {
		if q.Voters++; isUp {
			q.Up++
		} else {
			down = append(down, key)
		}
	}
	slices.Sort(down)
	return q, down
}

// revive counts as up the members that ran and only lacked a quorum. A run gets
// past starting a member only once there is one.
func (f *Fleet) revive(up map[string]bool) {
	for _, h := range f.Hosts.Where(controller, managed, not(stopped)) {
		if _, votes := up[h.Key]; votes {
			up[h.Key] = true
		}
	}
}

// checkQuorum walks the plan, and refuses the first step that etcd would not survive.
func checkQuorum(f *Fleet, p step.Plan) (found problem.List) {
	up, controllers, revived := f.voting(), f.Hosts.Where(controller), false
	if replaced := controllers.Where(joining, func(h *Host) bool { return h.Replaced || supersedes(h) && !h.IsNew() }); len(replaced) > 1 {
		return problem.List{problem.SeveralControllersReplaced.New("Controllers %s would all join afresh.", list(replaced.Keys()))}
	}
	byKey := controllers.byKey()
	for _, s := range p.Steps() {
		h := byKey[s.On().Host]
		if h == nil {
			continue
		}
		q, down := tally(up)
		wasUp, votes := up[h.Key]
		has := s.Effects().Has
		starts, restarts, joins := has(step.EffectStart), s.Effects().Interrupts(), has(step.EffectJoin)
		leaves := votes && (has(step.EffectWipe, step.EffectDeleteNode) || joins && h.Replaced)
		adds := joins && observed(h) && !f.Creating() && f.Cluster.Members != nil
		switch {
		case starts && !h.Facts.Engine.EtcdHealthy, restarts && !wasUp:
		case has(step.EffectSnapshot) && !revived && !q.Holds() && h.Facts.Engine.Datastore == survey.Etcd:
			return append(found, problem.NoQuorum.On(h.Key, "the snapshot that comes first cannot be taken with only %s up. Bring back %s.", q, list(down)))
		case (leaves || adds) && !q.Holds():
			return append(found, problem.WithoutQuorum.On(h.Key, "its membership cannot change with only %s up (not counting %s).", q, list(down)))
		case restarts && !q.AllowsRestart() && slices.ContainsFunc(down, func(key string) bool { return byKey[key] != nil && joining(byKey[key]) }):
			return append(found, problem.JoinFirst.On(h.Key, "it cannot be restarted while only %s are up, and %s would join only afterwards.", q, list(down)))
		case leaves && wasUp && !q.AllowsRemoval(), restarts && !q.AllowsRestart():
			if found.Add(problem.LosesQuorum.On(h.Key, "it cannot be taken down while only %s are up. Bring back %s.", q, list(down))); revived {
				found.Add(problem.StartFirst.New("Starting them is always allowed, but this plan also restarts %s.", h.Key))
			}
			return found
		case restarts && !q.Spares() && !f.Creating():
			found.Add(problem.APIInterrupted.On(h.Key, "with fewer than three controllers, the API is down while one restarts."))
		}
		if joins || votes && (starts || restarts) {
			up[h.Key] = true
		} else if has(step.EffectWipe, step.EffectDeleteNode) {
			delete(up, h.Key)
		}
		if (starts || restarts && stopped(h)) && !wasUp && !q.Holds() {
			f.revive(up)
			revived = true
		}
	}
	if q, down := tally(up); !q.Holds() && !f.Creating() && slices.ContainsFunc(controllers, observed) {
		found.Add(problem.NoQuorum.New("Only %s are known to be up. Bring back %s.", q, list(down)).WarningIf(true))
	}
	return found
}

// checkBudgets warns of drains that cannot finish as things stand.
func checkBudgets(f *Fleet, p step.Plan) problem.List {
	drains := func(s step.Step) bool { return s.Effects().Has(step.EffectDrain) }
	if budgets := f.Cluster.BlockingBudgets; len(budgets) > 0 && slices.ContainsFunc(p.Steps(), drains) {
		return problem.List{problem.BudgetBlocks.New("%s would block the drain of a node that runs its pods, until drain.timeout.", list(budgets))}
	}
	return nil
}
