// Package step defines what a plan is made of, and the events of running it.
package step

// Kind says what a step does.
type Kind string

// The kinds of step.
const (
	Stage     Kind = "stage"
	Prepare   Kind = "prepare"
	Withdraw  Kind = "withdraw"
	Configure Kind = "configure"
	Init      Kind = "initialise"
	Manifests Kind = "manifests"
	Join      Kind = "join"
	Label     Kind = "label"
	Await     Kind = "await"
	Record    Kind = "record"
	Uninstall Kind = "uninstall"
	Snapshot  Kind = "snapshot"
	Start     Kind = "start"
	Sync      Kind = "sync"
	Upgrade   Kind = "upgrade"
	Uncordon  Kind = "uncordon"
	Forget    Kind = "forget"
	Remove    Kind = "remove"
)

// Phrases in a note that readers of a plan's changes go by.
const (
	DropsMembership = "drop its earlier membership"
	FinishesRemoval = "finish its removal"
)

// Step is one thing done to one host. It is comparable, so that a run can
// tell whether it was reviewed, and it holds no secret.
type Step struct {
	Kind Kind `json:"kind"`
	// Host is the key of the host acted on.
	Host string `json:"host"`
	// Note says what the step changes, for the people who review it.
	Note string `json:"note,omitempty"`
	// Disrupts is set when the step drains, restarts or wipes the host.
	Disrupts bool `json:"disrupts,omitempty"`
	Drains   bool `json:"drains,omitempty"`
	Restarts bool `json:"restarts,omitempty"`
	// Deletes names the Kubernetes objects that the step deletes, a line each.
	Deletes string `json:"deletes,omitempty"`
	// Group is the profile whose limit the step counts against.
	Group string `json:"group,omitempty"`
}

// Pace says how many steps of a batch run at once.
type Pace int

// The paces of a batch.
const (
	// Together is as many as the provider contacts at once.
	Together Pace = iota
	OneAtATime
	// AllAtOnce is for steps that wait for each other.
	AllAtOnce
	// Sliding is as many as the batch's Window allows.
	Sliding
)

// Window bounds the steps under way, in all and by group. 0 is no bound.
type Window struct {
	All    int
	Groups map[string]int
}

// Batch is the steps of one phase. It ends before the next batch begins.
type Batch struct {
	Title  string
	Pace   Pace
	Window Window
	Steps  []Step
}

// StartsEngine reports whether a failure of this kind of step may have its
// cause in the engine's journal.
func (k Kind) StartsEngine() bool {
	return k == Init || k == Join || k == Await || k == Start || k == Sync || k == Upgrade
}
