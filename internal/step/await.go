package step

import (
	"context"
	"errors"
	"fmt"

	"terraform-provider-cargoship/internal/cluster"
)

// Await waits for a host's Node to be Ready.
type Await struct {
	Target
	// AddOns is set when it also waits for the cluster's DNS, and for the network's daemons on the node.
	AddOns bool
}

func (Await) Kind() Kind       { return "await" }
func (Await) Traits() Traits   { return Traits{Waits: true, Gives: GivesNothing} }
func (Await) Effects() Effects { return nil }

func (a Await) Note() string {
	if a.AddOns {
		return "wait for the Node and the add-ons"
	}
	return "wait for the Node"
}

// Run notes a failure in the record, or the next apply would find nothing to do and succeed.
func (a Await) Run(ctx context.Context, s Session) error {
	err := a.wait(ctx, s)
	if owed := err != nil && a.AddOns; s.Machine != nil && owed != s.Record.AwaitsAddOns && (owed || err == nil) {
		s.Record.AwaitsAddOns = owed
		return errors.Join(err, s.Save(ctx))
	}
	return err
}

func (a Await) wait(ctx context.Context, s Session) error {
	return s.Cluster.Await(ctx, func(ctx context.Context) error {
		node, all, err := s.Cluster.Node(ctx, a.Node)
		if err == nil && !node.Ready {
			return errors.New("its Node is not Ready. A node needs a network plugin: bring one in the package or in manifests, " +
				"or set wait_for_node_ready = false if a later resource installs it")
		}
		if err == nil && a.AddOns {
			return s.Cluster.AddOnsWork(ctx, a.Node, all)
		}
		return err
	})
}

// awaitMember waits until a Node is registered at the right version and, on a
// controller, until it serves the API and its etcd member votes.
func (s Session) awaitMember(name string, version cluster.Version) func(context.Context) error {
	return func(ctx context.Context) error {
		return s.Cluster.Await(ctx, func(ctx context.Context) error {
			if s.Record.Role.IsController() {
				if err := s.Serves(ctx); err != nil {
					return err
				}
			}
			node, _, err := s.Cluster.Node(ctx, name)
			if err == nil && node.Version != version {
				return fmt.Errorf("its Node reports %s, not %s", node.Version, version)
			}
			return err
		})
	}
}

// Comeback is what a started engine must reach before the next step.
type Comeback struct {
	Version cluster.Version
	Ready   bool
}

// awaited waits until the host is a working node again. Ready can be left from
// before, so the node must also have renewed its lease since the engine started.
func (c Comeback) awaited(s Session, t Target) func(context.Context) error {
	renewed := func(ctx context.Context) error {
		started, err := s.StartedAt(ctx)
		if err != nil {
			return err
		}
		at, err := s.Cluster.LeaseRenewed(ctx, t.Node)
		if err == nil && at.Before(started) {
			return errors.New("its node has not renewed its lease since the engine started")
		}
		return err
	}
	return func(ctx context.Context) error {
		err := inOrder(ctx, func(ctx context.Context) error { return s.Cluster.Await(ctx, renewed) }, s.awaitMember(t.Node, c.Version))
		if err != nil || !c.Ready {
			return err
		}
		return Await{Target: t}.wait(ctx, s)
	}
}
