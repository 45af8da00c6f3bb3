package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"sync"
	"time"

	"terraform-provider-cargoship/internal/host"
	"terraform-provider-cargoship/internal/remote"
	"terraform-provider-cargoship/internal/wait"
)

const (
	heartbeatEvery = 10 * time.Second
	// staleAfter is the age at which any run may take a lock over.
	staleAfter     = 30 * time.Second
	releaseTimeout = 3 * time.Second
)

// ErrLocked is why a lock was not had.
var ErrLocked = errors.New("another run holds its lock")

// Locks are those that one run holds.
type Locks struct {
	owner string
	// stop ends the run when a lock is lost.
	stop    context.CancelCauseFunc
	ending  context.Context
	end     context.CancelFunc
	keepers sync.WaitGroup
}

// NewLocks returns locks that end the run with stop if one of them is lost.
func NewLocks(stop context.CancelCauseFunc) *Locks {
	name, _ := os.Hostname() // only tells others who holds the lock
	l := &Locks{owner: fmt.Sprintf("%s-%d", cmp.Or(name, "unknown"), os.Getpid()), stop: stop}
	l.ending, l.end = context.WithCancel(context.Background())
	return l
}

// Acquire locks a host. It waits out the lock of a run that died, and gives up
// as soon as it sees the holder's heartbeat.
func (l *Locks) Acquire(ctx context.Context, key string, conn remote.Conn, timeout time.Duration) error {
	lock, first := host.NewLock(conn, l.owner), ""
	err := wait.Until(ctx, staleAfter+heartbeatEvery, func(ctx context.Context) error {
		// Not cancelled half way, or a lock could be taken and never released.
		attempt, cancel := context.WithCancel(context.WithoutCancel(ctx))
		defer cancel()
		defer context.AfterFunc(ctx, func() { time.AfterFunc(time.Second, cancel) })()
		holder, err := lock.Take(attempt)
		switch {
		case errors.As(err, new(*remote.ExitError)): // released while we looked
			return err
		case err != nil:
			return wait.Final(err)
		case holder == nil:
			return nil
		}
		busy := fmt.Errorf("%w (%s)", ErrLocked, cmp.Or(holder.Name, "owner unknown"))
		if first = cmp.Or(first, holder.Touched); first != holder.Touched {
			return wait.Final(busy)
		}
		return busy
	})
	if err != nil {
		return err
	}
	l.keepers.Go(func() { l.keep(key, lock) })
	return wait.Within(ctx, timeout, lock.AwaitJob)
}

// keep renews a lock until the run ends, and then releases it.
func (l *Locks) keep(key string, lock host.Lock) {
	defer func() {
		ctx, cancel := context.WithTimeout(context.Background(), releaseTimeout)
		defer cancel()
		_ = lock.Release(ctx) // one that stays goes stale by itself
	}()
	for renewed, pause := time.Now(), heartbeatEvery; ; {
		select {
		case <-l.ending.Done():
			return
		case <-time.After(pause):
		}
		ctx, cancel := context.WithDeadline(l.ending, renewed.Add(staleAfter))
		lost, err := lock.Renew(ctx)
		cancel()
		switch {
		case lost:
			l.stop(fmt.Errorf("the lock on %s is no longer this run's: the host restarted, or another run took it", key))
			return
		case err == nil:
			renewed, pause = time.Now(), heartbeatEvery
		case time.Since(renewed) >= staleAfter:
			l.stop(fmt.Errorf("the lock on %s could not be renewed for %s, so another run may have it: %w", key, staleAfter, err))
			return
		default:
			pause = time.Second
		}
	}
}

// Release gives every lock up.
func (l *Locks) Release() {
	l.end()
	l.keepers.Wait()
}
