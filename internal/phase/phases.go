// Package phase turns desired and observed state into steps, with no I/O. All
// ordering and every refusal is here.
package phase

import (
	"terraform-provider-cargoship/internal/step"
)

// checks run in rounds, and a round with a refusal is the last: later rounds
// rely on what earlier ones establish.
func checks() [][]func(*View) {
	return [][]func(*View){
		{checkAnswers, checkOwnership, checkContinuity, checkDistinct},
		{checkRemoved, checkReplaced, checkLeaving, checkPackage, setAsideLeftovers},
		{checkEngineConfig, checkMachines, checkClocks, checkJoined, checkFixed, compare},
		{checkBinary, checkOverrides, assess, checkMigrations, postponeRejoins, assessPreparation, checkVersions, checkDisks, checkObjects, checkVolumes},
	}
}

type phase struct {
	title string
	pace  step.Pace
	steps func(*View) []step.Step
}

func applyPhases() []phase {
	return []phase{
		{"Stage files", step.Together, stageFiles(not(leftover))},
		{"Prepare hosts", step.Together, prepareHosts(not(leftover))},
		// None is ready without quorum, which the snapshot and all else need too.
		{"Start controllers", step.AllAtOnce, startHosts(controller)},
		{"Snapshot", step.OneAtATime, snapshot},
		{"Update files", step.Together, updateFiles},
		{"Forget lost hosts", step.OneAtATime, forgetLost},
		// It takes quorum, and its wipe would take staged files along.
		{"Finish removals", step.OneAtATime, finishRemovals},
		{"Stage files", step.Together, stageFiles(leftover)},
		{"Prepare hosts", step.Together, prepareHosts(leftover)},
		{"Start workers", step.Together, startHosts(worker)},
		{"Uncordon", step.Together, uncordon},
		{"Update controllers", step.OneAtATime, roll(controller)},
		{"Update workers", step.Sliding, roll(worker)},
		{"Configure hosts", step.Together, configureHosts},
		{"Initialise cluster", step.OneAtATime, initialise},
		{"Apply manifests", step.OneAtATime, applyManifests},
		{"Join controllers", step.OneAtATime, joinControllers},
		{"Join workers", step.Together, joinWorkers},
		{"Label and taint", step.Together, labelNodes},
		{"Wait until Ready", step.Together, awaitNodes},
		{"Remove workers", step.Sliding, removeAbsent(worker)},
		{"Remove controllers", step.OneAtATime, removeAbsent(controller)},
		{"Withdraw removed hosts", step.Together, withdrawHosts},
		// An unfinished record on a controller is what lets a create resume.
		{"Update records", step.Together, recordHosts(worker)},
		{"Update records", step.Together, recordHosts(controller)},
	}
}

func resetPhases() []phase {
	return []phase{
		{"Uninstall workers", step.Together, uninstall(worker)},
		{"Uninstall controllers", step.Together, uninstall(controller)},
	}
}

// Titles lists the title of every phase.
func Titles() []string {
	var titles []string
	for _, p := range append(applyPhases(), resetPhases()...) {
		titles = append(titles, p.title)
	}
	return titles
}

// Apply plans what brings the cluster to its configuration. A refusal is a
// cluster.Problems, and comes with a plan that holds the warnings.
func Apply(in Input) (*Plan, error) {
	v := Survey(in)
	if !v.passes(checks()...) {
		return v.plan(nil), v.refusals
	}
	p := v.plan(applyPhases())
	checkQuorum(v, p)
	checkAccess(v, p)
	checkBudgets(v, p)
	p.Warnings = v.warnings
	return p, v.refusals.Err()
}

// Screen makes the checks that need only the hosts, for when the rest of the
// configuration is not yet known.
func Screen(in Input) (*Plan, error) {
	v := Survey(in)
	v.passes(checks()[0], []func(*View){checkRemoved})
	return v.plan(nil), v.refusals.Err()
}

// Reset plans uninstalling the whole cluster.
func Reset(in Input) (*Plan, error) {
	v := Survey(in)
	checkResettable(v)
	return v.plan(resetPhases()), v.refusals.Err()
}

func (v *View) passes(rounds ...[]func(*View)) bool {
	for _, round := range rounds {
		for _, check := range round {
			check(v)
		}
		if len(v.refusals) > 0 {
			return false
		}
	}
	return true
}

func (v *View) plan(phases []phase) *Plan {
	p := &Plan{View: v}
	for _, ph := range phases {
		if steps := ph.steps(v); len(steps) > 0 {
			p.Batches = append(p.Batches, step.Batch{Title: ph.title, Pace: ph.pace, Window: v.window(), Steps: steps})
		}
	}
	p.Warnings = v.warnings
	return p
}
