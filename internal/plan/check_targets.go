package plan

import (
	"cmp"
	"maps"
	"net/netip"
	"slices"

	"terraform-provider-cargoship/internal/distro"
	"terraform-provider-cargoship/internal/plan/drift"
	"terraform-provider-cargoship/internal/problem"
	"terraform-provider-cargoship/internal/record"
)

// checkPorts refuses a new host on which another program has one of the engine's ports.
func checkPorts(f *Fleet) (found problem.List) {
	for _, h := range f.Hosts.Where(joining, not(leftover), func(h *Host) bool { return h.Facts.Bare() && len(h.Facts.Listeners) > 0 }) {
		for _, port := range f.Distro.Needs(f.NodeOf(h)).Listens {
			// One on a further address, such as a balancer's, can stay if the engine is bound to the private one.
			takes := func(l netip.AddrPort) bool {
				return l.Port() == port && (l.Addr().IsUnspecified() || l.Addr().String() == h.Address || l.Addr().String() == "127.0.0.1")
			}
			if slices.ContainsFunc(h.Facts.Listeners, takes) {
				found.Add(problem.PortTaken.On(h.Key, "the engine needs TCP port %d, and another program listens there.", port))
			}
		}
	}
	return found
}

// checkTargets refuses a new host whose files cannot be written, and names those that it has already.
func checkTargets(f *Fleet) (found problem.List) {
	for _, h := range f.Hosts.Where(observed, joining) {
		var displaced []string
		targets := map[string]string{}
		for _, file := range append(slices.Clone(h.Files), drift.File{Want: &distro.File{Path: record.Path}}) {
			name := cmp.Or(file.Want.Shown, file.Want.Path)
			if dir := h.Facts.ReadOnly[file.Want.Path]; dir != "" {
				targets[dir] = cmp.Or(targets[dir], name)
			}
			if file.Reason == record.OutOfSync && h.Record().File(file.Want.Path) == nil {
				displaced = append(displaced, name)
			}
		}
		for _, dir := range slices.Sorted(maps.Keys(targets)) {
			found.Add(problem.ReadOnly.On(h.Key, "%s cannot be written, since %s is read-only.", targets[dir], dir))
		}
		if len(displaced) > 0 {
			found.Add(problem.FilesDisplaced.On(h.Key, "it has its own %s.", list(displaced)))
		}
	}
	return found
}
