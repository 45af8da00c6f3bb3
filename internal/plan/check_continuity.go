package plan

import (
	"slices"
	"strings"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/problem"
	"terraform-provider-cargoship/internal/survey"
)

// reaches names the Node that a step on h would land on, if there is one.
func (f *Fleet) reaches(h *Host) string {
	switch {
	case f.Owns(h) && (h.Facts.Engine.Joined || h.State == cluster.Absent):
		return h.NodeName
	case h.Node != nil:
		return h.Node.Name
	}
	return ""
}

// strayed reports whether the entry was one Node and now reaches another.
func (f *Fleet) strayed(h *Host) bool {
	node := f.reaches(h)
	return h.Known != nil && node != "" && !strings.EqualFold(node, h.Known.NodeName)
}

// succeeded reports whether a replacement has gone ahead of state: a run that
// stored nothing has deleted the entry's Node, and joined a machine in its place.
func (f *Fleet) succeeded(h *Host) bool {
	if !present(h) || !f.strayed(h) || f.Cluster.Nodes == nil && (f.restoration == nil || !f.restoration.begun) {
		return false
	}
	ours := h.Replaced || h.Record() != nil && !h.Record().Adopted
	remains := slices.ContainsFunc(f.Cluster.Nodes, func(n survey.Node) bool { return strings.EqualFold(n.Name, h.Known.NodeName) })
	anothers := slices.ContainsFunc(f.Memory.Hosts, func(r cluster.Remembered) bool { return strings.EqualFold(r.NodeName, f.reaches(h)) })
	return ours && !remains && !anothers
}

// checkContinuity refuses an entry that was one Node and now reaches another,
// and one that has taken the Node of an entry that is still there.
func checkContinuity(f *Fleet) (found problem.List) {
	holders := map[string]*Host{}
	for _, h := range f.Hosts.Where(func(h *Host) bool { return h.Known != nil }) {
		holders[strings.ToLower(h.Known.NodeName)] = h
	}
	unsure := ""
	if f.ManifestMode {
		unsure = ` If the machines have changed addresses, plan with drift_detection = "live".`
	}
	for _, h := range f.Hosts {
		node := f.reaches(h)
		switch holder := holders[strings.ToLower(node)]; {
		case f.strayed(h) && !f.succeeded(h):
			found.Add(problem.OtherNode.On(h.Key, "this entry was Node %q, and at %s it now reaches Node %q.%s", h.Known.NodeName, h.Place(), node, unsure))
		case h.Known == nil && holder != nil && f.reaches(holder) != node:
			found.Add(problem.OtherNode.On(h.Key, "at %s it reaches Node %q, which the entry %s stands for.%s", h.Place(), node, holder.Key, unsure))
		}
	}
	return found
}

// outlives reports whether the machine that h is to replace still takes part
// in the cluster. One whose address its successor holds only looks so for a moment.
func outlives(h *Host) bool {
	if !h.Replaced || h.Joined || !alive(h) {
		return false
	}
	if h.Facts == nil {
		return h.Place() != "" && !strings.EqualFold(h.Place(), h.Known.Place)
	}
	return !h.Facts.Has(h.Known.PrivateAddress)
}

// Outlived reports whether any machine that is to be replaced still looks alive.
func Outlived(in Input) bool { return len(Identify(in).Hosts.Where(outlives)) > 0 }

// checkReplaced refuses to delete the Node of a machine that runs: its pods would
// not be drained, and it would register again with the credentials that it keeps.
func checkReplaced(f *Fleet) (found problem.List) {
	for _, h := range f.Hosts.Where(outlives) {
		kind := problem.ReplacedRunning
		if f.Unrefreshed && !f.Final {
			kind = problem.ReplacedMayRun
		}
		found.Add(kind.On(h.Key, "its Node %q is still Ready, or its etcd member healthy, at %s.", h.Known.NodeName, h.Known.PrivateAddress))
	}
	return found
}
