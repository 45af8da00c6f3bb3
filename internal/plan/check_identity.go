package plan

import (
	"fmt"
	"slices"
	"strings"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/problem"
	"terraform-provider-cargoship/internal/record"
	"terraform-provider-cargoship/internal/step"
	"terraform-provider-cargoship/internal/survey"
)

// checkOwnership refuses machines that belong to another cluster, and a create
// on a cluster that already exists.
func checkOwnership(f *Fleet) (found problem.List) {
	unfinished := f.Hosts.Any(controller, f.Owns, func(h *Host) bool { return !h.Record().IsCreated() || h.Facts.Unclaimed })
	for _, h := range f.Hosts.Where(observed) {
		r := h.Record()
		switch {
		case r == nil && !holdsCluster(h): // a bare machine
		case f.Creating() && r != nil && !r.Created && r.ClusterName != f.Spec.Name:
			found.Add(problem.OtherCluster.On(h.Key, "it is part of the unfinished cluster %q.", r.ClusterName).
				Advising("Set name = %q to finish that cluster, or use another machine.", r.ClusterName))
		case f.Creating() && (!f.Owns(h) || (r.Created && !unfinished)):
			found.Add(problem.ClusterExists.On(h.Key, "already part of %s, which a create never replaces or takes over.", whose(h)))
		case !f.Owns(h):
			found.Add(problem.OtherCluster.On(h.Key, "the machine at %s is part of %s, not of this one.", h.Target.Address, whose(h)))
		}
	}
	controllers := f.Hosts.Where(controller, func(h *Host) bool { return !h.Removed })
	if !f.Creating() && f.restoration == nil && len(found) == 0 && len(controllers.Where(observed, not(holdsCluster))) == len(controllers) {
		gone := problem.ClusterGone.New("State holds the cluster %s, but every controller (%s) is now a bare machine.", f.UID, list(controllers.Keys()))
		if f.Spec.Restore != nil {
			gone.Detail += " The restore that is stated has been done once; to use its backup again, name a copy of it."
		}
		found.Add(gone)
	}
	return found
}

func whose(h *Host) string {
	if r := h.Record(); r != nil {
		return fmt.Sprintf("the cluster %q", r.ClusterName)
	}
	return fmt.Sprintf("a cluster of type %s", h.Facts.Engine.Distro)
}

// checkDistinct refuses two entries that are one machine or one Node.
func checkDistinct(f *Fleet) (found problem.List) {
	type claim struct{ what, value string }
	first := map[claim]*Host{}
	for _, h := range f.Hosts {
		var claims []claim
		if present(h) || h.Facts != nil {
			claims = []claim{{"node name", h.NodeName}, {"private address", h.Address}}
		}
		if h.Node != nil {
			claims = append(claims, claim{"Node", h.Node.Name})
		}
		if h.Facts != nil && len(h.Facts.Addresses) > 0 {
			claims = append(claims, claim{"addresses", addresses(h.Facts)})
		}
		for _, c := range claims {
			if other := first[c]; other != nil && c.value != "" {
				found.Add(problem.SameMachine.On(h.Key, "it has the same %s (%s) as %s.", c.what, c.value, other.Key))
				break
			}
			first[c] = h
		}
	}
	return found
}

func addresses(h *survey.Host) string {
	var all []string
	for _, a := range h.Addresses {
		all = append(all, a.IP.String())
	}
	slices.Sort(all)
	return list(all)
}

// checkJoined refuses what cannot change once a host has joined.
func checkJoined(f *Fleet) (found problem.List) {
	for _, h := range f.Hosts.Where(joined, func(h *Host) bool { return h.Facts != nil || h.Known != nil }) {
		if was := h.joinedRole(); was != h.Role {
			found.Add(problem.RoleChanged.On(h.Key, "it joined as %s.", was))
		}
		if !present(h) {
			continue
		}
		if controller(h) && h.Facts != nil && h.Facts.Engine.Datastore == survey.Etcd && f.Cluster.Members != nil && h.Member == nil {
			found.Add(problem.NoLongerMember.On(h.Key, "its member was removed by other means, and its data is of no use."))
		}
		want := h.PrivateAddress
		if want == "" && h.PrivateInterface != "" && h.Facts != nil && !f.ManifestMode {
			there := func(a survey.Address) bool { return a.Interface == h.PrivateInterface && a.IP.String() == h.Address }
			if !slices.ContainsFunc(h.Facts.Addresses, there) {
				want = f.networks.pick(h)
			}
		}
		if want != "" && h.Address != "" && want != h.Address {
			found.Add(problem.PrivateAddressChanged.On(h.Key, "it joined at %s, not %s.", h.Address, want))
		}
		if h.Hostname != "" && !strings.EqualFold(h.Hostname, h.NodeName) {
			found.Add(problem.KeepsName.On(h.Key, "its Node stays %q.", h.NodeName))
		}
	}
	return found
}

// checkJoining refuses a join that would take the place of a live node, or cost a controller its data.
func checkJoining(f *Fleet) (found problem.List) {
	for _, h := range f.Hosts.Where(observed, joining) {
		// A name in common is no licence to take another machine's place.
		taken := func(name, address string, alive bool) {
			if !h.Facts.Has(address) && !h.Replaced && (alive || h.IsNew()) {
				found.Add(problem.NameTaken.On(h.Key, "it would join as Node %q, which is another machine's (%s).", name, address))
			}
		}
		if other := f.Hosts.Where(func(o *Host) bool { return o != h && o.Node != nil && o.Node.Name == h.NodeName }).First(); other != nil {
			found.Add(problem.NameTaken.On(h.Key, "it would join as Node %q, which is %s's.", h.NodeName, other.Key))
		}
		if h.Node != nil {
			taken(h.Node.Name, h.Node.InternalIP, h.Node.Ready)
		}
		if h.Member != nil {
			taken(h.NodeName, h.Member.Address, h.Member.Healthy)
		}
		if h.in(record.Joined) && h.Facts.Engine.Datastore != survey.NoDatastore {
			found.Add(problem.LostCredentials.On(h.Key, "it holds the cluster's data but not its kubelet's credentials, and joining it again would wipe that data."))
		}
	}
	return found
}

// joinedRole is the role a host joined with, or its declared one if that may be it.
func (h *Host) joinedRole() cluster.Role {
	switch {
	case h.Record() != nil:
		return h.Record().Role
	case h.Facts == nil:
		return h.Known.Role
	case h.Facts.Engine.Controller == h.Role.IsController():
		return h.Role
	case h.Facts.Engine.Controller:
		return cluster.Controller
	}
	return cluster.Worker
}

// checkUnclaimed lets a create finish a cluster that lacks only its state, and never change one.
func checkUnclaimed(f *Fleet, p step.Plan) problem.List {
	finished := func(h *Host) bool { return h.Record().IsCreated() }
	owned := f.Hosts.Where(controller, f.Owns)
	if !f.Creating() || len(owned) == 0 || owned.Any(not(finished)) ||
		!slices.ContainsFunc(p.Steps(), func(s step.Step) bool { return s.Effects().Disrupts() || s.Effects().Has(step.EffectDeleteObjects) }) {
		return nil
	}
	return problem.List{problem.ClusterExists.On(owned[0].Key, "already part of %s, which a create never replaces or takes over.", whose(owned[0]))}
}
