package remote

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"terraform-provider-cargoship/internal/collection"
)

const (
	defaultConnectTimeout = 15 * time.Second
	// A peer is dead after keepaliveMisses silent intervals.
	keepaliveInterval = 10 * time.Second
	keepaliveMisses   = 3
)

// Dialer opens connections. It loads each key and known_hosts file once, and
// keeps one connection per bastion. It is safe for concurrent use.
type Dialer struct {
	opts      Options
	keepalive time.Duration
	keys      *keyring
	known     memo[string, knownHosts]
	ctx       context.Context
	cancel    context.CancelFunc
	dialing   sync.WaitGroup
	turns     turns

	mu       sync.Mutex
	conns    map[*conn]struct{}
	bastions map[bastionID]*bastion
}

// NewDialer returns a Dialer, which the caller must close. Bad options are
// reported by Dial.
func NewDialer(opts Options) *Dialer {
	if opts.ConnectTimeout <= 0 {
		opts.ConnectTimeout = defaultConnectTimeout
	}
	// A password read from a file usually ends in a newline.
	opts.Password, opts.SudoPassword = strings.TrimRight(opts.Password, "\r\n"), strings.TrimRight(opts.SudoPassword, "\r\n")
	ctx, cancel := context.WithCancel(context.Background())
	return &Dialer{
		opts: opts, keepalive: keepaliveInterval, ctx: ctx, cancel: cancel, turns: newTurns(),
		keys:  &keyring{privateKey: opts.PrivateKey, passphrase: opts.Passphrase},
		conns: map[*conn]struct{}{}, bastions: map[bastionID]*bastion{},
	}
}

// Dial logs in to the target. It runs no command there. The connection
// outlives ctx.
func (d *Dialer) Dial(ctx context.Context, t Target) (Conn, error) {
	if err := d.validate(t); err != nil {
		return nil, err
	}
	d.mu.Lock()
	if d.ctx.Err() != nil {
		d.mu.Unlock()
		return nil, errClosed
	}
	d.dialing.Add(1)
	d.mu.Unlock()
	defer d.dialing.Done()

	dialCtx, stop := endWith(ctx, d.ctx)
	defer stop()
	l, err := d.connect(dialCtx, t, "")
	if err != nil {
		return nil, interrupted(ctx, err)
	}
	c := &conn{dialer: d, target: t, key: l.hostKey(), bastionKey: bastionKeyOf(t.Bastion, l.viaKey()), links: []link{l}}
	c.ctx, c.cancel = context.WithCancel(d.ctx)
	d.mu.Lock()
	defer d.mu.Unlock()
	d.conns[c] = struct{}{}
	return c, nil
}

// Close ends every connection that the Dialer opened.
func (d *Dialer) Close() error {
	d.mu.Lock()
	d.cancel()
	d.mu.Unlock()
	d.dialing.Wait()

	d.mu.Lock()
	conns := slices.Collect(maps.Keys(d.conns))
	bastions := slices.Collect(maps.Values(d.bastions))
	d.mu.Unlock()
	errs := collection.Map(conns, (*conn).Close)
	for _, b := range bastions {
		b.close()
	}
	return errors.Join(errs...)
}

func (d *Dialer) forget(c *conn) {
	d.mu.Lock()
	defer d.mu.Unlock()
	delete(d.conns, c)
}

func (d *Dialer) validate(t Target) error {
	if p := d.opts.Policy; p != "" && p != AcceptNew && p != Strict {
		return fmt.Errorf("unknown host key policy %q; use %q or %q", p, AcceptNew, Strict)
	}
	if strings.ContainsAny(d.opts.SudoPassword, "\r\n\x00") {
		return fmt.Errorf("%w: ssh.sudo_password must be a single line", ErrSudo)
	}
	switch t.Transport {
	case Local:
		return nil
	case "", Native, OpenSSH:
	default:
		return fmt.Errorf("unknown transport %q; use %q, %q or %q", t.Transport, Native, OpenSSH, Local)
	}
	if t.Bastion != (Endpoint{}) {
		if err := t.Bastion.validate(); err != nil {
			return fmt.Errorf("bastion: %w", err)
		}
	}
	return t.validate()
}

// connect opens one link. A non-empty sameKey is the key of an earlier link to
// this host, which the new one must show too.
func (d *Dialer) connect(ctx context.Context, t Target, sameKey string) (link, error) {
	if t.Transport == Local {
		return newLocalLink()
	}
	want, err := d.expectation(t, sameKey, "host_key")
	if err != nil {
		return nil, err
	}
	return d.logIn(ctx, t, want)
}

// logIn opens a link over SSH.
func (d *Dialer) logIn(ctx context.Context, t Target, want trust) (link, error) {
	if t.Transport == OpenSSH {
		return d.logInOpenSSH(ctx, t, want)
	}
	return d.persist(ctx, func(ctx context.Context) (link, error) { return d.dialNative(ctx, t, want) })
}

// persist gives dial all its tries within one connect timeout.
func (d *Dialer) persist(ctx context.Context, dial func(context.Context) (link, error)) (link, error) {
	return inTime(ctx, d.opts.ConnectTimeout, func(ctx context.Context) (link, error) { return redial(ctx, dial) })
}

// inTime bounds a part of a login, and calls the host unreachable when time runs out.
func inTime[T any](ctx context.Context, limit time.Duration, call func(context.Context) (T, error)) (T, error) {
	timeout := fmt.Errorf("%w: no SSH login within %s; check the address, port and firewall, or raise connect_timeout", ErrUnreachable, limit)
	ctx, cancel := context.WithTimeoutCause(ctx, limit, timeout)
	defer cancel()

	value, err := call(ctx)
	if err == nil {
		return value, nil
	}
	var jump *bastionError
	if ctx.Err() != nil && !errors.As(err, &jump) {
		err = context.Cause(ctx)
	}
	if errors.Is(err, context.DeadlineExceeded) && !errors.Is(err, ErrUnreachable) {
		err = fmt.Errorf("%w: no SSH login in time: %w", ErrUnreachable, err)
	}
	return value, err
}

// A memo computes each value once, without making other keys wait.
type memo[K comparable, V any] struct{ loads sync.Map }

func (m *memo[K, V]) get(key K, load func() (V, error)) (V, error) {
	once, _ := m.loads.LoadOrStore(key, sync.OnceValues(load))
	return once.(func() (V, error))()
}
