package phase

import (
	"cmp"
	"slices"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/distro"
	"terraform-provider-cargoship/internal/facts"
	"terraform-provider-cargoship/internal/record"
)

// AsksForData reports whether a plan would remove a host or delete an object,
// and so must know where the cluster keeps data.
func AsksForData(in Input) bool {
	v := Survey(in)
	if len(v.Hosts.Where(func(h *Host) bool { return v.wipes(h) || v.forgets(h) || h.in(record.Removing) })) > 0 {
		return true
	}
	controllers := v.Hosts.Where(controller, managed, v.Owns, func(h *Host) bool { return h.Record() != nil && len(h.Record().Manifests) > 0 })
	if len(controllers) == 0 || !v.passes([]func(*View){checkPackage}) {
		return false
	}
	return slices.ContainsFunc(controllers, func(h *Host) bool {
		h.Want, _ = distro.Desire(v.Distro, v.NodeOf(h)) // the plan reports a package that does not suit
		deleted, _ := v.Undeclared(h)
		return len(deleted) > 0
	})
}

// knowsData refuses to go on without knowing where the data is. A plan without
// hosts leaves that to its apply.
func (v *View) knowsData(h *Host) bool {
	if v.Cluster.Data == nil && !v.Imagined && !v.Creating() {
		v.refusals.Addf(h.Key, "Cluster's data could not be listed", "the plan deletes something there, and no controller said which volumes, claims and "+
			"namespaces depend on it. Nothing was changed. Plan again; if the API is down, first apply without this change to bring it back.")
	}
	return v.Cluster.Data != nil
}

// checkObjects names the objects that outlive their text, and refuses to delete one that would take data along.
func checkObjects(v *View) {
	for _, h := range v.Hosts.Where(controller, managed) {
		deleted, kept := v.Undeclared(h)
		if len(kept) > 0 {
			v.warnings.Add(cluster.Problem{Summary: "Objects that hold data stay", Attribute: "manifests",
				Detail: "No manifest declares " + list(objectNames(kept)) + " any more. They stay in the cluster, with all that they hold, until you delete them with kubectl."})
		}
		if len(deleted) == 0 || !v.knowsData(h) {
			continue
		}
		for _, o := range deleted {
			if along := v.Cluster.Data.GoWith(o); len(along) > 0 {
				v.refusals.Add(cluster.Problem{Summary: "Deleting an object would delete data", Attribute: "manifests",
					Detail: "Nothing declares " + o.String() + " any more, and deleting it would take " + list(objectNames(along)) + " along. Nothing was changed. " +
						"Put it back. To give that data up, delete the object yourself with kubectl, and plan again."})
			}
		}
	}
}

// checkVolumes refuses to remove the only machine that has a bound claim's data.
func checkVolumes(v *View) {
	begins := func(h *Host) bool { return v.wipes(h) && !h.in(record.Removing) }
	for _, h := range v.Hosts.Where(begins) {
		if !v.knowsData(h) {
			continue
		}
		if claims := v.strandedClaims(h); len(claims) > 0 {
			v.refusals.Addf(h.Key, "Host holds the only copy of a volume", "the data of the bound claims %s is on Node %q alone. Nothing was changed. "+
				"Move that data and delete the claims, or keep this host.", list(claims), h.NodeName)
		}
	}
	for _, h := range v.Hosts.Where(v.forgets, func(*Host) bool { return v.Cluster.Data != nil }) {
		if claims := v.strandedClaims(h); len(claims) > 0 {
			v.warnings.Addf(h.Key, "Volumes are gone with their host", "the data of the claims %s was on Node %q alone. Their pods cannot start until you restore them.", list(claims), h.NodeName)
		}
	}
}

// strandedClaims lists the claims whose data is on h, and on no node that stays.
func (v *View) strandedClaims(h *Host) []string {
	stays := func(n facts.Node) bool {
		return len(v.Hosts.Where((*Host).Leaving, func(o *Host) bool { return o.Node != nil && o.Node.Name == n.Name })) == 0
	}
	var claims []string
	for _, volume := range v.Cluster.Data.Volumes {
		if volume.Claim == "" || !volume.LivesOn(cmp.Or(h.Node, &facts.Node{Name: h.NodeName})) {
			continue
		}
		// A directory is each node's own, however many have one at that path.
		if volume.Path != "" || !slices.ContainsFunc(v.Cluster.Nodes, func(n facts.Node) bool { return volume.LivesOn(&n) && stays(n) }) {
			claims = append(claims, volume.Claim)
		}
	}
	slices.Sort(claims)
	return claims
}

// VolumePaths lists where volumes, bound or not, may have data on h.
func (v *View) VolumePaths(h *Host) []string {
	paths := v.Distro.Directories(v.NodeOf(h)).Volumes
	for _, volume := range cmp.Or(v.Cluster.Data, &facts.Data{}).Volumes {
		if volume.Path != "" {
			paths = append(paths, volume.Path)
		}
	}
	return paths
}
