package receipt

import (
	"fmt"
	"regexp"

	"terraform-provider-cargoship/internal/drift"
	"terraform-provider-cargoship/internal/phase"
)

// publicFigure matches the phrases that hold a number.
var publicFigure = regexp.MustCompile(`^(?:exit status \d{1,3}|upload \d+ files? \([\d.]{1,5} [kMG]?B\)|(?:install )?v1\.\d+\.\d+(?:\+(?:k3s|rke2r)\d+)?(?: ->)?)`)

// publicReasons are kept where they are the whole of a reason.
func publicReasons() []string {
	return []string{
		string(drift.Missing), string(drift.OutOfSync), string(drift.WrongMode), string(drift.Stale), "unreadable", "kept, unmanaged",
		stepFailed, stepStopped, stepNotStarted, "uninstall", "adopt",
	}
}

// publicPhrases are what redaction keeps of a message. One that is missing here
// makes a redacted receipt say less, and never more.
func publicPhrases() []string {
	phrases := []string{
		"Host", "Hosts", journalHeading,

		// Refusals and warnings.
		"A disruption budget allows no eviction", "A joined host keeps its name", "A joined host's private address cannot change",
		"A joined host's role cannot change", "API servers would be too far apart", "Certificates expire soon", "Cluster already exists",
		"Cluster is gone", "Cluster is locked", "Controller has lost its credentials", "Controller is no longer an etcd member",
		"Cluster's data could not be listed", "Deleting an object would delete data", "Host holds the only copy of a volume",
		"Objects that hold data stay", "Volumes are gone with their host", "Volume data stays on the host", "Destroy refused", "Downgrade refused", "Drift outside the plan", "Every host would be removed", "Filesystem is mounted noexec",
		"Held host keeps its configuration", "Host belongs to another cluster", "Host cannot be removed", "Host could not be observed",
		"Host changed since the last refresh", "Plan depends on a step that was not in it", "Step added to the plan",
		"Host does not have its private address", "Host does not run systemd", "Host has no private address", "Host has no usable name",
		"Host is not lost", "Host reaches another node", "Replaced machine is still running", "Host is the cluster's endpoint", "Host keeps how its engine is started",
		"Host left alone", "Host rejoins in the next apply", "Host removed from the configuration but still in the cluster",
		"Host's clock is wrong", "Kubelet would be newer than an API server", "Kubelet would be outside the supported skew",
		"New host could not be observed", "No controller serves the cluster", "No controller stays to carry out the removal",
		"No package to configure from", "No package to install from", "Node name is taken", "Nodes could not be listed",
		"Not enough disk space", "Nothing to remove", "Package cannot be rendered", "Package cannot be used",
		"Package does not suit the host", "Package is a downgrade", "Package is for another engine", "Package taken from the cache",
		"Package values", "Replacement refused", "Setting cannot change on a live cluster", "Settings wait for a package",
		"Several controllers would be removed", "Several controllers would be replaced", "Start the stopped controllers first",
		"The API will be interrupted", "Two entries are the same machine or node", "Upgrade skips a minor version", "etcd has no quorum",
		"etcd would be without quorum", "etcd would lose its quorum",

		// Causes.
		"host unreachable", "SSH authentication failed", "host key not trusted", "cannot become root", "connection refused",
		"connection reset", "the connection was lost", "its name does not resolve", "no route to host", "i/o timeout", "timed out",
		"permission denied", "Permission denied", "no space left on device", "No space left on device", "no such file or directory",
		"No such file or directory", "Read-only file system", "stopped: context canceled", "context canceled", "context deadline exceeded",
		"stopped before any host was changed", "installing packages", "placing files", "removing files", "Nothing was changed",
		"What was done so far is kept. Fix the cause and run again to go on from here",

		// The notes of steps.
		"join as controller", "join as worker", "join as controller+worker", "drop its earlier membership", "start the cluster",
		"wait for the Node", "mark the cluster as created", "snapshot the datastore", "drain, restart", "no restart", "restart",
		"delete Node", "its etcd member", "is gone already", "wipe", "renew certificates", "finish an interrupted restart",
		"move its snapshots to a controller that stays",
		"lift the cordon of an interrupted run",
	}
	for _, title := range phase.Titles() {
		phrases = append(phrases, fmt.Sprintf("Step %q failed", title))
	}
	return phrases
}
