package plan

import (
	"terraform-provider-cargoship/internal/record"
	"terraform-provider-cargoship/internal/survey"
)

// Questions are what the plan must find out beyond a first look. It is made again with the answers.
func (p Plan) Questions() (q survey.Questions) {
	f := p.Fleet
	if !f.assessed || f.ManifestMode {
		return q
	}
	q.Files = map[string][]survey.Wanted{}
	for _, h := range f.Hosts.Where(observed, present, not(leftover)) {
		if files := f.unseen(h); len(files) > 0 {
			q.Files[h.Key] = files
		}
	}
	for _, h := range f.Hosts.Where(observed) {
		if _, asked := q.Files[h.Key]; !asked && len(h.uploads()) > 0 {
			q.Files[h.Key] = nil // for its disks
		}
	}
	q.Applied = f.rivals().Keys()
	q.Data, q.Pods, q.Drafts = f.Hosts.Any(f.deletes), f.Hosts.Any(f.mayFailToDrain), f.drafts()
	return q
}

// unseen are the files that a host may have in the way of ours, and that its probe did not look for.
func (f *Fleet) unseen(h *Host) (files []survey.Wanted) {
	if h.Facts.Adopted() && f.Package != nil || h.Facts.Bare() {
		files = h.Want.Unseen(h.Facts)
	}
	if h.Facts.Bare() {
		for _, path := range append(f.Distro.Leftovers(f.NodeOf(h)), record.Path) {
			files = append(files, survey.Wanted{Path: path, Look: survey.AtContent})
		}
	}
	return files
}

// deletes reports whether the plan removes h or deletes an object through it, and so must know where the cluster keeps data.
func (f *Fleet) deletes(h *Host) bool {
	if f.wipes(h) || f.forgets(h) || leftover(h) {
		return true
	}
	if !controller(h) || !managed(h) {
		return false
	}
	deleted, _ := f.undeclared(h.Record(), h.Want)
	return len(deleted) > 0
}
