package engine

import (
	"context"
	"errors"
	"sync"
	"time"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/remote"
)

// bootGrace is how long a host that has just come up may refuse our key, as it
// does while it is still setting up its users.
const bootGrace = 30 * time.Second

// links holds one connection to each host for the length of a call.
type links struct {
	dialer *remote.Dialer
	mu     sync.Mutex
	conns  map[string]remote.Conn
}

func (e Engine) newLinks() *links {
	return &links{dialer: remote.NewDialer(e.SSH), conns: map[string]remote.Conn{}}
}

func (l *links) close() { _ = l.dialer.Close() }

// open returns the connection that get has made to a host, or nil.
func (l *links) open(key string) remote.Conn {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.conns[key]
}

func (l *links) get(ctx context.Context, h cluster.Host) (remote.Conn, error) {
	if conn := l.open(h.Key); conn != nil {
		return conn, nil
	}
	conn, err := l.dialer.Dial(ctx, h.Target)
	if err != nil {
		return nil, err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.conns[h.Key] = conn
	return conn, nil
}

// await connects to a host that may still be booting.
func (l *links) await(ctx context.Context, h cluster.Host, timeout time.Duration) error {
	var lastSilent time.Time
	return poll(ctx, timeout, func(ctx context.Context) error {
		_, err := l.get(ctx, h)
		switch {
		case errors.Is(err, remote.ErrUnreachable):
			lastSilent = time.Now()
		case errors.Is(err, remote.ErrAuth) && time.Since(lastSilent) < bootGrace:
		case err != nil && ctx.Err() == nil:
			return final{err}
		}
		return err
	})
}
