package step

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"terraform-provider-cargoship/internal/cluster"
)

// Plan is a program: the same value is shown, and then run.
type Plan struct {
	Batches []Batch
	// Leader is the controller that gives access to the cluster, or will start it. It is zero if none can.
	Leader Target
	// UID is the cluster's, and empty until it exists.
	UID string
	// Timeout bounds each call and each wait.
	Timeout time.Duration
	// Arrivals are the hosts that are new to the configuration, by key.
	Arrivals map[string]Arrival
}

// Phase names a batch for programs.
type Phase string

// Batch is the steps of one phase.
type Batch struct {
	Phase  Phase
	Title  string
	Pace   Pace
	After  After
	Window Window
	Steps  []Step
}

// After says which earlier steps those of a batch wait for. The batches before the
// latest one that is AfterAll have always ended.
type After int

// What a step can wait for.
const (
	AfterAll After = iota
	// AfterOwn is those on its own host. Such batches, with the one before them, set hosts up in waves,
	// so that those which are needed first have the link to themselves: the leader, the controllers, the workers.
	AfterOwn
	// AfterLeader is those on its own host and on the leader.
	AfterLeader
)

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

// Arrival is what the configuration alone says of a new host. It stands for the
// host's steps in a plan's attributes, which must hold before the machine exists.
type Arrival struct {
	Role cluster.Role
	// Version is zero without a package, and the host can then only be adopted.
	Version cluster.Version
	// Founds is set in a create. Replaces names the Node whose place it takes, if any.
	Founds   bool
	Replaces string
	// Restores names the data that a controller gets in a restore.
	Restores string
}

func (a Arrival) effects() Effects {
	effects := Effects{EffectAdopt}
	if !a.Version.IsZero() {
		effects = Effects{EffectInstall, EffectJoin}.with(EffectDeleteNode, a.Replaces != "")
	}
	return effects.with(EffectRestore, a.Restores != "")
}

func (a Arrival) note(key string) string {
	switch {
	case a.Restores != "":
		return fmt.Sprintf("become a %s of the cluster restored from %s (any data that it has is set aside)", a.Role, a.Restores)
	case a.Founds:
		return fmt.Sprintf("install %s as %s", a.Version, a.Role)
	case a.Replaces != "":
		return fmt.Sprintf("replace: %s, install %s and join as %s (only adopt, if still the member)", dropsMembership(key, a.Replaces), a.Version, a.Role)
	case a.Version.IsZero():
		return fmt.Sprintf("adopt as %s", a.Role)
	}
	return fmt.Sprintf("install %s and join as %s (only adopt, if already a member)", a.Version, a.Role)
}

// Steps lists every step in the order of running.
func (p Plan) Steps() []Step {
	var steps []Step
	for _, b := range p.Batches {
		steps = append(steps, b.Steps...)
	}
	return steps
}

// Changes says in one line for each host what happens there.
func (p Plan) Changes() map[string]string {
	changes := map[string]string{}
	for _, s := range p.Steps() {
		changes[s.On().Host] = strings.TrimPrefix(changes[s.On().Host]+"; "+s.Note(), "; ")
	}
	for key, a := range p.Arrivals {
		changes[key] = a.note(key)
	}
	return changes
}

// Effects lists in order, for each host in Changes, the effects of its steps.
func (p Plan) Effects() map[string]Effects {
	effects := map[string]Effects{}
	for _, s := range p.Steps() {
		effects[s.On().Host] = append(effects[s.On().Host], s.Effects()...)
	}
	for key, a := range p.Arrivals {
		effects[key] = a.effects()
	}
	for key, all := range effects {
		effects[key] = slices.Compact(slices.Sorted(slices.Values(all)))
	}
	return effects
}

// Disrupted lists the hosts that are drained, restarted, replaced or wiped.
func (p Plan) Disrupted() []string {
	effects := p.Effects()
	return slices.DeleteFunc(slices.Sorted(maps.Keys(effects)), func(key string) bool { return !effects[key].Disrupts() })
}
