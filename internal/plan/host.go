package plan

import (
	"cmp"
	"slices"
	"strings"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/collection"
	"terraform-provider-cargoship/internal/distro"
	"terraform-provider-cargoship/internal/plan/drift"
	"terraform-provider-cargoship/internal/problem"
	"terraform-provider-cargoship/internal/record"
	"terraform-provider-cargoship/internal/step"
	"terraform-provider-cargoship/internal/survey"
)

// Host is an entry of hosts with all that is known of its machine.
type Host struct {
	cluster.Host
	// Facts is nil when the host was not observed, and Err may then say why.
	Facts *survey.Host
	Err   error
	// Known is nil when state does not recall the host as joined.
	Known *cluster.Remembered

	// NodeName and Address are empty where only facts could tell them.
	NodeName string
	Address  string
	// SecondAddress is that of the other family, in a dual-stack cluster.
	SecondAddress string
	Node          *survey.Node
	Member        *survey.Member
	// Joined is set when the host is a node, of this cluster if no check refuses.
	Joined bool

	// Assess fills in the rest.

	// Want is what it should have, unless unsuited says why the package has nothing for it, and Files how it differs.
	Want     distro.Desired
	unsuited error
	Files    []drift.File
	Work     Work
	// Preparing are the tasks to run before anything else, and Withdrawing those
	// to run once other hosts have left. unprepared is what the tasks found wrong.
	Preparing, Withdrawing []step.Task
	unprepared             problem.List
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
		if h.passes(tests) {
			out = append(out, h)
		}
	}
	return out
}

// Any reports whether a host passes every test.
func (hs Hosts) Any(tests ...func(*Host) bool) bool {
	return slices.ContainsFunc(hs, func(h *Host) bool { return h.passes(tests) })
}

func (h *Host) passes(tests []func(*Host) bool) bool {
	return !slices.ContainsFunc(tests, func(test func(*Host) bool) bool { return !test(h) })
}

// First returns the first host, or nil.
func (hs Hosts) First() *Host {
	if len(hs) == 0 {
		return nil
	}
	return hs[0]
}

func (hs Hosts) byKey() map[string]*Host {
	index := make(map[string]*Host, len(hs))
	for _, h := range hs {
		index[h.Key] = h
	}
	return index
}

func list(items []string) string { return strings.Join(items, ", ") }

// Keys lists the hosts' keys.
func (hs Hosts) Keys() []string { return collection.Map(hs, func(h *Host) string { return h.Key }) }

func controller(h *Host) bool { return h.Role.IsController() }

func worker(h *Host) bool { return !h.Role.IsController() }

func observed(h *Host) bool { return h.Facts != nil }

func joined(h *Host) bool { return h.Joined }

func present(h *Host) bool { return h.IsPresent() && !h.postponed }

func joining(h *Host) bool { return present(h) && !h.Joined }

// managed hosts are members whose machines were observed.
func managed(h *Host) bool { return present(h) && h.Joined && h.Facts != nil }

func stopped(h *Host) bool { return len(h.Work.Stopped) > 0 }

func leftover(h *Host) bool { return h.Leftover != nil }

// inCluster reports whether the cluster holds a Node or a member for h.
func inCluster(h *Host) bool { return h.Node != nil || h.Member != nil }

func alive(h *Host) bool { return h.Node != nil && h.Node.Ready || h.Member != nil && h.Member.Healthy }

// supersedes reports whether the cluster holds a Node or a member for h that
// its machine has no credentials for, and that must go before it joins.
func supersedes(h *Host) bool { return h.Facts != nil && !h.Facts.Engine.Joined && inCluster(h) }

func (h *Host) memberUp() bool {
	e := h.Facts.Engine
	return e.EtcdHealthy || e.Datastore != survey.Etcd && e.APIReady
}

func not(test func(*Host) bool) func(*Host) bool { return func(h *Host) bool { return !test(h) } }

// IsNew reports whether the host's place in a plan comes from configuration alone.
func (h *Host) IsNew() bool { return h.IsPresent() && (h.Known == nil || h.Replaced) }

// Record is the host's record, or nil.
func (h *Host) Record() *record.Record {
	if h.Facts == nil {
		return nil
	}
	return h.Facts.Record
}

// recordOrEmpty is the host's record, or an empty one.
func (h *Host) recordOrEmpty() *record.Record { return cmp.Or(h.Record(), &noRecord) }

var noRecord record.Record

func (h *Host) pending() record.Pending { return h.recordOrEmpty().Pending }

func (h *Host) in(state record.State) bool { return h.recordOrEmpty().State == state }
