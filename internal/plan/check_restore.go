package plan

import (
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"terraform-provider-cargoship/internal/backup"
	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/problem"
	"terraform-provider-cargoship/internal/record"
	"terraform-provider-cargoship/internal/survey"
)

// checkSource makes sure that a restore has data, and that it is this cluster's.
func checkSource(f *Fleet) (found problem.List) {
	stated, survivor := f.Spec.Restore, f.Hosts.byKey()[f.Spec.Restore.FromHost]
	switch {
	case f.ManifestMode || f.Review != nil && f.Review.ManifestMode:
		found.Add(problem.RestoreNeedsHosts.New("What it does to each host depends on what that holds."))
	case f.Creating() && f.serving() && !f.resumes():
		found.Add(problem.ClusterExists.On(f.Leader().Key, "it serves %s, which is rolled back only from a state that holds it.", whose(f.Leader())))
	case stated.From != "" && f.Backup == nil:
		found.Add(problem.BackupUnreadable.New("%s: %v.", stated.Name(), f.BackupErr))
	case stated.From != "" && (f.UID != "" && f.Backup.UID != f.UID || !f.Creating() && !survey.SameCA(f.Backup.CA, f.Memory.CA)):
		found.Add(problem.OtherBackup.New("%s has the UID %s or an authority of its own, and this cluster is %s.", stated.Name(), f.Backup.UID, f.UID))
	case stated.From != "":
	case survivor == nil || !controller(survivor) || !survivor.IsPresent():
		found.Add(problem.NoSurvivor.New("The present controllers are %s.", list(f.Hosts.Where(controller, present).Keys())))
	case !observed(survivor):
		found.Add(problem.NoSurvivor.Because(survivor.Key, survivor.Err))
	case !survivor.Joined || f.UID == "":
		found.Add(problem.NoSurvivor.On(survivor.Key, "it is not a node of the cluster."))
	case survivor.Facts.Engine.Datastore != survey.Etcd && survivor.part().Aside == "":
		found.Add(problem.NoSurvivor.On(survivor.Key, "it has no etcd data."))
	}
	return found
}

// checkStopped makes sure that no controller can go on with the data that is replaced.
func checkStopped(f *Fleet) (found problem.List) {
	earlier := f.restoration.earlier.Hosts.byKey()
	for _, h := range f.Hosts.Where(func(h *Host) bool { return !h.Removed }) {
		was := earlier[h.Key]
		switch {
		case h.State == cluster.Absent, present(h) && h.in(record.Removing):
			found.Add(problem.RemovalInRestore.On(h.Key, "its removal needs a cluster that runs."))
		case !controller(h):
		case (h.State == cluster.Lost || h.Replaced && outlives(was)) && was.Member != nil && was.Member.Healthy && !f.restoration.begun:
			found.Add(problem.ControllerMayRun.On(h.Key, "its etcd member is healthy, at %s.", was.Member.Address))
		case h.State == cluster.Lost, h.Replaced:
		case h.State == cluster.Paused:
			found.Add(problem.ControllerMayRun.On(h.Key, "it is paused."))
		case h.Known != nil && !observed(h):
			found.Add(problem.ControllerMayRun.On(h.Key, "it was not observed."))
		case h.Known != nil && !h.Joined && !h.Facts.Has(h.Known.PrivateAddress):
			found.Add(problem.ControllerMayRun.On(h.Key, "it is now another machine than the one at %s.", h.Known.PrivateAddress).
				Advising(`If that machine is gone, give this one a new key, and the old entry state = "lost".`))
		}
	}
	for _, n := range f.otherControllers() {
		found.Add(problem.ControllerMayRun.New("The controller %q (%s) matches no entry in hosts.", n.Name, n.Address).
			Advising(`Add an entry for it. If its machine is gone for good, that is %q = { role = "controller", state = "lost" }.`, n.Name))
	}
	return found
}

// otherControllers are those that state, etcd or else the backup knows of, and that no entry stands for.
func (f *Fleet) otherControllers() (others []backup.Node) {
	for i, r := range f.Memory.Hosts {
		if !f.Hosts.Any(func(h *Host) bool { return h.Known == &f.Memory.Hosts[i] }) {
			others = append(others, backup.Node{Name: r.NodeName, Address: r.PrivateAddress, Role: r.Role})
		}
	}
	if earlier := f.restoration.earlier; !f.restoration.begun {
		for i, m := range earlier.Cluster.Members {
			if m.Healthy && !slices.ContainsFunc(earlier.Hosts, func(h *Host) bool { return h.Member == &earlier.Cluster.Members[i] }) {
				others = append(others, backup.Node{Name: m.Name, Address: m.Address, Role: cluster.Controller})
			}
		}
	}
	// A machine that is yet to be built may turn out to have one's address.
	if f.restoration.stateless && f.Backup != nil && (f.Final || !f.Hosts.Any(controller, present, not(observed))) {
		others = append(others, f.Backup.Nodes...)
	}
	return slices.DeleteFunc(others, func(n backup.Node) bool {
		return !n.Role.IsController() || f.Hosts.Any(func(h *Host) bool {
			if h.State != cluster.Lost {
				return observed(h) && h.Facts.Has(n.Address)
			}
			names := func(name string) bool { return strings.EqualFold(name, n.Name) }
			return h.Reached() == n.Address || slices.ContainsFunc([]string{h.NodeName, h.Key, h.Hostname}, names)
		})
	})
}

