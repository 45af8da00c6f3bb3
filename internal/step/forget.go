package step

import "context"

// Membership is a node's place in the cluster.
type Membership struct {
	Name string
	// HasNode is set when the cluster has its Node, and Member is its etcd member's ID, if it has one.
	HasNode bool
	Member  uint64
}

// Exists reports whether the cluster holds any of it.
func (m Membership) Exists() bool { return m.HasNode || m.Member != 0 }

func (m Membership) note(key string) string {
	switch node := (Target{Host: key, Node: m.Name}).node(); {
	case m.HasNode && m.Member != 0:
		return "delete " + node + " and its etcd member"
	case m.HasNode:
		return "delete " + node
	case m.Member != 0:
		return "delete the etcd member of " + node
	default:
		return node + " is gone already"
	}
}

func (m Membership) removeMember(ctx context.Context, s Session) error {
	if m.Member == 0 {
		return nil
	}
	return s.Cluster.RemoveMember(ctx, m.Member, m.Name)
}

// ending deletes the member and then the Node, through the controller that gives access.
func (m Membership) ending(ctx context.Context, s Session) error {
	if err := m.removeMember(ctx, s); err != nil || !m.HasNode {
		return err
	}
	return s.Cluster.DeleteNode(ctx, m.Name)
}

// Forget takes a machine that is gone out of the cluster.
type Forget struct {
	Target
	Membership Membership
}

func (Forget) Kind() Kind                                 { return "forget" }
func (Forget) Traits() Traits                             { return Traits{Departs: true, Gives: GivesVacancy} }
func (Forget) Effects() Effects                           { return Effects{EffectDeleteNode} }
func (f Forget) Note() string                             { return f.Membership.note(f.Host) }
func (f Forget) Run(ctx context.Context, s Session) error { return f.Membership.ending(ctx, s) }
