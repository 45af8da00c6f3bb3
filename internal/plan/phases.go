package plan

import (
	"slices"

	"terraform-provider-cargoship/internal/record"
	"terraform-provider-cargoship/internal/step"
)

type phase struct {
	code  step.Phase
	title string
	pace  step.Pace
	steps func(*Fleet) []step.Step
}

var applyPhases = []phase{
	{"stage", "Stage files", step.Together, each(stageFiles, not(leftover))},
	{"prepare", "Prepare hosts", step.Together, each(prepareHost, not(leftover))},
	// None is ready without quorum, which the snapshot and all else need too.
	{"start_controllers", "Start controllers", step.AllAtOnce, each(start, controller, managed)},
	{"snapshot", "Snapshot", step.OneAtATime, snapshot},
	{"images", "Load images", step.Together, each(preloadImages)},
	{"update_files", "Update files", step.Together, each(updateFiles)},
	{"forget", "Forget lost hosts", step.OneAtATime, each(forget)},
	// It takes quorum, and its wipe would take staged files along.
	{"finish_removals", "Finish removals", step.OneAtATime, each(remove, present, leftover)},
	{"stage_wiped", "Stage files", step.Together, each(stageFiles, leftover)},
	{"prepare_wiped", "Prepare hosts", step.Together, each(prepareHost, leftover)},
	{"start_workers", "Start workers", step.Together, each(start, worker, managed)},
	{"uncordon", "Uncordon", step.Together, each(uncordon, managed)},
	{"configure_voters", "Configure hosts", step.Together, func(f *Fleet) []step.Step { return f.stepsOf(f.missedVoters(), configure) }},
	{"join_voters", "Join controllers", step.OneAtATime, func(f *Fleet) []step.Step { return f.stepsOf(f.missedVoters(), join) }},
	{"update_controllers", "Update controllers", step.OneAtATime, roll(controller)},
	{"update_workers", "Update workers", step.Sliding, roll(worker)},
	{"configure", "Configure hosts", step.Together, butMissedVoters(each(configure, joining))},
	{"initialise", "Initialise cluster", step.OneAtATime, each(initialise, controller, joining)},
	// Before the joins, which may need the network or address that they provide.
	{"manifests", "Apply manifests", step.OneAtATime, each(applyManifests, controller, present)},
	// etcd takes one learner at a time.
	{"join_controllers", "Join controllers", step.OneAtATime, butMissedVoters(each(join, controller, joining))},
	{"join_workers", "Join workers", step.Together, each(join, worker, joining)},
	{"label", "Label and taint", step.Together, each(label, present)},
	// After all joins, since a network plugin may need them all.
	{"await", "Wait until Ready", step.Together, each(awaitNode, present)},
	{"charts", "Wait for charts", step.OneAtATime, each(awaitCharts, controller, present)},
	{"remove_workers", "Remove workers", step.Sliding, removeAbsent(worker)},
	{"remove_controllers", "Remove controllers", step.OneAtATime, removeAbsent(controller)},
	{"withdraw", "Withdraw removed hosts", step.Together, each(withdraw)},
	{"unmark", "Update records", step.Together, each(unmark, controller, managed)},
	{"backup", "Back up", step.OneAtATime, firstBackup},
	// An unfinished record on a controller is what lets a create resume.
	{"record_workers", "Update records", step.Together, each(recordHost, worker, present)},
	{"record_controllers", "Update records", step.Together, each(recordHost, controller, present)},
}

// overlapping are the phases that hosts go through each at its own pace in a create, where nothing runs yet that a failure could cost.
var overlapping = map[step.Phase]step.After{
	"stage": step.AfterOwn, "prepare": step.AfterOwn, "configure": step.AfterOwn,
	"initialise": step.AfterLeader, "manifests": step.AfterLeader, "join_controllers": step.AfterLeader, "join_workers": step.AfterLeader,
}

// after says what a phase waits for, given the one that comes before it in the plan.
func (f *Fleet) after(before, this step.Phase) step.After {
	// Until these have joined, the others may find no quorum or no endpoint.
	needed := func(h *Host) bool { return h.in(record.Joining) || h != f.Leader() && f.isEndpoint(h) }
	if !f.Creating() || f.restoration != nil || overlapping[before] == step.AfterAll ||
		this == "join_workers" && f.Hosts.Any(controller, joining, needed) {
		return step.AfterAll
	}
	return overlapping[this]
}

var destroyPhases = []phase{
	{"uninstall_workers", "Uninstall workers", step.Together, each(uninstall, worker)},
	{"uninstall_controllers", "Uninstall controllers", step.Together, each(uninstall, controller)},
}

// Titles gives the title of every phase.
func Titles() map[step.Phase]string {
	titles := map[step.Phase]string{}
	for _, p := range slices.Concat(applyPhases, restorePhases, destroyPhases) {
		titles[p.code] = p.title
	}
	return titles
}

// each is the phase that gives each host which passes the tests its step. stepOf returns nil for one that needs none.
func each(stepOf func(*Fleet, *Host) step.Step, tests ...func(*Host) bool) func(*Fleet) []step.Step {
	return func(f *Fleet) []step.Step { return f.stepsOf(f.Hosts.Where(tests...), stepOf) }
}

func (f *Fleet) stepsOf(hosts Hosts, stepOf func(*Fleet, *Host) step.Step) []step.Step {
	return slices.DeleteFunc(inParallel(hosts, func(h *Host) step.Step { return stepOf(f, h) }), func(s step.Step) bool { return s == nil })
}

func steps(f *Fleet, phases []phase) step.Plan {
	p, window := step.Plan{UID: f.UID, Timeout: f.Spec.Timeout, Arrivals: f.arrivals()}, f.window()
	if f.leader >= 0 {
		p.Leader = f.target(f.Leader())
	}
	for _, ph := range phases {
		steps := slices.DeleteFunc(ph.steps(f), func(s step.Step) bool { return f.deferred[slot{ph.code, s.On().Host}] != nil })
		if len(steps) > 0 {
			b := step.Batch{Phase: ph.code, Title: ph.title, Pace: ph.pace, Window: window, Steps: steps}
			if len(p.Batches) > 0 {
				b.After = f.after(p.Batches[len(p.Batches)-1].Phase, ph.code)
			}
			p.Batches = append(p.Batches, b)
		}
	}
	return p
}
