package phase

import (
	"fmt"
	"slices"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/distro"
	"terraform-provider-cargoship/internal/drift"
	"terraform-provider-cargoship/internal/facts"
	"terraform-provider-cargoship/internal/record"
)

// Host is an entry of hosts with all that is known of its machine.
type Host struct {
	cluster.Host
	// Facts is nil when the host was not observed, and Err may then say why.
	Facts *facts.Host
	Err   error
	// Known is nil when state does not recall the host as joined.
	Known *cluster.Remembered

	// NodeName and Address are empty where only facts could tell them.
	NodeName string
	Address  string
	Node     *facts.Node
	Member   *facts.Member
	// Joined is set when the host is a node, of this cluster if no check refuses.
	Joined bool

	Want  distro.Desired
	Files []drift.File
	Work  Work
	// Preparing are the tasks to run before anything else, and Withdrawing those
	// to run once other hosts have left.
	Preparing, Withdrawing []Preparation
	// Leftover is the record of a removal that must be finished before it joins.
	Leftover *record.Record
	// postponed is set when a present host is left to the next plan.
	postponed bool
}

// Hosts is a list of hosts, controllers first.
type Hosts []*Host

// Where keeps the hosts that pass every test.
func (hs Hosts) Where(tests ...func(*Host) bool) Hosts {
	var out Hosts
	for _, h := range hs {
		if !slices.ContainsFunc(tests, func(test func(*Host) bool) bool { return !test(h) }) {
			out = append(out, h)
		}
	}
	return out
}

// First returns the first host, or nil.
func (hs Hosts) First() *Host {
	if len(hs) == 0 {
		return nil
	}
	return hs[0]
}

// Keys lists the hosts' keys.
func (hs Hosts) Keys() []string {
	keys := make([]string, len(hs))
	for i, h := range hs {
		keys[i] = h.Key
	}
	return keys
}

func controller(h *Host) bool { return h.Role.IsController() }

func worker(h *Host) bool { return !h.Role.IsController() }

func observed(h *Host) bool { return h.Facts != nil }

func joined(h *Host) bool { return h.Joined }

func present(h *Host) bool { return h.IsPresent() && !h.postponed }

func joining(h *Host) bool { return present(h) && !h.Joined }

func not(test func(*Host) bool) func(*Host) bool { return func(h *Host) bool { return !test(h) } }

// IsNew reports whether the host's place in a plan comes from configuration alone.
func (h *Host) IsNew() bool { return h.IsPresent() && (h.Known == nil || h.Replaced) }

// named adds the Node's name to a verb where the key would mislead.
func (h *Host) named(verb string) string {
	if h.NodeName == "" || h.NodeName == h.Key {
		return verb
	}
	return fmt.Sprintf("%s Node %q", verb, h.NodeName)
}

// Record is the host's record, or nil.
func (h *Host) Record() *record.Record {
	if h.Facts == nil {
		return nil
	}
	return h.Facts.Record
}

func (h *Host) pending() record.Pending {
	if h.Record() == nil {
		return ""
	}
	return h.Record().Pending
}

func (h *Host) in(state record.State) bool { return h.Record() != nil && h.Record().State == state }
