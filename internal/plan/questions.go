package plan

import (
	"slices"

	"terraform-provider-cargoship/internal/distro"
	"terraform-provider-cargoship/internal/record"
	"terraform-provider-cargoship/internal/survey"
)

// Unseen lists, by host key, the files that a package would place on adopted
// hosts for the first time, and that their probes did not look for.
func Unseen(in Input) map[string][]survey.Wanted {
	f, unseen := Identify(in), map[string][]survey.Wanted{}
	hosts := f.Hosts.Where(managed, f.Owns, func(h *Host) bool { return h.Facts.Adopted() && in.Package != nil })
	for h, want := range f.wants(hosts) {
		unseen[h.Key] = want.Unseen(h.Facts)
	}
	return unseen
}

// wants is what some hosts should have, for deciding what else to ask them.
// The plan reports whatever is wrong with the package.
func (f *Fleet) wants(hosts Hosts) map[*Host]distro.Desired {
	wants := map[*Host]distro.Desired{}
	if len(hosts) == 0 {
		return nil
	}
	if f = f.withPackage(); checkPackage(f).Err() != nil {
		return nil
	}
	for _, h := range hosts {
		if want, err := distro.Desire(f.Distro, f.NodeOf(h)); err == nil {
			wants[h] = want
		}
	}
	return wants
}

// AsksForData reports whether a plan would remove a host or delete an object,
// and so must know where the cluster keeps data.
func AsksForData(in Input) bool {
	f := Identify(in)
	if slices.ContainsFunc(f.Hosts, func(h *Host) bool { return f.wipes(h) || f.forgets(h) || h.in(record.Removing) }) {
		return true
	}
	applying := f.Hosts.Where(controller, managed, f.Owns, func(h *Host) bool { return h.Record() != nil && len(h.Record().Manifests) > 0 })
	for h, want := range f.wants(applying) {
		if deleted, _ := f.undeclared(h.Record(), want); len(deleted) > 0 {
			return true
		}
	}
	return false
}
