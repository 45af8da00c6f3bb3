package engine

import (
	"context"
	"sync"
	"time"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/host"
	"terraform-provider-cargoship/internal/plan"
	"terraform-provider-cargoship/internal/remote"
	"terraform-provider-cargoship/internal/wait"
)

// handoverTimeout is under the two seconds after which the CLI kills a provider.
const handoverTimeout = 1500 * time.Millisecond

// Handovers are the creates that have succeeded, and that the CLI may not have stored yet. Until it has, another create may finish them.
type Handovers struct {
	mu       sync.Mutex
	confirms []func(context.Context)
}

// Confirm is called when the CLI ends the provider in good order.
func (h *Handovers) Confirm() {
	ctx, cancel := context.WithTimeout(context.Background(), handoverTimeout)
	defer cancel()
	h.mu.Lock()
	defer h.mu.Unlock()
	var all sync.WaitGroup
	for _, confirm := range h.confirms {
		all.Go(func() { confirm(ctx) })
	}
	all.Wait()
	h.confirms = nil
}

// begin marks a host over a connection of its own, which outlasts the run. A host that fails here fails the run's first step too.
func (h *Handovers) begin(ctx context.Context, options remote.Options, on cluster.Host) (end func(succeeded bool)) {
	pool := remote.NewPool(options)
	var mark *host.Handover
	err := wait.AtMost(ctx, time.Minute, func(ctx context.Context) error {
		conn, err := pool.Get(ctx, on.Key, on.Target)
		if err == nil {
			mark, err = host.AwaitHandover(ctx, conn)
		}
		return err
	})
	if err != nil {
		return func(bool) { pool.Close() }
	}
	return func(succeeded bool) {
		if !succeeded {
			mark.Abandon()
			pool.Close()
			return
		}
		h.mu.Lock()
		defer h.mu.Unlock()
		h.confirms = append(h.confirms, func(ctx context.Context) { mark.Confirm(ctx); pool.Close() })
	}
}

// handOver marks the leader of a create, and takes over the marks of earlier runs. Where there is state, it takes those away.
func (e *Engine) handOver(s *session, f *plan.Fleet) (end func(succeeded bool)) {
	var ends []func(bool)
	for _, h := range f.Hosts {
		switch marked := h.Facts != nil && h.Facts.Unclaimed; {
		case f.Creating() && (marked || h == f.Leader()):
			on := h.Host
			on.Target.SeenKey = h.Facts.HostKey
			ends = append(ends, e.Handovers.begin(s.ctx, e.SSH, on))
		case marked:
			host.Claim(s.ctx, s.Pool.Open(h.Key))
		}
	}
	return func(succeeded bool) {
		for _, end := range ends {
			end(succeeded)
		}
	}
}
