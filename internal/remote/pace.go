package remote

import (
	"context"
	"errors"
	"math/rand/v2"
	"sync"
	"time"
)

const (
	// jumpLogins stays below sshd's default MaxStartups, which drops logins beyond the tenth at once.
	jumpLogins = 8
	// longestTurn keeps hosts that never answer from holding up the rest for a whole connect timeout.
	longestTurn = 2 * time.Second

	redials     = 4
	redialPause = 100 * time.Millisecond
)

// turns paces the logins that each make a connection of their own to a jump host.
// All jump hosts share them, since ssh_config may give one several names.
type turns struct {
	taken   chan struct{}
	longest time.Duration
}

func newTurns() turns { return turns{make(chan struct{}, jumpLogins), longestTurn} }

// take waits for a turn, which lasts until end is called, or for longestTurn.
func (t turns) take(ctx context.Context) (end func(), err error) {
	select {
	case t.taken <- struct{}{}:
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	free := sync.OnceFunc(func() { <-t.taken })
	timer := time.AfterFunc(t.longest, free)
	return func() { timer.Stop(); free() }, nil
}

// redial calls dial again while the server turns it away, as a busy or restarting sshd does.
func redial(ctx context.Context, dial func(context.Context) (link, error)) (link, error) {
	for try := 0; ; try++ {
		l, err := dial(ctx)
		if try == redials || !turnedAway(err) {
			return l, err
		}
		// The pauses differ, or those that were dropped together would come back together.
		pause := redialPause << try
		pause += rand.N(pause) //nolint:gosec // not a secret
		if deadline, ok := ctx.Deadline(); ok && time.Until(deadline) < 2*pause {
			return nil, err
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return nil, err
		}
	}
}

// turnedAway leaves out a hang-up later in the handshake, which sshd may count
// as a failed login, and a bastion, which has had its own tries.
func turnedAway(err error) bool {
	_, atBastion := errors.AsType[*bastionError](err)
	return !atBastion && (errors.Is(err, errRefused) || errors.Is(err, errDropped))
}
