package plan

import (
	"cmp"
	"slices"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/problem"
	"terraform-provider-cargoship/internal/record"
	"terraform-provider-cargoship/internal/survey"
)

// checkDataKnown refuses to delete anything without knowing where the data is. A plan without hosts leaves that to its apply.
func (f *Fleet) checkDataKnown(h *Host) problem.List {
	if f.ManifestMode || f.Creating() {
		return nil
	}
	return problem.List{problem.DataUnlisted.On(h.Key,
		"the plan deletes something there, and no controller said which volumes, claims and namespaces depend on it.")}
}

// checkObjects names the objects that outlive their text, and refuses to delete one that would take data along.
func checkObjects(f *Fleet) (found problem.List) {
	for _, h := range f.Hosts.Where(controller, managed) {
		deleted, kept := f.undeclared(h.Record(), h.Want)
		if len(kept) > 0 {
			found.Add(problem.DataObjectsStay.New("No manifest declares %s any more.", cluster.NamesOf(kept)))
		}
		for _, o := range deleted {
			if f.Cluster.Data == nil {
				found.Add(f.checkDataKnown(h)...)
			} else if along := f.Cluster.Data.GoWith(o); len(along) > 0 {
				found.Add(problem.WouldDeleteData.New("Nothing declares %s any more, and deleting it would take %s along.", o, cluster.NamesOf(along)))
			}
		}
	}
	return found
}

// checkVolumes refuses to remove the only machine that has a bound claim's data.
func checkVolumes(f *Fleet) (found problem.List) {
	for _, h := range f.Hosts.Where(func(h *Host) bool { return f.wipes(h) && !h.in(record.Removing) }) {
		if f.Cluster.Data == nil {
			found.Add(f.checkDataKnown(h)...)
		} else if claims := f.strandedClaims(h); len(claims) > 0 {
			found.Add(problem.OnlyCopy.On(h.Key, "the data of the bound claims %s is on Node %q alone.", list(claims), h.NodeName))
		}
	}
	for _, h := range f.Hosts.Where(f.forgets, func(*Host) bool { return f.Cluster.Data != nil }) {
		if claims := f.strandedClaims(h); len(claims) > 0 {
			found.Add(problem.VolumesGone.On(h.Key, "the data of the claims %s was on Node %q alone.", list(claims), h.NodeName))
		}
	}
	return found
}

// strandedClaims lists the claims whose data is on h, and on no node that stays.
func (f *Fleet) strandedClaims(h *Host) []string {
	stays := func(n survey.Node) bool {
		return !f.Hosts.Any((*Host).Leaving, func(o *Host) bool { return o.Node != nil && o.Node.Name == n.Name })
	}
	var claims []string
	for _, volume := range f.Cluster.Data.Volumes {
		if volume.Claim == "" || !volume.LivesOn(cmp.Or(h.Node, &survey.Node{Name: h.NodeName})) {
			continue
		}
		// A directory is each node's own, however many have one at that path.
		if volume.Path != "" || !slices.ContainsFunc(f.Cluster.Nodes, func(n survey.Node) bool { return volume.LivesOn(&n) && stays(n) }) {
			claims = append(claims, volume.Claim)
		}
	}
	slices.Sort(claims)
	return claims
}
