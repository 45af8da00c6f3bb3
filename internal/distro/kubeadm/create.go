package kubeadm

import (
	"cmp"
	"context"
	"fmt"

	"terraform-provider-cargoship/internal/distro"
	"terraform-provider-cargoship/internal/host"
	"terraform-provider-cargoship/internal/yamldoc"
)

// Ready implements distro.Distro.
func (Distro) Ready(_ distro.Node, images []string) host.Action { return ready{images} }

type ready struct{ Images []string }

func (r ready) Run(ctx context.Context, m *host.Machine) error {
	return m.Job(ctx, "prepare", r.Images...)
}

// Init implements distro.Distro.
func (Distro) Init(n distro.Node) host.Action {
	config := clusterFragment(n)
	return initialise{Server: apiURL(n.Address), Endpoint: n.Spec.Endpoint(), NoDNS: disabled(config, "dns"), NoProxy: disabled(config, "proxy")}
}

func disabled(config yamldoc.Map, addOn string) bool {
	return yamldoc.Get(config, addOn, "disabled") == true
}

type initialise struct {
	// Server is the URL of this host's API, and Endpoint the cluster's.
	Server, Endpoint string
	// NoDNS and NoProxy leave out kubeadm's add-ons.
	NoDNS, NoProxy bool
}

func (i initialise) Run(ctx context.Context, m *host.Machine) error {
	skipped := when(i.NoDNS, ",addon/coredns") + when(i.NoProxy, ",addon/kube-proxy")
	if err := m.Job(ctx, "initialise", i.Server, i.Endpoint, skipped); err != nil {
		return err
	}
	return m.Do(ctx, "acknowledge_init")
}

// when is text if on, and else empty.
func when(on bool, text string) string {
	if on {
		return text
	}
	return ""
}

// Join implements distro.Distro.
func (Distro) Join(n distro.Node) host.Action { return join{joinConfiguration(n), kubeletServer(n)} }

type join struct {
	Config        nodeConfiguration
	KubeletServer string
}

// Run copies a controller's authorities over SSH, so that their keys are never stored in the cluster.
func (j join) Run(ctx context.Context, m *host.Machine) error {
	discovery, err := j.discovery(ctx, m.Cluster)
	if err != nil {
		return err
	}
	var authority []byte
	if j.Config.ControlPlane != nil {
		if authority, err = m.Cluster.Leader.Output(ctx, "export_keys"); err != nil {
			return fmt.Errorf("reading the cluster's authorities: %w", err)
		}
	}
	return j.call(ctx, m, discovery, authority)
}

func (j join) call(ctx context.Context, m *host.Machine, discovery distro.Credentials, authority []byte) error {
	config, errConfig := yamldoc.Marshal(j.Config)
	kubeconfig, errKubeconfig := discovery.Kubeconfig("join")
	if err := cmp.Or(errKubeconfig, errConfig); err != nil {
		return err
	}
	return m.Job(ctx, "join", string(config), string(kubeconfig), string(authority), j.KubeletServer)
}

// discovery is what the host first reaches the cluster with.
func (j join) discovery(ctx context.Context, c *host.Cluster) (none distro.Credentials, _ error) {
	admin, err := c.Leader.AdminKubeconfig(ctx)
	if err != nil {
		return none, fmt.Errorf("reading the cluster's CA: %w", err)
	}
	credentials, err := distro.ParseKubeconfig(admin)
	if err != nil {
		return none, err
	}
	token, err := c.MintToken(ctx, "kubeadm")
	if err != nil {
		return none, fmt.Errorf("creating a join token: %w", err)
	}
	server := apiURL(c.Leader.Address)
	if j.Config.ControlPlane == nil {
		server = cmp.Or(j.KubeletServer, server)
	}
	return distro.Credentials{Server: server, CA: credentials.CA, Token: token}, nil
}
