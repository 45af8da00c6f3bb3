package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"sync"
	"sync/atomic"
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

	mu   sync.Mutex
	held map[string]*held
}

// held is the lock on one host.
type held struct {
	host.Lock
	// moves counts the times that the host has gone down for a reboot or come back, so it is odd in between.
	moves atomic.Int64
}

// NewLocks returns locks that end the run with stop if one of them is lost.
func NewLocks(stop context.CancelCauseFunc) *Locks {
	name, _ := os.Hostname() // only tells others who holds the lock
	l := &Locks{owner: fmt.Sprintf("%s-%d", cmp.Or(name, "unknown"), os.Getpid()), stop: stop, held: map[string]*held{}}
	l.ending, l.end = context.WithCancel(context.Background())
	return l
}

// Acquire locks a host. It waits out the lock of a run that died, and gives up
// as soon as it sees the holder's heartbeat.
func (l *Locks) Acquire(ctx context.Context, key string, conn remote.Conn, timeout time.Duration) error {
	lock, first := host.NewLock(conn, l.owner), ""
	err := wait.Until(ctx, staleAfter+heartbeatEvery, func(ctx context.Context) error {
		// Not cancelled half way, or a lock could be taken and never released.
		attempt, release := wait.Outlasting(ctx, time.Second)
		defer release()
		holder, err := lock.Take(attempt)
		switch exit, exited := errors.AsType[*remote.ExitError](err); {
		case exited && exit.Status != host.CannotLock: // released while we looked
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
	h := &held{Lock: lock}
	l.mu.Lock()
	l.held[key] = h
	l.mu.Unlock()
	l.keepers.Go(func() { l.keep(key, h) })
	if err := wait.Within(ctx, timeout, lock.TakeOver); err != nil {
		return fmt.Errorf("waiting for a command that an earlier run has left running: %w", err)
	}
	return nil
}

// across takes a lock again once a reboot has ended it. The controllers' keep other runs out meanwhile.
func (l *Locks) across(ctx context.Context, key string, reboot func(context.Context) error) error {
	l.mu.Lock()
	lock := l.held[key]
	l.mu.Unlock()
	if lock == nil {
		return reboot(ctx)
	}
	lock.moves.Add(1)
	if err := reboot(ctx); err != nil {
		return err
	}
	holder, err := lock.Take(ctx)
	if err == nil && holder != nil && holder.Name != l.owner {
		return fmt.Errorf("%w (%s)", ErrLocked, holder.Name)
	} else if err == nil {
		lock.moves.Add(1)
	}
	return err
}

// keep renews a lock until the run ends, and then releases it.
func (l *Locks) keep(key string, lock *held) {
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
		moves := lock.moves.Load()
		lost, err := lock.Renew(ctx)
		cancel()
		switch {
		case moves%2 == 1 || moves != lock.moves.Load():
			renewed, pause = time.Now(), heartbeatEvery
		case lost != "":
			l.stop(fmt.Errorf("the lock on %s is no longer this run's: %s", key, lost))
			return
		case err == nil:
			renewed, pause = time.Now(), heartbeatEvery
		case time.Since(renewed) >= staleAfter && !errors.As(err, new(*remote.ExitError)):
			l.stop(fmt.Errorf("%s stopped answering %s ago", key, staleAfter))
			return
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
