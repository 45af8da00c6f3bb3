package plan

import (
	"slices"

	"terraform-provider-cargoship/internal/problem"
	"terraform-provider-cargoship/internal/step"
)

type check func(*Fleet) problem.List

// A stepCheck judges the steps as a whole.
type stepCheck func(*Fleet, step.Plan) problem.List

// The rounds of checks that both courses have.
var (
	entryChecks = []check{checkAnswers, checkStillSeen, checkOwnership, checkContinuity, checkDistinct}
	hostChecks  = []check{
		checkEngineConfig, checkProfiles, checkMachines, checkEndpoint, checkAddresses, checkClocks, checkJoined, checkJoining, checkFixed, checkSuited,
	}
)

var applyCourse = course{
	identified: [][]check{{checkRestoreEnded}, entryChecks, {checkRemoved, checkReplaced, checkLeaving}},
	assessed: [][]check{{checkPackage}, hostChecks, {
		checkEngineWhole, checkAdopted, checkUnfollowed, checkCertificates, checkMigrations, checkPreparation, checkVersions, checkRepairable,
		checkImages, checkDisks, checkPorts, checkTargets, checkManifests, checkObjects, checkVolumes, checkPods, checkMaintenance,
	}},
	phases:  applyPhases,
	planned: []stepCheck{checkUnclaimed, checkQuorum, checkAccess, checkBudgets, checkReviewed},
}

// restoreCourse has no check that asks the cluster which it replaces.
var restoreCourse = course{
	identified: [][]check{entryChecks, {checkStopped, checkAccounted}},
	assessed: [][]check{{checkPackage}, hostChecks, {
		checkSurvivor, checkFit, checkEngineWhole, checkAdopted, checkUnfollowed, checkMigrations, checkPreparation,
		checkDisks, checkPorts, checkTargets, checkManifests, checkObjects,
	}},
	phases:  restorePhases,
	planned: []stepCheck{checkReviewed},
}

// checkEach makes a check that is costly enough to share out among the processors.
func checkEach(hosts Hosts, check func(*Host) problem.List) problem.List {
	return slices.Concat(inParallel(hosts, check)...)
}
