package remote

import (
	"context"
	"fmt"

	"terraform-provider-cargoship/internal/sshconfig"
)

type bastionID struct {
	Endpoint
	transport Transport
	seen      BastionKey
	// hop spells the route of a jump host that ssh_config names.
	hop string
}

// A bastion is one attempt to connect to a jump host, shared by every dial
// that needs it. Its fields may be read once ready is closed.
type bastion struct {
	ready chan struct{}
	link  link
	key   string
	err   error
}

// A bastionError names the bastion, which is common to the hosts behind it.
type bastionError struct {
	address string
	err     error
}

func (e *bastionError) Error() string { return fmt.Sprintf("bastion %s: %v", e.address, e.err) }
func (e *bastionError) Unwrap() error { return e.err }

// jump returns the shared link to a bastion, connecting if there is none.
func (d *Dialer) jump(ctx context.Context, id bastionID, hop *sshconfig.Route) (link, error) {
	d.mu.Lock()
	if d.ctx.Err() != nil {
		d.mu.Unlock()
		return nil, errClosed
	}
	b := d.bastions[id]
	if b == nil || b.spent() {
		previous := b
		b = &bastion{ready: make(chan struct{})}
		d.bastions[id] = b
		// Under the Dialer's context: one host giving up must not fail the others.
		d.dialing.Go(func() {
			defer close(b.ready)
			if previous != nil {
				previous.close()
				b.key = previous.key
			}
			var want trust
			if want, b.err = d.bastionExpectation(id, b.key); b.err != nil {
				return
			}
			b.link, b.err = d.logIn(d.ctx, Target{Endpoint: id.Endpoint, Transport: id.transport, passage: true, hop: hop}, want)
			if b.err == nil {
				b.key = b.link.hostKey()
			}
		})
	}
	d.mu.Unlock()

	select {
	case <-b.ready:
		if b.err != nil {
			return nil, &bastionError{id.Address, b.err}
		}
		return b.link, nil
	case <-ctx.Done():
		return nil, &bastionError{id.Address, context.Cause(ctx)}
	}
}

func (b *bastion) spent() bool {
	return isClosed(b.ready) && (b.err != nil || !b.link.alive())
}

func (b *bastion) close() {
	if b.link != nil {
		b.link.close()
	}
}
