// Package step is what a plan is made of. Each type of step has a file, which
// says what it holds, how it reads and what it does.
package step

import (
	"context"
	"fmt"
	"io"
	"strings"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/host"
	"terraform-provider-cargoship/internal/problem"
	"terraform-provider-cargoship/internal/record"
)

// Step is one thing done to one host. It holds all that is needed to run it but
// secrets and the content of files. Its JSON is what a review covers, so a field
// that may differ between plan and apply, or is a secret's digest, is left out of that.
type Step interface {
	On() Target
	Kind() Kind
	Effects() Effects
	Traits() Traits
	// Note says what it changes, for people. It holds no value from the configuration.
	Note() string
	// Run is safe to cut short and to repeat.
	Run(ctx context.Context, s Session) error
}

// Kind names what a step is for in logs, receipts and reviews. A restart is a start, a sync or an upgrade.
type Kind string

// Traits are what programs must know of a step beside its effects. The zero value is the cautious one.
type Traits struct {
	// Local is set when it needs no controller that serves, and Waits when it changes nothing.
	Local, Waits bool
	// Departs is set when it takes its host out of the cluster.
	Departs bool
	// Concludes is set when the run cannot be repeated after it, so that all which can fail comes first.
	Concludes bool
	// Files are those that it changes, and Deletes the objects.
	Files   []FileChange
	Deletes []cluster.Object
	Gives   Gift
}

// Gift is what later steps may count on once a step has run.
type Gift int

// The gifts. Any later step is taken to depend on one that names none.
const (
	GivesAnything Gift = iota
	GivesNothing
	// GivesObjects changes the cluster's objects, and none of the engine's own files.
	GivesObjects
	GivesUploads
	GivesPreparation
	GivesSnapshot
	// GivesVacancy frees a machine, or a vote in etcd.
	GivesVacancy
	GivesMembership
	// GivesFiles may point a host away from a controller that leaves.
	GivesFiles
	GivesService
)

// Target is the host that a step acts on.
type Target struct {
	// Host is its key.
	Host string
	// Node is the node that the machine is, or will be.
	Node string
	// Group is the profile whose limit the step counts against.
	Group string
	// Record is the one that the machine has, or else starts with. It is nil for a host that is not contacted.
	Record *record.Record `json:"-"`
}

// On implements Step.
func (t Target) On() Target { return t }

// Traits implements Step, for those that have none.
func (Target) Traits() Traits { return Traits{} }

// node names the Node where the key would mislead.
func (t Target) node() string {
	if t.Node == t.Host || t.Node == "" {
		return "its Node"
	}
	return fmt.Sprintf("Node %q", t.Node)
}

// naming is a verb, with the Node where the key would mislead.
func (t Target) naming(verb string) string { return strings.TrimSuffix(verb+" "+t.node(), " its Node") }

// Session is what a step runs with.
type Session struct {
	// Machine is nil for a host that is not contacted.
	*host.Machine
	Cluster *host.Cluster
	// Open gives the content of one of this host's files.
	Open func(ctx context.Context, path string) (io.ReadCloser, error)
	// EndTurn lets the next step of the batch begin, although this one goes on.
	EndTurn func()
	// Identity opens backups.
	Identity string
	// Warn tells the operator of something on this host that does not stop the run.
	Warn func(problem.Problem)
}

// inOrder runs the parts of a step until one fails.
func inOrder(ctx context.Context, parts ...func(context.Context) error) error {
	for _, part := range parts {
		if err := part(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (s Session) doing(part func(context.Context, Session) error) func(context.Context) error {
	return func(ctx context.Context) error { return part(ctx, s) }
}

func (s Session) entering(state record.State) func(context.Context) error {
	return func(ctx context.Context) error { return s.Enter(ctx, state) }
}

func (s Session) acting(a host.Action) func(context.Context) error {
	return func(ctx context.Context) error { return s.Act(ctx, a) }
}
