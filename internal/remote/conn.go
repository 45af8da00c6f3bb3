package remote

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
)

// conn is a Conn over as many links as the host's MaxSessions makes necessary,
// which is normally one.
type conn struct {
	dialer     *Dialer
	target     Target
	key        string
	bastionKey BastionKey
	ctx        context.Context
	cancel     context.CancelFunc

	mu      sync.Mutex
	links   []link
	running sync.WaitGroup
	// sudoErr keeps a refused password from being tried until the account locks.
	sudoErr error
}

func (c *conn) HostKey() string { return c.key }

func (c *conn) BastionKey() BastionKey { return c.bastionKey }

func (c *conn) Run(ctx context.Context, cmd Command) error {
	if err := cmd.validate(); err != nil {
		return err
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	links, err := c.begin()
	if err != nil {
		return err
	}
	defer c.running.Done()
	runCtx, stop := endWith(ctx, c.ctx)
	defer stop()

	err = c.runOnAny(runCtx, links, cmd)
	if errors.Is(err, errSudoPassword) {
		c.mu.Lock()
		c.sudoErr = err
		c.mu.Unlock()
	}
	return interrupted(ctx, err)
}

// begin counts a Run in, and returns the links that are still up.
func (c *conn) begin() ([]link, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.ctx.Err() != nil {
		return nil, errClosed
	}
	if c.sudoErr != nil {
		return nil, c.sudoErr
	}
	c.links = slices.DeleteFunc(c.links, func(l link) bool {
		if l.alive() {
			return false
		}
		l.close()
		return true
	})
	c.running.Add(1)
	return slices.Clone(c.links), nil
}

func (c *conn) runOnAny(ctx context.Context, links []link, cmd Command) error {
	password := c.dialer.opts.SudoPassword
	for _, l := range links {
		if err := run(ctx, l, cmd, password); !errors.Is(err, errNoSession) {
			return err
		}
	}
	l, err := c.dialer.connect(ctx, c.target, c.key)
	if err != nil {
		return err
	}
	// The link is shared only afterwards, or another Run could take its one session.
	err = run(ctx, l, cmd, password)
	if errors.Is(err, errNoSession) {
		l.close()
		return err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.links = append(c.links, l)
	return err
}

func (c *conn) Close() error {
	c.mu.Lock()
	c.cancel()
	c.mu.Unlock()
	c.running.Wait()

	c.mu.Lock()
	for _, l := range c.links {
		l.close()
	}
	c.links = nil
	c.mu.Unlock()
	c.dialer.forget(c)
	return nil
}

// endWith derives a context that also ends, with errClosed, when owner does.
func endWith(ctx, owner context.Context) (context.Context, func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	stop := context.AfterFunc(owner, func() { cancel(errClosed) })
	return ctx, func() { stop(); cancel(nil) }
}

// interrupted makes a failure under an ended context match that context's
// error as well as its cause.
func interrupted(ctx context.Context, err error) error {
	if err == nil || ctx.Err() == nil || errors.Is(err, ctx.Err()) {
		return err
	}
	return fmt.Errorf("%w: %w", ctx.Err(), err)
}
