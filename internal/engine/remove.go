package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"terraform-provider-cargoship/internal/facts"
	"terraform-provider-cargoship/internal/phase"
	"terraform-provider-cargoship/internal/step"
)

// remove takes a host out of the cluster and wipes it. From the moment its
// record says so, any later run finishes the job.
func (r *run) remove(ctx context.Context, m *machine, s step.Step) error {
	if m.Leftover != nil {
		fresh := m.record
		m.record = m.Leftover.Clone()
		defer func() { m.record = fresh }()
	}
	if err := r.handOver(ctx, m); err != nil {
		return err
	}
	if s.Drains {
		if err := r.drain(ctx, m); err != nil {
			return err
		}
	}
	var q phase.Quorum
	if m.Member != nil {
		var err error
		if q, err = r.awaitQuorum(ctx, m, phase.Quorum.AllowsRemoval); err != nil {
			return errors.Join(err, r.uncordon(ctx, m))
		}
	}
	if err := r.spareVolumes(ctx, m); err != nil {
		return err
	}
	if err := r.beginRemoval(ctx, m); err != nil {
		return err
	}
	if _, err := r.call(ctx, m, "hold_engine"); err != nil {
		return err
	}
	// An engine stops before its Node goes, or it registers again. But a member
	// that the others cannot spare must be up to commit its own removal.
	if q.Holds() && !q.Spares() {
		if err := r.removeMember(ctx, m); err != nil {
			return err
		}
	}
	if len(m.record.Directories) > 0 {
		if _, err := r.call(ctx, m, "job stop_engine", m.record.Directories...); err != nil {
			return fmt.Errorf("stopping the engine: %w", err)
		}
	}
	if err := r.evict(ctx, m); err != nil {
		return err
	}
	// The engine may have taken another on its schedule since.
	if err := r.handOver(ctx, m); err != nil {
		return err
	}
	return r.uninstall(ctx, m)
}

// evict deletes a host's etcd member and its Node, through the leader.
func (r *run) evict(ctx context.Context, m *machine) error {
	if err := r.removeMember(ctx, m); err != nil || m.Node == nil {
		return err
	}
	return poll(ctx, r.Spec.Timeout, func(ctx context.Context) error { return r.leader.sh.Do(ctx, "delete_node", m.Node.Name) })
}

// removeMember checks that the member is gone, since a removal can succeed at
// nothing, and waits for the others to serve again.
func (r *run) removeMember(ctx context.Context, m *machine) error {
	if m.Member == nil {
		return nil
	}
	return poll(ctx, r.Spec.Timeout, func(ctx context.Context) error {
		members, err := prober().Members(ctx, r.leader.conn)
		if err != nil {
			return err
		}
		if !slices.ContainsFunc(members, func(x facts.Member) bool { return x.ID == m.Member.ID }) {
			return r.serving(ctx, r.leader)
		}
		node := m.NodeName
		if m.Node != nil {
			node = m.Node.Name
		}
		if err := r.leader.sh.Do(ctx, "remove_member", strconv.FormatUint(m.Member.ID, 10), node); err != nil {
			return fmt.Errorf("removing the etcd member %s: %w", m.Member.Name, err)
		}
		return fmt.Errorf("etcd still lists the member %s", m.Member.Name)
	})
}
