package plan

import (
	"cmp"
	"slices"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/step"
	"terraform-provider-cargoship/internal/survey"
)

// wipes reports whether h is marked absent, and proves to be ours.
func (f *Fleet) wipes(h *Host) bool { return h.State == cluster.Absent && f.Owns(h) }

// forgets reports whether only h's place in the cluster is left to remove.
func (f *Fleet) forgets(h *Host) bool {
	return inCluster(h) && (h.State == cluster.Lost || h.State == cluster.Absent && h.Facts != nil && !f.Owns(h))
}

func (h *Host) membership() step.Membership {
	m := step.Membership{Name: h.NodeName, HasNode: h.Node != nil}
	if h.Node != nil {
		m.Name = h.Node.Name
	} else if h.succeeds() {
		m.Name = h.Known.NodeName
	}
	if h.Member != nil {
		m.Member = h.Member.ID
	}
	return m
}

// vote is nil for a host that has no part in etcd.
func (h *Host) vote() *step.Vote {
	if !controller(h) || h.Facts.Engine.Datastore == survey.SQLite {
		return nil
	}
	return &step.Vote{Steady: h.Facts.Engine.EtcdHealthy && !h.Facts.Unsteady()}
}

// forget takes a machine that is gone out of the cluster, through a survivor.
func forget(f *Fleet, h *Host) step.Step {
	if !f.forgets(h) {
		return nil
	}
	return step.Forget{Target: f.target(h), Membership: h.membership()}
}

// removeAbsent drains and wipes the hosts marked absent. Those that are down go first, which can only help quorum.
func removeAbsent(role func(*Host) bool) func(*Fleet) []step.Step {
	return func(f *Fleet) []step.Step {
		hosts := f.Hosts.Where(role, f.wipes)
		return f.stepsOf(slices.Concat(hosts.Where(not(alive)), hosts.Where(alive)), remove)
	}
}

func remove(f *Fleet, h *Host) step.Step {
	s := step.Remove{Uninstall: f.uninstallOf(h), Membership: h.membership(), Leftover: h.Leftover, Volumes: f.volumePaths(h)}
	wasController := controller(h) || h.Facts.Engine.Controller || leftover(h) && h.Leftover.Role.IsController()
	s.MovesSnapshots = wasController && f.leader >= 0 && f.Leader().Joined
	if f.Spec.Drain.Enabled && h.Node != nil && !leftover(h) {
		s.Drain = &f.Spec.Drain
	}
	if h.Member != nil {
		s.Vote = h.vote()
	}
	return s
}

// volumePaths lists where volumes, bound or not, may have data on h.
func (f *Fleet) volumePaths(h *Host) []string {
	paths := f.Distro.Directories(f.NodeOf(h)).Volumes
	for _, volume := range cmp.Or(f.Cluster.Data, &survey.Data{}).Volumes {
		if volume.Path != "" {
			paths = append(paths, volume.Path)
		}
	}
	return paths
}

// uninstall wipes a machine that proves to be part of the cluster.
func uninstall(f *Fleet, h *Host) step.Step {
	if !f.Owns(h) {
		return nil
	}
	return f.uninstallOf(h)
}

func (f *Fleet) uninstallOf(h *Host) step.Uninstall {
	s := step.Uninstall{Target: f.target(h)}
	for _, task := range f.Tasks {
		s.Tasks = append(s.Tasks, task)
	}
	return s
}
