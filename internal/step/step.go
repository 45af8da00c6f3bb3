// Package step defines what a plan is made of, and the events of running it.
package step

// Kind says what a step does.
type Kind string

// The kinds of step.
const (
	Stage     Kind = "stage"
	Configure Kind = "configure"
	Init      Kind = "initialise"
	Manifests Kind = "manifests"
	Join      Kind = "join"
	Label     Kind = "label"
	Await     Kind = "await"
	Record    Kind = "record"
	Uninstall Kind = "uninstall"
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
}

// Pace says how many steps of a batch run at once.
type Pace int

// The paces of a batch.
const (
	Together Pace = iota
	OneAtATime
)

// Batch is the steps of one phase. It ends before the next batch begins.
type Batch struct {
	Title string
	Pace  Pace
	Steps []Step
}

// StartsEngine reports whether a failure of this kind of step may have its
// cause in the engine's journal.
func (k Kind) StartsEngine() bool { return k == Init || k == Join || k == Await }
