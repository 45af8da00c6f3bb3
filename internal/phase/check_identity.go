package phase

import (
	"fmt"
	"slices"
	"strings"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/facts"
	"terraform-provider-cargoship/internal/record"
)

// checkOwnership refuses machines that belong to another cluster, and a create
// on a cluster that already exists.
func checkOwnership(v *View) {
	unfinished := len(v.Hosts.Where(controller, v.Owns, func(h *Host) bool { return !h.Record().IsCreated() })) > 0
	for _, h := range v.Hosts.Where(observed) {
		r := h.Record()
		switch {
		case r == nil && !holdsCluster(h): // a bare machine
		case v.Creating() && r != nil && !r.Created && r.ClusterName != v.Spec.Name:
			v.refusals.Addf(h.Key, "Host belongs to another cluster",
				"it is part of the unfinished cluster %q. Set name = %[1]q to finish that cluster, or use another machine.", r.ClusterName)
		case v.Creating() && (!v.Owns(h) || (r.Created && !unfinished)):
			v.refusals.Addf(h.Key, "Cluster already exists",
				"already part of %s, which a create never replaces or takes over. To manage it from this state, import it with the ID "+
					"ssh://<a controller's address>. To start afresh, first destroy it with on_destroy = \"uninstall\" from the state that holds it.", whose(h))
		case !v.Owns(h):
			v.refusals.Addf(h.Key, "Host belongs to another cluster",
				"the machine at %s is part of %s, not of this one. Correct its address, or remove the machine from that cluster first.", h.Target.Address, whose(h))
		}
	}
	controllers := v.Hosts.Where(controller, func(h *Host) bool { return !h.Removed })
	if !v.Creating() && len(v.refusals) == 0 && len(controllers.Where(observed, not(holdsCluster))) == len(controllers) {
		v.refusals.Addf("", "Cluster is gone",
			"State holds the cluster %s, but every controller (%s) is now a bare machine. Check their addresses. "+
				"To start a new cluster on them, first take this resource out of state with \"tofu state rm\".", v.UID, list(controllers.Keys()))
	}
}

func whose(h *Host) string {
	if r := h.Record(); r != nil {
		return fmt.Sprintf("the cluster %q", r.ClusterName)
	}
	return fmt.Sprintf("a cluster of type %s", h.Facts.Engine.Distro)
}

// checkDistinct refuses two entries that are one machine or one Node.
func checkDistinct(v *View) {
	type claim struct{ what, value string }
	first := map[claim]*Host{}
	for _, h := range v.Hosts {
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
				v.refusals.Addf(h.Key, "Two entries are the same machine or node",
					"it has the same %s (%s) as %s. If they are one machine, keep one entry. If they are two, tell them apart with hostname or private_address.",
					c.what, c.value, other.Key)
				break
			}
			first[c] = h
		}
	}
}

func addresses(h *facts.Host) string {
	var all []string
	for _, a := range h.Addresses {
		all = append(all, a.IP.String())
	}
	slices.Sort(all)
	return list(all)
}

// checkJoined refuses what cannot change once a host has joined, and a join
// that would take the place of a live node.
func checkJoined(v *View) {
	for _, h := range v.Hosts.Where(joined, func(h *Host) bool { return h.Facts != nil || h.Known != nil }) {
		if was := h.joinedRole(); was != h.Role {
			v.refusals.Addf(h.Key, "A joined host's role cannot change",
				"it joined as %s. Set role back; to change it, remove the host from the cluster and add it again.", was)
		}
		if !present(h) {
			continue
		}
		if controller(h) && h.Facts != nil && h.Facts.Engine.Datastore == facts.Etcd && v.Cluster.Members != nil && h.Member == nil {
			v.refusals.Addf(h.Key, "Controller is no longer an etcd member",
				"its member was removed by other means, and its data is of no use. Apply state = \"absent\" to wipe it, then \"present\" to join it again.")
		}
		want := h.PrivateAddress
		if want == "" && h.PrivateInterface != "" && h.Facts != nil && !v.Imagined {
			want = h.Facts.PrivateAddress(h.PrivateInterface, h.Address)
		}
		if want != "" && h.Address != "" && want != h.Address {
			v.refusals.Addf(h.Key, "A joined host's private address cannot change",
				"it joined at %s, not %s. Set it back; to move it, remove the host from the cluster and add it again.", h.Address, want)
		}
		if h.Hostname != "" && !strings.EqualFold(h.Hostname, h.NodeName) {
			v.warnings.Addf(h.Key, "A joined host keeps its name", "its Node stays %q. The hostname %q applies if it ever joins afresh.", h.NodeName, h.Hostname)
		}
	}
	for _, h := range v.Hosts.Where(observed, joining) {
		// A name in common is no licence to take another machine's place.
		taken := func(name, address string, alive bool) {
			if !h.Facts.Has(address) && !h.Replaced && (alive || h.IsNew()) {
				v.refusals.Addf(h.Key, "Node name is taken",
					"it would join as Node %q, which is another machine's (%s). Correct its address, or give it another hostname.", name, address)
			}
		}
		if other := v.Hosts.Where(func(o *Host) bool { return o != h && o.Node != nil && o.Node.Name == h.NodeName }).First(); other != nil {
			v.refusals.Addf(h.Key, "Node name is taken", "it would join as Node %q, which is %s's. Give it another hostname.", h.NodeName, other.Key)
		}
		if h.Node != nil {
			taken(h.Node.Name, h.Node.InternalIP, h.Node.Ready)
		}
		if h.Member != nil {
			taken(h.NodeName, h.Member.Address, h.Member.Healthy)
		}
		if h.in(record.Joined) && h.Facts.Engine.Datastore != facts.NoDatastore {
			v.refusals.Addf(h.Key, "Controller has lost its credentials",
				"it holds the cluster's data but not its kubelet's credentials, and joining it again would wipe that data. "+
					"Restore the credentials, or remove the host from the cluster and add it again.")
		}
	}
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
