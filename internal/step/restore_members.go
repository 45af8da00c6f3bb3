package step

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/host"
	"terraform-provider-cargoship/internal/record"
	"terraform-provider-cargoship/internal/survey"
)

// Revive starts a controller in a restore: the seed on the data that it was given, and any other as a new member.
type Revive struct {
	Target
	Seed    bool
	Version cluster.Version
	Start   host.Action
}

func (r Revive) Kind() Kind {
	if r.Seed {
		return "revive"
	}
	return "rejoin"
}

func (Revive) Effects() Effects { return Effects{EffectRestore, EffectStart} }

func (r Revive) Note() string {
	if r.Seed {
		return "start the cluster"
	}
	return "rejoin etcd"
}

func (r Revive) Run(ctx context.Context, s Session) error {
	if !r.Seed {
		if err := s.TakeKeys(ctx); err != nil {
			return err
		}
	}
	return inOrder(ctx, s.acting(r.Start), Comeback{Version: r.Version}.awaited(s, r.Target), func(ctx context.Context) error {
		if s.Record.Pending = ""; r.Seed {
			s.Record.Restore.Stage = record.Revived
		}
		return s.Enter(ctx, record.Joined)
	})
}

// Survivor is a machine that is still a node.
type Survivor struct{ Node, Address string }

// Clear takes out of a restored cluster the Nodes and members whose machines are no longer in it.
type Clear struct {
	Target
	// Gone names the Nodes that it is known to find.
	Gone []string
	// Survivors stay. So do workers that no host accounts for if Spares is set, but for those that Vacated names.
	Survivors []Survivor `json:"-"`
	Vacated   []string   `json:"-"`
	Spares    bool
}

func (Clear) Kind() Kind       { return "clear" }
func (Clear) Effects() Effects { return Effects{EffectRestore} }

func (c Clear) Note() string {
	if len(c.Gone) > 0 {
		return "delete the Nodes that no longer exist (" + list(c.Gone) + ")"
	}
	return "delete any Node that no longer exists"
}

func (c Clear) Run(ctx context.Context, s Session) error {
	var seen *survey.Cluster
	err := s.Cluster.Await(ctx, func(ctx context.Context) (err error) {
		if seen, err = s.Survey(ctx); err == nil && seen.Nodes == nil {
			return errors.New("the restored cluster does not list its Nodes")
		}
		return err
	})
	if err != nil {
		return err
	}
	if seen.UID != s.Cluster.UID() {
		return fmt.Errorf("it serves the cluster %s, and not %s", seen.UID, s.Cluster.UID())
	}
	for _, m := range seen.Members {
		if !slices.ContainsFunc(c.Survivors, func(kept Survivor) bool { return m.Is(kept.Node, kept.Address) }) && err == nil {
			err = s.Cluster.RemoveMember(ctx, m.ID, m.Name)
		}
	}
	for _, n := range seen.Nodes {
		spared := c.Spares && !n.Role().IsController() && !slices.Contains(c.Vacated, n.Name)
		if !spared && !slices.ContainsFunc(c.Survivors, func(kept Survivor) bool { return kept.Node == n.Name }) && err == nil {
			err = s.Cluster.ClearNode(ctx, n.Name)
		}
	}
	return err
}

// Abandon stands for a lost host in a restore, which leaves it out of etcd and clears its Node.
type Abandon struct{ Target }

func (Abandon) Kind() Kind                         { return "abandon" }
func (Abandon) Traits() Traits                     { return Traits{Local: true, Departs: true} }
func (Abandon) Effects() Effects                   { return Effects{EffectDeleteNode} }
func (a Abandon) Note() string                     { return "leave " + a.node() + " out of the restored cluster" }
func (Abandon) Run(context.Context, Session) error { return nil }
