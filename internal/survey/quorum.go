package survey

import (
	"fmt"
)

// Quorum counts etcd's voters, and those of them that are up.
type Quorum struct{ Voters, Up int }

// QuorumOf counts members as etcd reports them.
func QuorumOf(members []Member) Quorum {
	var q Quorum
	for _, m := range members {
		if !m.Learner {
			q.Voters++
			if m.Healthy {
				q.Up++
			}
		}
	}
	return q
}

// Holds reports whether the cluster can commit.
func (q Quorum) Holds() bool { return q.Up > q.Voters/2 }

// Spares reports whether it still can with one more member down.
func (q Quorum) Spares() bool { return Quorum{q.Voters, q.Up - 1}.Holds() }

// AllowsRestart reports whether a member that is up may be restarted. With one
// or two there is no way but to interrupt the API.
func (q Quorum) AllowsRestart() bool { return q.Spares() || q.Voters <= 2 && q.Up == q.Voters }

// AllowsRemoval reports whether a member that is up may be removed.
func (q Quorum) AllowsRemoval() bool { return q.Holds() && Quorum{q.Voters - 1, q.Up - 1}.Holds() }

func (q Quorum) String() string { return fmt.Sprintf("%d of etcd's %d voters", q.Up, q.Voters) }