// checkAccounted refuses a missing line, which would cost its Node. It asks the cluster only while that has its own data.
func checkAccounted(f *Fleet) problem.List {
	if !f.restoration.begun && !f.restoration.stateless {
		f = f.restoration.earlier
	}
	return slices.DeleteFunc(checkRemoved(f), func(p problem.Problem) bool { return p.Code == problem.NodesUnlisted.Code })
}

// rivals are the controllers whose etcd data from_host is to be compared with, its own included.
func (f *Fleet) rivals() Hosts {
	if f.restoration == nil || f.restoration.FromHost == "" || f.restoration.begun {
		return nil
	}
	holders := f.Hosts.Where(controller, managed, func(h *Host) bool { return h.Facts.Engine.Datastore == survey.Etcd })
	if len(holders) < 2 {
		return nil
	}
	return holders
}

// checkSurvivor refuses to cut etcd down to one member while it works, or to one that is behind.
func checkSurvivor(f *Fleet) (found problem.List) {
	if f.restoration.FromHost == "" || f.restoration.begun {
		return nil
	}
	if healthy := f.Hosts.Where(controller, observed, (*Host).memberUp); len(healthy) > 0 {
		return problem.List{problem.QuorumHolds.New("It is healthy on %s.", list(healthy.Keys()))}
	}
	own := f.Leader().Facts.Engine.Applied
	for _, h := range f.rivals().Where(not(f.isSeed)) {
		if theirs := h.Facts.Engine.Applied; theirs == 0 || own == 0 {
			found.Add(problem.NewerData.On(h.Key, "its data could not be compared with that of %s, which takes GNU grep on both.", f.Leader().Key))
		} else if theirs > own {
			found.Add(problem.NewerData.On(h.Key, "it has applied %d more entries than %s.", theirs-own, f.Leader().Key))
		}
	}
	return found
}

// checkFit refuses data that the controllers could not run as they will be, and says what a restore costs.
func checkFit(f *Fleet) (found problem.List) {
	b, seed := f.Backup, f.Leader()
	if b == nil {
		b = &backup.Description{Distro: seed.Facts.Engine.Distro, Version: seed.Facts.Engine.Version.String()}
		found.Add(problem.RestoreLoses.New("The cluster starts again from what %s has, and loses any write that had not reached it.", seed.Key))
	} else {
		found.Add(problem.RestoreLoses.New("%s was taken %s, at %s. Every write since then is lost.",
			f.restoration.Name(), humanize.RelTime(b.Taken, f.Now, "ago", "from now"), b.Taken.UTC().Format(time.RFC3339)))
	}
	for _, h := range f.Hosts.Where(controller, present) {
		if v := f.versionAfter(h).String(); v != b.Version || f.Distro.Name() != b.Distro {
			found.Add(problem.RestoreDoesNotFit.On(h.Key, "it would run %s %s, and the data is from %s %s.", f.Distro.Name(), v, b.Distro, b.Version))
		}
	}
	if b.Inherited && !seed.Joined {
		found.Add(problem.InheritedSettings.New("Its new controllers get only the settings of the package and the configuration."))
	}
	if !observed(seed) || found.Err() != nil {
		return found
	}
	n := f.NodeOf(seed)
	if seed.Joined && !f.follows(seed) {
		n = n.AsOriginal()
	}
	for _, want := range f.Distro.Fixed(n) {
		if seed.Joined && !f.follows(seed) && !seed.Facts.Unpackaged() {
			want, _ = seed.recorded(want.Name)
		}
		ofMachine := want.Name == "node-ip" || want.Name == "load_balancer"
		if was, known := settingNamed(b.Fixed, want.Name); known && !ofMachine && !want.Movable && was.Value != want.Value {
			found.Add(problem.RestoreDoesNotFit.New("Since the backup was taken, %s.", f.wouldChange(want.Name, was.Value, want.Value)))
		}
	}
	return found
}

// checkRestoreEnded refuses to plan around a restore that was begun, and says when a stated one is not done again.
func checkRestoreEnded(f *Fleet) (found problem.List) {
	if h := f.Hosts.Where(present, midRestore).First(); h != nil {
		p := problem.RestoreUnfinished.On(h.Key, "it is in the middle of the restore from %s.", h.part().Name())
		if f.outlasted(h) && h.Member == nil {
			p = p.Advising(`The cluster has gone on without it. Give it state = "absent" and apply, and then add it again.`)
		}
		found.Add(p)
	} else if f.Spec.Restore != nil && !f.recallsRestore() {
		found.Add(problem.RestoreDone.New("The cluster was restored from %s.", f.Spec.Restore.Name()))
	}
	return found
}
