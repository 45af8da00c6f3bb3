package plan

import (
	"errors"
	"slices"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/problem"
	"terraform-provider-cargoship/internal/remote"
	"terraform-provider-cargoship/internal/step"
)

// checkAnswers names each host that did not answer. That stops nothing until
// the host is needed, since it may be rebooting or not yet built. A new host
// that lets us in but not become root is refused at once: apply would not wait for it.
func checkAnswers(f *Fleet) (found problem.List) {
	for _, h := range f.Hosts.Where(not(observed), func(h *Host) bool { return present(h) || h.Dialable() }) {
		switch {
		case h.Err == nil && !f.Final: // its address is not known yet
		case h.State == cluster.Absent:
			found.Add(problem.CannotBeRemoved.Because(h.Key, h.Err))
		case h.Joined:
			found.Add(problem.Unobserved.Because(h.Key, h.Err))
		case f.Final, errors.Is(h.Err, remote.ErrSudo):
			found.Add(problem.NeededHostUnobserved.Because(h.Key, h.Err))
		default:
			found.Add(problem.NewHostUnobserved.Because(h.Key, h.Err))
		}
	}
	return found
}

func throughAPI(s step.Step) bool { return !s.Traits().Local }

// checkAccess makes sure that steps which go through the cluster have a controller to go through.
func checkAccess(f *Fleet, p step.Plan) problem.List {
	controllers := f.Hosts.Where(controller)
	// A leader that is down serves once this plan has started or repaired it.
	repairs := func(s step.Step) bool {
		return s.Effects().Has(step.EffectStart, step.EffectRestart) && slices.Contains(controllers.Keys(), s.On().Host)
	}
	if f.serving() || !slices.ContainsFunc(p.Steps(), throughAPI) || f.leader >= 0 && (!f.Leader().Joined || slices.ContainsFunc(p.Steps(), repairs)) {
		return nil
	}
	none := problem.NoControllerServes.New("The plan has steps that go through the Kubernetes API, and none of the controllers (%s) was seen to serve it. "+
		"A second cluster is never started in its place.", list(controllers.Keys()))
	return problem.List{none.WarningIf(!f.Final && controllers.Any(present, not(observed)))}
}

// checkDestroyable names the machines that a destroy leaves alone. Their
// addresses come from state, and may belong to other machines by now.
func checkDestroyable(f *Fleet) (found problem.List) {
	left := problem.LeftAlone
	if !f.Hosts.Any(observed) {
		left = problem.NoneToUninstall
	}
	for _, h := range f.Hosts {
		switch {
		case h.Removed, h.State == cluster.Lost:
		case h.State == cluster.Paused:
			found.Add(left.On(h.Key, "it is paused, so it is not contacted."))
		case h.Facts == nil:
			found.Add(left.Because(h.Key, h.Err))
		case !f.Owns(h) && (h.Record() != nil || holdsCluster(h)):
			found.Add(left.On(h.Key, "the machine at %s is part of %s, not of the one being destroyed.", h.Target.Address, whose(h)).Advising(""))
		}
	}
	return found
}
