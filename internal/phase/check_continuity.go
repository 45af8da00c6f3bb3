package phase

import (
	"slices"
	"strings"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/facts"
)

// reaches names the Node that a step on h would land on, if there is one.
func (v *View) reaches(h *Host) string {
	switch {
	case v.Owns(h) && (h.Facts.Engine.Joined || h.State == cluster.Absent):
		return h.NodeName
	case h.Node != nil:
		return h.Node.Name
	}
	return ""
}

// strayed reports whether the entry was one Node and now reaches another.
func (v *View) strayed(h *Host) bool {
	node := v.reaches(h)
	return h.Known != nil && node != "" && !strings.EqualFold(node, h.Known.NodeName)
}

// succeeded reports whether a replacement has gone ahead of state: a run that
// stored nothing has deleted the entry's Node, and joined a machine in its place.
func (v *View) succeeded(h *Host) bool {
	if !present(h) || !v.strayed(h) || v.Cluster.Nodes == nil {
		return false
	}
	ours := h.Replaced || h.Record() != nil && !h.Record().Adopted
	remains := slices.ContainsFunc(v.Cluster.Nodes, func(n facts.Node) bool { return strings.EqualFold(n.Name, h.Known.NodeName) })
	anothers := slices.ContainsFunc(v.Memory.Hosts, func(r cluster.Remembered) bool { return strings.EqualFold(r.NodeName, v.reaches(h)) })
	return ours && !remains && !anothers
}

// checkContinuity refuses an entry that was one Node and now reaches another,
// and one that has taken the Node of an entry that is still there.
func checkContinuity(v *View) {
	holders := map[string]*Host{}
	for _, h := range v.Hosts.Where(func(h *Host) bool { return h.Known != nil }) {
		holders[strings.ToLower(h.Known.NodeName)] = h
	}
	advice := "Nothing was changed. Correct its address, or use state = \"lost\" if its machine is gone. To give a key to another machine, first rename it and apply."
	if v.Imagined {
		advice += " If the machines have changed addresses, plan with drift_detection = \"live\"."
	}
	for _, h := range v.Hosts {
		node := v.reaches(h)
		switch holder := holders[strings.ToLower(node)]; {
		case v.strayed(h) && !v.succeeded(h):
			v.refusals.Addf(h.Key, "Host reaches another node", "this entry was Node %q, and at %s it now reaches Node %q. %s", h.Known.NodeName, h.Place(), node, advice)
		case h.Known == nil && holder != nil && v.reaches(holder) != node:
			v.refusals.Addf(h.Key, "Host reaches another node", "at %s it reaches Node %q, which the entry %s stands for. %s", h.Place(), node, holder.Key, advice)
		}
	}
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
func Outlived(in Input) bool { return len(Survey(in).Hosts.Where(outlives)) > 0 }

// checkReplaced refuses to delete the Node of a machine that runs: its pods would
// not be drained, and it would register again with the credentials that it keeps.
func checkReplaced(v *View) {
	for _, h := range v.Hosts.Where(outlives) {
		if v.Resumed && !v.Final {
			v.warnings.Addf(h.Key, "Replaced machine may still be running", "its Node %q is still Ready, or its etcd member healthy. "+
				"Apply waits for that to end, and stops before any change if it does not.", h.Known.NodeName)
			continue
		}
		v.refusals.Addf(h.Key, "Replaced machine is still running",
			"its Node %q is still Ready, or its etcd member healthy, at %s. Nothing was changed. Keep that machine's entry, with state = \"absent\", "+
				"to drain and wipe it, and give the new one a key of its own. If it has just gone, plan again in a minute.", h.Known.NodeName, h.Known.PrivateAddress)
	}
}
