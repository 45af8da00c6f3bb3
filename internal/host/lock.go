package host

import (
	"context"
	_ "embed"
	"strings"

	"terraform-provider-cargoship/internal/remote"
)

//go:embed lock.sh
var lockScript string

// Lock is one owner's hold on a host. It needs no engine.
type Lock struct{ shell Shell }

// NewLock returns a lock that is not held yet.
func NewLock(conn remote.Conn, owner string) Lock {
	return Lock{Shell{conn, "owner=" + remote.Quote(owner) + "\n" + lockScript, make(chan struct{}, sessions)}}
}

// Holder is another run that has a lock. Touched changes with each of its heartbeats.
type Holder struct{ Name, Touched string }

// Take takes the lock if it is free or stale, and otherwise says who has it.
func (l Lock) Take(ctx context.Context) (*Holder, error) {
	out, err := l.shell.Output(ctx, "acquire")
	answer := strings.TrimSpace(string(out))
	if err != nil || answer == "held" {
		return nil, err
	}
	touched, name, _ := strings.Cut(strings.TrimPrefix(answer, "busy "), " ")
	return &Holder{name, touched}, nil
}

// TakeOver waits for a command of an earlier run that has outlived its connection, and ends the loans that a loss of power has left.
func (l Lock) TakeOver(ctx context.Context) error {
	return transferShell(l.shell.conn, l.shell.prelude).Do(ctx, "take_over")
}

// CannotLock is the exit status of a host on which no lock can be written.
const CannotLock = 74

// Renew keeps the lock from going stale, or says how it was lost.
func (l Lock) Renew(ctx context.Context) (lost string, err error) {
	out, err := l.shell.Output(ctx, "heartbeat")
	return map[string]string{"taken": "another run took it", "gone": "the host has restarted, or the lock was deleted"}[strings.TrimSpace(string(out))], err
}

// Release gives the lock up, if it is still ours.
func (l Lock) Release(ctx context.Context) error { return l.shell.Do(ctx, "release") }
