package step

import (
	"context"
	"fmt"
	"slices"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/host"
	"terraform-provider-cargoship/internal/record"
)

// Join adds a host to the cluster, and waits until it counts as a member.
type Join struct {
	Target
	Role    cluster.Role
	Version cluster.Version
	// Earlier is a place in the cluster that the machine has no credentials for, and that must go first.
	Earlier Membership
	Start   host.Action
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
		if err := j.Earlier.ending(s)(ctx); err != nil {
			return fmt.Errorf("dropping its earlier membership: %w", err)
		}
		return nil
	}
	return inOrder(ctx, s.entering(record.Joining), makeWay, s.acting(j.Start), s.awaitMember(j.Node, j.Version),
		func(ctx context.Context) error {
			s.Record.Manifests = slices.Clone(j.Manifests)
			return s.Enter(ctx, record.Joined)
		})
}
