package remote

import (
	"context"
	"errors"
	"sync"
	"time"

	"terraform-provider-cargoship/internal/wait"
)

// bootGrace is how long a host that has just come up may refuse our key, as it
// does while it is still setting up its users.
const bootGrace = 30 * time.Second

// refusalPenalty is what sshd's PerSourcePenalties charges by default for a refused login.
// It bans a client whose charges outrun the clock by 15 seconds.
const refusalPenalty = 5 * time.Second

// Pool holds one connection to each host, by its key, for the length of a call.
type Pool struct {
	options Options
	dialer  *Dialer
	mu      sync.Mutex
	conns   map[string]pooled
}

type pooled struct {
	Conn
	target Target
}

// NewPool returns a pool that has dialled nothing yet.
func NewPool(options Options) *Pool {
	return &Pool{options: options, dialer: NewDialer(options), conns: map[string]pooled{}}
}

// Close ends every connection.
func (p *Pool) Close() { _ = p.dialer.Close() }

func (p *Pool) find(key string) pooled {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.conns[key]
}

// Open returns the connection that Get has made to a host, or nil.
func (p *Pool) Open(key string) Conn { return p.find(key).Conn }

// Get connects to a host, once.
func (p *Pool) Get(ctx context.Context, key string, t Target) (Conn, error) {
	if conn := p.Open(key); conn != nil {
		return conn, nil
	}
	conn, err := p.dialer.Dial(ctx, t)
	if err != nil {
		return nil, err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.conns[key] = pooled{conn, t}
	return conn, nil
}

// Await connects to a host that may still be booting.
func (p *Pool) Await(ctx context.Context, key string, t Target, timeout time.Duration) error {
	return awaitLogin(ctx, timeout, func(ctx context.Context) error {
		_, err := p.Get(ctx, key, t)
		return err
	})
}

func awaitLogin(ctx context.Context, timeout time.Duration, logIn func(context.Context) error) error {
	var lastSilent time.Time
	return wait.Until(ctx, timeout, func(ctx context.Context) error {
		err := logIn(ctx)
		switch {
		case errors.Is(err, ErrUnreachable):
			lastSilent = time.Now()
		case errors.Is(err, ErrAuth) && time.Since(lastSilent) < bootGrace:
			select {
			case <-time.After(refusalPenalty):
			case <-ctx.Done():
			}
		case err != nil && ctx.Err() == nil:
			return wait.Final(err)
		}
		return err
	})
}

// Reconnect proves that a new login to a connected host works.
func (p *Pool) Reconnect(ctx context.Context, key string) error {
	// A dialer of its own, or it would share the connections that are open.
	dialer, open := NewDialer(p.options), p.find(key)
	defer dialer.Close()
	dialer.keys = p.dialer.keys
	open.target.SeenKey, open.target.SeenBastionKey = open.HostKey(), open.BastionKey()
	conn, err := dialer.Dial(ctx, open.target)
	if err == nil {
		_, err = Output(ctx, conn, "true", nil)
	}
	return err
}
