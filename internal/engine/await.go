package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"terraform-provider-cargoship/internal/facts"
)

// awaitMember waits until a host's Node is registered at the right version
// and, on a controller, until it serves the API and its etcd member votes.
func (r *run) awaitMember(ctx context.Context, m *machine) error {
	return poll(ctx, r.Spec.Timeout, func(ctx context.Context) error {
		if m.Role.IsController() {
			if err := r.serving(ctx, m); err != nil {
				return err
			}
		}
		node, err := r.node(ctx, m.NodeName)
		if err == nil && node.Version != m.version {
			return fmt.Errorf("its Node reports %s, not %s", node.Version, m.version)
		}
		return err
	})
}

func (r *run) serving(ctx context.Context, m *machine) error {
	now, err := prober().Host(ctx, m.conn)
	switch {
	case err != nil:
		return err
	case !now.Engine.APIReady:
		return errors.New("its API server is not ready")
	case now.Engine.Datastore != facts.Etcd:
		return nil
	case !now.Engine.EtcdHealthy:
		return errors.New("its etcd member is not healthy")
	}
	members, err := prober().Members(ctx, m.conn)
	if err == nil && !slices.ContainsFunc(members, func(x facts.Member) bool { return x.Is(m.NodeName, m.Address) && !x.Learner }) {
		return errors.New("its etcd member does not vote")
	}
	return err
}

// awaitReady waits for a host's Node to be Ready.
func (r *run) awaitReady(ctx context.Context, m *machine) error {
	return poll(ctx, r.Spec.Timeout, func(ctx context.Context) error {
		node, err := r.node(ctx, m.NodeName)
		if err == nil && !node.Ready {
			return errors.New("its Node is not Ready. A node needs a network plugin: bring one in the package or in manifests, " +
				"or set wait_for_node_ready = false if a later resource installs it")
		}
		return err
	})
}

// node finds a Node in a list that all hosts waiting at that moment share.
func (r *run) node(ctx context.Context, name string) (*facts.Node, error) {
	list, err, _ := r.nodeList.Do("", func() (any, error) {
		out, err := r.leader.sh.Output(ctx, "list_nodes")
		if err != nil {
			return nil, fmt.Errorf("listing nodes on %s: %w", r.leader.Key, err)
		}
		return facts.ParseNodes(out)
	})
	if err != nil {
		return nil, err
	}
	nodes := list.([]facts.Node)
	if i := slices.IndexFunc(nodes, func(n facts.Node) bool { return n.Name == name }); i >= 0 {
		return &nodes[i], nil
	}
	return nil, fmt.Errorf("the cluster has no Node %q", name)
}
