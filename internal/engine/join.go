package engine

import (
	"context"
	"errors"
	"fmt"

	"terraform-provider-cargoship/internal/distro"
	"terraform-provider-cargoship/internal/record"
)

// initialise starts the cluster on its first controller.
func (r *run) initialise(ctx context.Context, m *machine) error {
	if err := r.enter(ctx, m, record.Initialising); err != nil {
		return err
	}
	if err := r.bounded(ctx, func(ctx context.Context) error { return r.Distro.Init(ctx, m.sh, r.NodeOf(m.Host)) }); err != nil {
		return err
	}
	if err := r.awaitMember(ctx, m); err != nil {
		return err
	}
	err := poll(ctx, r.Spec.Timeout, func(ctx context.Context) error {
		view, err := prober().Cluster(ctx, m.conn)
		if err == nil && view.UID == "" {
			return errors.New("the cluster has no kube-system namespace")
		} else if err == nil {
			r.uid = view.UID
		}
		return err
	})
	if err != nil {
		return err
	}
	return r.enter(ctx, m, record.Joined)
}

// join adds a host to the cluster, and waits until it counts as a member.
func (r *run) join(ctx context.Context, m *machine) error {
	if err := r.enter(ctx, m, record.Joining); err != nil {
		return err
	}
	if m.Supersedes() {
		if err := r.evict(ctx, m); err != nil {
			return fmt.Errorf("dropping its earlier membership: %w", err)
		}
	}
	via := distro.Peer{Shell: r.leader.sh, Address: r.leader.Address}
	if err := r.bounded(ctx, func(ctx context.Context) error { return r.Distro.Join(ctx, m.sh, r.NodeOf(m.Host), via) }); err != nil {
		return err
	}
	if err := r.awaitMember(ctx, m); err != nil {
		return err
	}
	m.record.Manifests = m.Want.Manifests // the cluster has them from the controllers before it
	return r.enter(ctx, m, record.Joined)
}
