package phase

import (
	"errors"
	"slices"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/remote"
	"terraform-provider-cargoship/internal/step"
)

// checkAnswers names each host that did not answer. That stops nothing until
// the host is needed, since it may be rebooting or not yet built. A new host
// that lets us in but not become root is refused at once: apply would not wait for it.
func checkAnswers(v *View) {
	for _, h := range v.Hosts.Where(not(observed), func(h *Host) bool { return present(h) || h.Dialable() }) {
		switch {
		case h.Err == nil && !v.Final: // its address is not known yet
		case h.State == cluster.Absent:
			v.warnings.Addf(h.Key, "Host cannot be removed", "%v\n\nIt is removed by the next plan that reaches it. If its machine is gone, set state = \"lost\".", h.Err)
		case h.Joined:
			v.warnings.Addf(h.Key, "Host could not be observed", "%v\n\nIt is not compared and not changed. The next plan that reaches it catches it up.", h.Err)
		case v.Final, errors.Is(h.Err, remote.ErrSudo):
			v.refusals.Addf(h.Key, "Host could not be observed", "%v\n\nNo host was changed. Fix that and apply again.", h.Err)
		default:
			v.warnings.Addf(h.Key, "New host could not be observed", "%v\n\nApply waits for it, and checks it before changing any host.", h.Err)
		}
	}
}

// checkAccess makes sure that steps which go through the cluster have a
// controller to go through.
func checkAccess(v *View, p *Plan) {
	needed := slices.ContainsFunc(p.Steps(), func(s step.Step) bool { return s.Kind != step.Record && s.Kind != step.Prepare })
	// A leader that is down serves once this plan has started or repaired it.
	repaired := slices.ContainsFunc(p.Steps(), func(s step.Step) bool {
		return (s.Kind == step.Start || s.Restarts) && v.Leader != nil && controller(v.host(s.Host))
	})
	if v.serving() || v.initialiser() != nil || repaired || !needed || len(v.refusals) > 0 {
		return
	}
	controllers := v.Hosts.Where(controller)
	problems := &v.refusals
	if !v.Final && len(controllers.Where(present, not(observed))) > 0 {
		problems = &v.warnings
	}
	problems.Addf("", "No controller serves the cluster",
		"The plan has steps that go through the Kubernetes API, and none of the controllers (%s) was seen to serve it. "+
			"A second cluster is never started in its place. Bring a controller back and plan again. If etcd has lost its quorum, %s", list(controllers.Keys()), v.recovery())
}

func (v *View) host(key string) *Host {
	return v.Hosts[slices.IndexFunc(v.Hosts, func(h *Host) bool { return h.Key == key })]
}
