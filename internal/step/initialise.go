package step

import (
	"context"
	"errors"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/host"
	"terraform-provider-cargoship/internal/record"
)

// Initialise starts the cluster on its first controller.
type Initialise struct {
	Target
	Version cluster.Version
	Start   host.Action
}

func (Initialise) Kind() Kind       { return "initialise" }
func (Initialise) Effects() Effects { return Effects{EffectJoin} }
func (Initialise) Note() string     { return "start the cluster" }

func (i Initialise) Run(ctx context.Context, s Session) error {
	learnUID := func(ctx context.Context) error {
		return s.Cluster.Await(ctx, func(ctx context.Context) error {
			seen, err := s.Survey(ctx)
			if err == nil && seen.UID == "" {
				return errors.New("the cluster has no kube-system namespace")
			} else if err == nil {
				s.Cluster.SetUID(seen.UID)
			}
			return err
		})
	}
	return inOrder(ctx, s.entering(record.Initialising), s.acting(i.Start), s.awaitMember(i.Node, i.Version), learnUID, s.entering(record.Joined))
}
