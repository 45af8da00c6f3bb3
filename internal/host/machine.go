// Package host has the operations that a step performs on one machine, and on
// the cluster through one. Each is safe to cut short and to repeat.
package host

import (
	"context"
	"fmt"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"terraform-provider-cargoship/internal/record"
	"terraform-provider-cargoship/internal/survey"
	"terraform-provider-cargoship/internal/wait"
)

// Machine is a host during a run. Only one step acts on it at a time, although
// any may go through it to the cluster.
type Machine struct {
	Shell
	Key string
	// Address is the one that other nodes use.
	Address string
	// Record is the machine's record as the run has it. Save writes it.
	Record  *record.Record
	Cluster *Cluster
	// Reconnect proves that a new login works.
	Reconnect func(context.Context) error
	// Away runs what takes the host down, and has its lock again afterwards.
	Away func(ctx context.Context, reboot func(context.Context) error) error
	// Sent counts the bytes that have been moved to or from it.
	Sent atomic.Int64

	transfers Shell
	network   netip.Prefix
	peer      peer
}

// Action is an engine's own part in a step.
type Action interface {
	Run(ctx context.Context, m *Machine) error
}

// Act runs an action within the cluster's timeout.
func (m *Machine) Act(ctx context.Context, a Action) error {
	return wait.Within(ctx, m.Cluster.Timeout, func(ctx context.Context) error { return a.Run(ctx, m) })
}

// Patience is the seconds that a host waits for its engine: a little under the
// timeout, so that the host's own account of a failure arrives.
func (m *Machine) Patience() string { return strconv.Itoa(int(m.Cluster.Timeout.Seconds() * 0.9)) }

// ask makes a call within the cluster's timeout, and says in an error what that was for.
func (m *Machine) ask(ctx context.Context, doing string, c call) (string, error) {
	var out []byte
	err := wait.Within(ctx, m.Cluster.Timeout, func(ctx context.Context) (err error) {
		out, err = m.pipe(ctx, nil, c)
		return err
	})
	if err != nil {
		return "", fmt.Errorf("%s: %w", doing, err)
	}
	return string(out), nil
}

func (m *Machine) do(ctx context.Context, doing string, c call) error {
	_, err := m.ask(ctx, doing, c)
	return err
}

// doEach is do with items as further arguments, and does nothing without any.
func (m *Machine) doEach(ctx context.Context, doing string, c call, items []string) error {
	if len(items) == 0 {
		return nil
	}
	c.args = slices.Concat(c.args, items)
	return m.do(ctx, doing, c)
}

// Save writes the record.
func (m *Machine) Save(ctx context.Context) error {
	// While a create has not come to this host, the cluster may yet be given up and begun again.
	if m.Record.Created || m.Record.State != record.Installing {
		m.Record.ClusterUID = m.Cluster.UID()
	}
	data, err := m.Record.Marshal()
	if err != nil {
		return err
	}
	return m.do(ctx, "writing "+record.Path, plain("write_record").fed(data))
}

// Enter records that the host has reached a state.
func (m *Machine) Enter(ctx context.Context, state record.State) error {
	m.Record.State = state
	return m.Save(ctx)
}

// Observe probes the machine anew.
func (m *Machine) Observe(ctx context.Context) (now *survey.Host, _ error) {
	err := wait.Within(ctx, m.Cluster.Timeout, func(ctx context.Context) (err error) {
		now, err = m.Cluster.Prober.Host(ctx, m.conn)
		return err
	})
	return now, err
}

// Prove fails if the machine, asked anew, is another node than the one named.
func (m *Machine) Prove(ctx context.Context, node string) error {
	now, err := m.Observe(ctx)
	if err == nil && now.NodeName() != "" && now.NodeName() != node {
		return fmt.Errorf("the machine is Node %q and not %q, so it was left alone", now.NodeName(), node)
	}
	return err
}

// union is the distinct items of the lists, in order.
func union(lists ...[]string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(lists...))))
}

func lines(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r == '\n' })
}
