package engine

import (
	"context"
	"sync"
	"time"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/host"
	"terraform-provider-cargoship/internal/remote"
	"terraform-provider-cargoship/internal/wait"
)

// Handovers are the creates that the CLI may not have stored yet. Until it has, another create may finish them.
type Handovers struct {
	mu       sync.Mutex
	confirms []func()
}

// Confirm is called when the CLI ends the provider in good order.
func (h *Handovers) Confirm() {
	h.mu.Lock()
	defer h.mu.Unlock()
	var all sync.WaitGroup
	for _, confirm := range h.confirms {
		all.Go(confirm)
	}
	all.Wait()
	h.confirms = nil
}

// begin has a connection of its own, which outlasts the run. A host that fails here fails the run's first step too.
func (h *Handovers) begin(ctx context.Context, options remote.Options, leader cluster.Host) {
	pool := remote.NewPool(options)
	var confirm func()
	err := wait.Within(ctx, time.Minute, func(ctx context.Context) error {
		conn, err := pool.Get(ctx, leader.Key, leader.Target)
		if err == nil {
			confirm, err = host.AwaitHandover(ctx, conn)
		}
		return err
	})
	if err != nil {
		pool.Close()
		return
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	h.confirms = append(h.confirms, func() { confirm(); pool.Close() })
}
