package plan

import (
	"slices"

	"terraform-provider-cargoship/internal/problem"
	"terraform-provider-cargoship/internal/survey"
)

// Quiet names the workers that have stopped answering since the refresh, and that the plan of that time had nothing to
// say of: they had no drift, and the configuration is for them what was last applied. They need not hold an apply up.
func Quiet(in Input, refreshed map[survey.Key]survey.Fingerprint) []string {
	f := Identify(in)
	silent := f.Hosts.Where(worker, present, not((*Host).IsNew), func(h *Host) bool {
		was := refreshed[survey.KeyOf(h.Target)]
		return h.Err != nil && was.Settled && h.Node != nil && sameNode(h, was) && !h.Node.Remark(h.Labels, h.Taints).Any()
	})
	if len(silent) == 0 {
		return nil
	}
	// What was last applied does not tell a changed secret, but the other hosts' files do.
	if len(in.Spec.Secrets()) > 0 && slices.ContainsFunc(Assess(f).Hosts, func(h *Host) bool { return h.Work.Install }) {
		return nil
	}
	supposed := Apply(InManifestMode(in, in.LastApplied))
	if supposed.refused() {
		return nil
	}
	changed := supposed.Changes()
	return silent.Where(func(h *Host) bool {
		_, changes := changed[h.Key]
		return !changes && !slices.ContainsFunc(supposed.Lasting(), func(p problem.Problem) bool { return slices.Contains(p.Hosts, h.Key) })
	}).Keys()
}

// sameNode reports whether a silent host's Node is as the refresh found it.
func sameNode(h *Host, was survey.Fingerprint) bool {
	return survey.FingerprintOf(&survey.Host{}, h.Node).Node == was.Node
}
