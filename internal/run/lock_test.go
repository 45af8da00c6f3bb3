package run

import (
	"context"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"terraform-provider-cargoship/internal/host"
	"terraform-provider-cargoship/internal/remote"
)

// locking is a host that answers each function of its lock as given.
type locking struct {
	remote.Conn
	answers map[string]answer
}

func (l locking) Run(_ context.Context, cmd remote.Command) error {
	answer := l.answers[cmd.Script[strings.LastIndex(cmd.Script, "\n")+1:]]
	if answer == nil {
		return nil
	}
	out, err := answer(call{})
	_, _ = io.WriteString(cmd.Stdout, out)
	return err
}

func TestALockThatFailsNamesItsCause(t *testing.T) {
	silent := func(call) (string, error) { return "", remote.ErrUnreachable }
	for want, answers := range map[string]map[string]answer{
		"0s: exit status 74: No space left": {"acquire": exits(host.CannotLock, "No space left")},
		"30s: w1 stopped answering 30s ago": {"acquire": says("held"), "heartbeat": silent},
		"10s: the lock on w1 is no longer this run's: the host has restarted, or the lock was deleted": {"acquire": says("held"), "heartbeat": says("gone")},
	} {
		synctest.Test(t, func(t *testing.T) {
			ctx, stop := context.WithCancelCause(t.Context())
			locks, began := NewLocks(stop), time.Now()
			defer locks.Release()
			if err := locks.Acquire(ctx, subject, locking{answers: answers}, time.Minute); err != nil {
				stop(err)
			}
			<-ctx.Done()
			equal(t, fmt.Sprint(time.Since(began), ": ", context.Cause(ctx)), want)
		})
	}
}
