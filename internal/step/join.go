package step

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/host"
	"terraform-provider-cargoship/internal/record"
	"terraform-provider-cargoship/internal/survey"
)

// Join adds a host to the cluster, and waits until it counts as a member.
type Join struct {
	Target
	Role    cluster.Role
	Version cluster.Version
	// Earlier is a place in the cluster that the machine has no credentials for, and that must go first.
	Earlier Membership
	Start   host.Action
	// Relays is set when the next controller may begin as soon as this one votes, which is well before it serves.
	Relays bool `json:"-"`
	// Manifests are those that the cluster has from the controllers before this one.
	Manifests []record.Manifest `json:"-"`
}

func (Join) Kind() Kind     { return "join" }
func (Join) Traits() Traits { return Traits{Gives: GivesMembership} }
func (j Join) Effects() Effects {
	return Effects{EffectJoin}.with(EffectDeleteNode, j.Earlier.Exists())
}

func (j Join) Note() string {
	if j.Earlier.Exists() {
		return dropsMembership(j.Host, j.Earlier.Name) + ", join as " + string(j.Role)
	}
	return "join as " + string(j.Role)
}

func dropsMembership(key, node string) string {
	if node == key || node == "" {
		return "drop its earlier membership"
	}
	return fmt.Sprintf("drop its earlier membership as Node %q", node)
}

func (j Join) Run(ctx context.Context, s Session) error {
	makeWay := func(ctx context.Context) error {
		if err := j.Earlier.ending(ctx, s); err != nil {
			return fmt.Errorf("dropping its earlier membership: %w", err)
		}
		return nil
	}
	if j.Relays {
		defer j.relay(ctx, s)()
	}
	return inOrder(ctx, s.entering(record.Joining), makeWay, s.acting(j.Start), s.awaitMember(j.Node, j.Version),
		func(ctx context.Context) error {
			s.Record.Manifests = slices.Clone(j.Manifests)
			return s.Enter(ctx, record.Joined)
		})
}

// relay ends the step's turn once etcd has the host as a voter.
func (j Join) relay(ctx context.Context, s Session) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var watching sync.WaitGroup
	watching.Go(func() {
		err := s.Cluster.Await(ctx, func(ctx context.Context) error {
			members, err := s.Cluster.Leader.Members(ctx)
			if !slices.ContainsFunc(members, func(m survey.Member) bool { return m.Is(j.Node, s.Address) && !m.Learner && m.Healthy }) {
				return cmp.Or(err, errors.New("it does not vote yet"))
			}
			return nil
		})
		if err == nil {
			s.EndTurn()
		}
	})
	return func() { cancel(); watching.Wait() }
}
