package plan

import (
	"slices"

	"terraform-provider-cargoship/internal/problem"
	"terraform-provider-cargoship/internal/step"
)

type check func(*Fleet) problem.List

// The rounds of checks, in order. The first two see who is who, and the rest what Assess has found.
var (
	entryChecks   = []check{checkAnswers, checkStillSeen, checkOwnership, checkContinuity, checkDistinct}
	memberChecks  = []check{checkRemoved, checkReplaced, checkLeaving}
	packageChecks = []check{checkPackage}
	hostChecks    = []check{
		checkEngineConfig, checkProfiles, checkMachines, checkEndpoint, checkAddresses, checkClocks, checkJoined, checkJoining, checkFixed, checkSuited,
	}
	workChecks = []check{
		checkEngineWhole, checkAdopted, checkUnfollowed, checkCertificates, checkMigrations, checkPreparation, checkVersions, checkRepairable,
		checkImages, checkDisks, checkPorts, checkTargets, checkManifests, checkObjects, checkVolumes, checkPods, checkMaintenance,
	}
	// A restore has these in place of memberChecks and workChecks, which ask the cluster that it replaces.
	restoreChecks     = []check{checkStopped, checkAccounted}
	restoreWorkChecks = []check{
		checkSurvivor, checkFit, checkEngineWhole, checkAdopted, checkUnfollowed, checkMigrations, checkPreparation,
		checkDisks, checkPorts, checkTargets, checkManifests, checkObjects,
	}
	// stepChecks judge the steps as a whole.
	stepChecks = []func(*Fleet, step.Plan) problem.List{checkUnclaimed, checkQuorum, checkAccess, checkBudgets, checkReviewed}
)

// checkEach makes a check that is costly enough to share out among the processors.
func checkEach(hosts Hosts, check func(*Host) problem.List) problem.List {
	return slices.Concat(inParallel(hosts, check)...)
}
