package kubeadm

import (
	"context"
	"net"
	"strings"

	"terraform-provider-cargoship/internal/distro"
	"terraform-provider-cargoship/internal/host"
)

// Revive implements distro.Distro.
func (Distro) Revive(n distro.Node, r distro.Revival) host.Action {
	if r.Bare {
		return rebuild{initialise{Server: apiURL(n.Address), Endpoint: n.Spec.Endpoint(), NoDNS: true, NoProxy: true}}
	}
	return revive{n.Name, r}
}

// rebuild is kubeadm's init around a datastore that is there already, with its add-ons.
type rebuild struct{ Init initialise }

func (r rebuild) Run(ctx context.Context, m *host.Machine) error {
	if err := r.Init.Run(ctx, m); err != nil {
		return err
	}
	return m.Do(ctx, "point_proxy", r.Init.Endpoint)
}

type revive struct {
	Node string
	distro.Revival
}

func (r revive) Run(ctx context.Context, m *host.Machine) error {
	seed := strings.TrimSuffix(net.JoinHostPort(m.Cluster.Leader.Address, ""), ":")
	return m.Job(ctx, "revive", r.Node, when(!r.Seed, seed), when(r.Configure, "configure"), m.Patience())
}
