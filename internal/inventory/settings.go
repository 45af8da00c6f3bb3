package inventory

import (
	"slices"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/redact"
)

// labels is nil only when the file gives none, which is when the CLI inherits.
func (r *reader) labels(n *node) map[string]string {
	entries := mapping(n, r.leaveOut).children()
	if len(entries) == 0 {
		return nil
	}
	labels := map[string]string{}
	for _, entry := range entries {
		if err := cluster.CheckLabelKey(entry.key); err != nil {
			r.leaveOut(entry, redact.Reason(err, "it"))
		} else if value := r.text(entry, cluster.CheckLabelValue, r.leaveOut); value != "" || entry.empty() {
			labels[entry.key] = value
		}
	}
	return labels
}

// taints is nil only when the file gives none, which is when the CLI inherits.
func (r *reader) taints(n *node) []cluster.Taint {
	items := list(n, r.leaveOut)
	if len(items) == 0 {
		return nil
	}
	taints := []cluster.Taint{}
	for _, item := range items {
		taint, ok := parsed(r, item, cluster.ParseTaint, r.leaveOut)
		if !ok {
			continue
		}
		if slices.ContainsFunc(taints, func(t cluster.Taint) bool { return t.ID() == taint.ID() }) {
			r.leaveOut(item, "an earlier taint has the same key and effect")
			continue
		}
		taints = append(taints, taint)
	}
	return taints
}
