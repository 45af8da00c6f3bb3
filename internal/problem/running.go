package problem

import "fmt"

// What goes wrong, or comes to light, while steps run.
var (
	ClusterLocked = refusal("cluster_locked", "Cluster is locked", "",
		"Wait for that run to end, and plan again. The lock of a dead run lapses after 30 s.")
	StepFailed = refusal("step_failed", "Step failed", "hosts",
		"What was done so far is kept. Fix the cause and run again to go on from here.")
	RunFailed       = refusal("run_failed", "Cluster could not be changed", "", "Fix the cause, and run again.")
	VolumeDataStays = warning("volume_data_stays", "Volume data stays on the host", "hosts.state", "Delete that yourself once it is no longer needed.")
)

// FailureOf is the title of a StepFailed in the phase with this title.
func FailureOf(phase string) string { return fmt.Sprintf("Step %q failed", phase) }
