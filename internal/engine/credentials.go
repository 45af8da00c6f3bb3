package engine

import (
	"context"
	"errors"
	"fmt"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/distro"
	"terraform-provider-cargoship/internal/facts"
	"terraform-provider-cargoship/internal/remote"
)

// Controller is the host that credentials came from.
type Controller struct {
	Address string
	Facts   *facts.Host
}

// Credentials fetches the administrator's credentials from the first of the
// controllers that proves to be part of the cluster with this UID. It only reads.
func (e Engine) Credentials(ctx context.Context, controllers []cluster.Host, uid string) (distro.Credentials, Controller, error) {
	links := e.newLinks()
	defer links.close()
	var problems cluster.Problems
	for _, h := range controllers {
		c, host, err := credentialsOn(ctx, links, h, uid)
		if err == nil {
			return c, Controller{h.Target.Address, host}, nil
		}
		problems.Addf(h.Key, "No controller gave credentials", "%v", err)
	}
	return distro.Credentials{}, Controller{}, problems
}

func credentialsOn(ctx context.Context, links *links, h cluster.Host, uid string) (c distro.Credentials, host *facts.Host, err error) {
	p := prober()
	if host, err = probe(ctx, links, h, p.Host); err != nil {
		return c, nil, err
	}
	d := distroNamed(host.Engine.Distro)
	if d == nil || !host.Engine.Controller || !host.Engine.APIReady {
		return c, nil, errors.New("it does not serve the Kubernetes API")
	}
	view, err := probe(ctx, links, h, p.Cluster)
	if err != nil {
		return c, nil, err
	} else if view.UID != uid {
		return c, nil, fmt.Errorf("it serves the cluster %q, not %q. Take nodes and cluster_id from the same resource", view.UID, uid)
	}
	_, err = probe(ctx, links, h, func(ctx context.Context, conn remote.Conn) (*distro.Credentials, error) {
		text, err := distro.NewShell(conn, d).Output(ctx, "admin_kubeconfig")
		if err == nil {
			c, err = distro.ParseKubeconfig(text)
		}
		return &c, err
	})
	return c, host, err
}
