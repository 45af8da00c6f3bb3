package rancher

import (
	"context"
	"errors"
	"net"
	"slices"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/distro"
	"terraform-provider-cargoship/internal/host"
	"terraform-provider-cargoship/internal/wait"
)

// Ready implements distro.Distro. The engine loads its images by itself.
func (Distro) Ready(n distro.Node, _ []string) host.Action { return ready{sideOf(n)} }

type ready struct{ Side side }

func (r ready) Run(ctx context.Context, m *host.Machine) error {
	return m.Do(ctx, "prepare", string(r.Side))
}

// Init implements distro.Distro.
func (Distro) Init(distro.Node) host.Action { return initialise{} }

type initialise struct{}

func (initialise) Run(ctx context.Context, m *host.Machine) error {
	return m.Do(ctx, "initialise", m.Patience())
}

// Join implements distro.Distro.
func (d Distro) Join(n distro.Node) host.Action { return join{d.product, sideOf(n)} }

type join struct {
	Product string
	Side    side
}

func (j join) Run(ctx context.Context, m *host.Machine) error {
	given, err := tokensFor(ctx, m.Cluster, j.Product, j.Side)
	if err != nil {
		return err
	}
	return m.Do(ctx, "join", m.Patience(), string(j.Side), given.agent, given.server)
}

// Restart implements distro.Distro.
func (d Distro) Restart(n distro.Node, _ distro.Change) host.Action {
	return restart{Product: d.product, Side: sideOf(n), RenewToken: !n.Host.Role.IsController() && !n.Facts.Adopted()}
}

type restart struct {
	Product    string
	Side       side
	RenewToken bool
}

func (r restart) Run(ctx context.Context, m *host.Machine) error {
	// The engine is stopped by now, and most restarts need no token.
	var unrenewed error
	if r.RenewToken && m.Cluster.Leader != nil {
		unrenewed = wait.Within(ctx, m.Cluster.Timeout, func(ctx context.Context) error { return renewToken(ctx, m, r.Product) })
	}
	err := wait.Within(ctx, m.Cluster.Timeout, func(ctx context.Context) error { return m.Do(ctx, "restart", m.Patience(), string(r.Side)) })
	if err != nil {
		return errors.Join(err, unrenewed)
	}
	return nil
}

// RollBack implements distro.Distro.
func (d Distro) RollBack(n distro.Node, _ distro.Change) host.Action {
	return restart{Product: d.product, Side: sideOf(n)}
}

// Revive implements distro.Distro. More servers take etcd, where a backup may have SQLite.
func (d Distro) Revive(n distro.Node, r distro.Revival) host.Action {
	joins := func(h cluster.Host) bool { return h.Role.IsController() && h.IsPresent() && h.Key != n.Host.Key }
	return revive{Seed: r.Seed, Port: d.supervisorPort, Clusters: r.Seed && d.isK3s() && slices.ContainsFunc(n.Spec.Hosts, joins)}
}

type revive struct {
	Seed, Clusters bool
	Port           string
}

func (r revive) Run(ctx context.Context, m *host.Machine) error {
	var server, flags string
	if !r.Seed {
		server = "https://" + net.JoinHostPort(m.Cluster.Leader.Address, r.Port)
	} else if r.Clusters {
		flags = "--cluster-init"
	}
	return m.Job(ctx, "revive", m.Patience(), server, flags)
}
