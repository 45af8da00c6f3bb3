package phase

import (
	"fmt"
	"slices"

	"terraform-provider-cargoship/internal/facts"
	"terraform-provider-cargoship/internal/step"
)

// Quorum counts etcd's voters, and those of them that are up.
type Quorum struct{ Voters, Up int }

// QuorumOf counts members as etcd reports them.
func QuorumOf(members []facts.Member) Quorum {
	var q Quorum
	for _, m := range members {
		if !m.Learner {
			q.Voters++
			if m.Healthy {
				q.Up++
			}
		}
	}
	return q
}

// Holds reports whether the cluster can commit.
func (q Quorum) Holds() bool { return q.Up > q.Voters/2 }

// Spares reports whether it still can with one more member down.
func (q Quorum) Spares() bool { return Quorum{q.Voters, q.Up - 1}.Holds() }

// AllowsRestart reports whether a member that is up may be restarted. With one
// or two there is no way but to interrupt the API.
func (q Quorum) AllowsRestart() bool { return q.Spares() || q.Voters <= 2 && q.Up == q.Voters }

// AllowsRemoval reports whether a member that is up may be removed.
func (q Quorum) AllowsRemoval() bool { return q.Holds() && Quorum{q.Voters - 1, q.Up - 1}.Holds() }

func (q Quorum) String() string { return fmt.Sprintf("%d of etcd's %d voters", q.Up, q.Voters) }

func (v *View) recovery() string {
	return fmt.Sprintf(`follow the steps for the engine %q under "Quorum is lost" in the provider's guide docs/guides/recovery.md.`, v.Distro.Name())
}

// voting says for each of etcd's voters whether it is up, by host key where it
// has a host. A host's own word counts over what its peer says of it.
func (v *View) voting() map[string]bool {
	up := map[string]bool{}
	for i, m := range v.Cluster.Members {
		h := v.Hosts.Where(func(h *Host) bool { return h.Member == &v.Cluster.Members[i] }).First()
		switch {
		case m.Learner:
		case h == nil:
			up[fmt.Sprintf("member %s (%x)", m.Name, m.ID)] = m.Healthy
		case h.Facts != nil && h.Leftover == nil:
			up[h.Key] = h.Facts.Engine.EtcdHealthy
		default:
			up[h.Key] = m.Healthy && !h.Replaced
		}
	}
	if v.Cluster.Members == nil { // etcd did not answer, or there is none
		for _, h := range v.Hosts.Where(controller, func(h *Host) bool { return h.Joined || h.Known != nil || h.Replaced }) {
			up[h.Key] = h.Facts != nil && h.memberUp()
		}
	}
	return up
}

func (h *Host) memberUp() bool {
	e := h.Facts.Engine
	return e.EtcdHealthy || e.Datastore != facts.Etcd && e.APIReady
}

func tally(up map[string]bool) (q Quorum, down []string) {
	for key, isUp := range up {
		if q.Voters++; isUp {
			q.Up++
		} else {
			down = append(down, key)
		}
	}
	slices.Sort(down)
	return q, down
}

// revive counts as up the members that ran and only lacked a quorum. A run gets
// past starting a member only once there is one.
func (v *View) revive(up map[string]bool) {
	for _, h := range v.Hosts.Where(controller, managed, not(stopped)) {
		if _, votes := up[h.Key]; votes {
			up[h.Key] = true
		}
	}
}

// checkQuorum walks the plan, and refuses the first step that etcd would not survive.
func checkQuorum(v *View, p *Plan) {
	up, hosts := v.voting(), map[string]*Host{}
	for _, h := range v.Hosts.Where(controller) {
		hosts[h.Key] = h
	}
	if replaced := v.Hosts.Where(controller, joining, func(h *Host) bool { return h.Replaced || h.Supersedes() && !h.IsNew() }); len(replaced) > 1 {
		v.refusals.Addf("", "Several controllers would be replaced",
			"Controllers %s would all join afresh. Replace one in each apply; if their machines are gone, mark all but one as lost. If etcd has lost its quorum, %s", list(replaced.Keys()), v.recovery())
		return
	}
	revived := false
	for _, s := range p.Steps() {
		h := hosts[s.Host]
		if h == nil {
			continue
		}
		q, down := tally(up)
		wasUp, votes := up[h.Key]
		leaves := votes && (s.Kind == step.Remove || s.Kind == step.Forget || s.Kind == step.Join && (h.Replaced || h.Supersedes()))
		joins := s.Kind == step.Join && h.Facts != nil && !v.Creating()
		switch {
		case s.Kind == step.Start && !h.Facts.Engine.EtcdHealthy, s.Restarts && !wasUp:
		case s.Kind == step.Snapshot && !revived && !q.Holds() && h.Facts.Engine.Datastore == facts.Etcd:
			v.refusals.Addf(h.Key, "etcd has no quorum",
				"the snapshot that comes first cannot be taken with only %s up. Nothing was changed. Bring back %s; if they are gone for good, %s", q, list(down), v.recovery())
			return
		case (leaves || joins && v.Cluster.Members != nil) && !q.Holds():
			v.refusals.Addf(h.Key, "etcd would be without quorum",
				"its membership cannot change with only %s up (not counting %s). Nothing was changed. Bring those back, or keep this controller; if they are gone for good, %s", q, list(down), v.recovery())
			return
		case leaves && wasUp && !q.AllowsRemoval(), s.Restarts && !q.AllowsRestart():
			v.refusals.Addf(h.Key, "etcd would lose its quorum",
				"it cannot be taken down while only %s are up. Nothing was changed. Bring back %s, or mark what is gone as lost.", q, list(down))
			if revived {
				v.refusals.Addf("", "Start the stopped controllers first",
					"Starting them is always allowed. Apply once without the change that restarts %s, or with state = \"paused\" on the controllers that run.", h.Key)
			}
			return
		case s.Restarts && !q.Spares() && !v.Creating():
			v.warnings.Addf(h.Key, "The API will be interrupted", "with fewer than three controllers, the API is down while one restarts. Running pods go on.")
		}
		switch {
		case s.Kind == step.Remove, s.Kind == step.Forget:
			delete(up, h.Key)
		case s.Kind == step.Join, s.Kind == step.Init, votes && (s.Kind == step.Start || s.Restarts):
			up[h.Key] = true
		}
		if (s.Kind == step.Start || s.Restarts && stopped(h)) && !wasUp && !q.Holds() {
			v.revive(up)
			revived = true
		}
	}
	if q, down := tally(up); !q.Holds() && !v.Creating() && len(v.Hosts.Where(controller, observed)) > 0 {
		v.warnings.Addf("", "etcd has no quorum", "Only %s are known to be up. Bring back %s; if they are gone for good, %s", q, list(down), v.recovery())
	}
}
