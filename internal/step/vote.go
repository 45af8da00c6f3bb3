package step

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/remote"
	"terraform-provider-cargoship/internal/survey"
	"terraform-provider-cargoship/internal/wait"
)

// quorumTimeout allows for a member that has only just come back.
const quorumTimeout = 30 * time.Second

// Vote is a controller's part in etcd. A step without one costs etcd nothing.
type Vote struct {
	// Steady is set when the member was healthy as the run began.
	Steady bool
}

// takeDown drains a node, and asks etcd again whether it can do without its
// vote, which the plan found true some time ago. If not, the node is left as it was.
func (s Session) takeDown(ctx context.Context, node string, drain *cluster.Drain, vote *Vote, allows func(survey.Quorum) bool) (q survey.Quorum, err error) {
	if err := s.YieldAddress(ctx); err != nil {
		return q, err
	}
	halfMaintained := s.Record.Maintenance.Unfinished()
	if drain != nil {
		err = s.Cluster.Drain(ctx, node, *drain, halfMaintained)
	}
	if err != nil || vote == nil {
		return q, err
	}
	err = wait.Until(ctx, min(quorumTimeout, s.Cluster.Timeout), func(ctx context.Context) error {
		q = survey.Quorum{}
		members, err := s.Members(ctx)
		if errors.Is(err, remote.ErrUnreachable) {
			return err
		}
		if !slices.ContainsFunc(members, func(m survey.Member) bool { return m.Is(node, s.Address) && m.Healthy }) {
			if vote.Steady {
				return errors.Join(errors.New("its etcd member was healthy when this run began, and now is not; plan again"), err)
			}
			return nil // a member that is down has no vote to lose
		}
		if q = survey.QuorumOf(members); !allows(q) {
			return fmt.Errorf("only %s are up, so it was not taken down", q)
		}
		return nil
	})
	if err != nil && drain != nil && !halfMaintained {
		err = errors.Join(err, s.Cluster.Uncordon(ctx, node))
	}
	return q, err
}
