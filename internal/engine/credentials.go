package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/distro"
	"terraform-provider-cargoship/internal/host"
	"terraform-provider-cargoship/internal/problem"
	"terraform-provider-cargoship/internal/remote"
	"terraform-provider-cargoship/internal/survey"
)

// Access is the administrator's way into a cluster.
type Access struct {
	distro.Credentials
	// Name is the cluster's. Endpoint is the name or address that the controller has for
	// the control plane, with a port if it has one, or else its own.
	Name, Endpoint string
}

// Credentials asks the first of the controllers that proves to be part of the
// cluster with this UID, logging in with ssh. It only reads.
func Credentials(ctx context.Context, ssh remote.Options, controllers []cluster.Host, uid string) (Access, error) {
	s := (&Engine{SSH: ssh}).surveyor()
	defer s.Pool.Close()
	var problems problem.List
	for _, h := range controllers {
		access, err := accessOn(ctx, s, h, uid)
		if err == nil {
			return access, nil
		}
		problems.Add(problem.NoCredentials.Because(h.Key, err))
	}
	return Access{}, problems
}

func accessOn(ctx context.Context, s survey.Surveyor, h cluster.Host, uid string) (Access, error) {
	facts, err := survey.Ask(ctx, s, h, s.Prober.Host)
	if err != nil {
		return Access{}, err
	}
	d := distroNamed(facts.Engine.Distro)
	if d == nil || !facts.Engine.Controller || !facts.Engine.APIReady {
		return Access{}, errors.New("it does not serve the Kubernetes API")
	}
	told, err := survey.Ask(ctx, s, h, s.Prober.Cluster)
	if err != nil {
		return Access{}, err
	} else if told.UID != uid {
		return Access{}, fmt.Errorf("it serves the cluster %q, not %q", told.UID, uid)
	}
	kubeconfig, err := survey.Ask(ctx, s, h, func(ctx context.Context, conn remote.Conn) ([]byte, error) {
		return host.NewShell(conn, d).AdminKubeconfig(ctx)
	})
	if err != nil {
		return Access{}, err
	}
	about := d.Describe(facts)
	access := Access{Name: about.Name, Endpoint: cmp.Or(about.Endpoint, h.Target.Address)}
	if facts.Record != nil {
		access.Name = facts.Record.ClusterName
	}
	access.Credentials, err = distro.ParseKubeconfig(kubeconfig)
	return access, err
}
