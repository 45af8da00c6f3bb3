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
	serves         bool
}

// Credentials asks the first of the controllers that proves to be part of the cluster with
// this UID, logging in with ssh. It only reads. One that serves the API comes first, but none
// has to: the plan that repairs the cluster needs the credentials too.
func Credentials(ctx context.Context, ssh remote.Options, controllers []cluster.Host, uid string) (Access, error) {
	s := (&Engine{SSH: ssh}).surveyor()
	defer s.Pool.Close()
	var problems problem.List
	var fallback *Access
	for _, h := range controllers {
		h.Resolved = ssh.Config.HostName(h.Target.Address)
		switch access, err := accessOn(ctx, s, h, uid); {
		case err != nil:
			problems.Add(problem.NoCredentials.Because(h.Key, err))
		case access.serves:
			return access, nil
		default:
			fallback = cmp.Or(fallback, &access)
		}
	}
	if fallback == nil {
		return Access{}, problems
	}
	return *fallback, nil
}

// prove fails unless a controller is part of the cluster: by its API, else by its
// record, else by being the Node that state has for its pinned host key.
func prove(h cluster.Host, seen survey.Observation, uid string) error {
	has := cmp.Or(seen.Cluster, &survey.Cluster{}).UID
	if r := seen.Host.Record; r != nil {
		has = cmp.Or(has, r.ClusterUID)
	}
	switch {
	case has == uid, has == "" && seen.Host.NodeName() == h.Hostname:
		return nil
	case has == "":
		return fmt.Errorf("it does not serve the Kubernetes API, and is not Node %q", h.Hostname)
	}
	return fmt.Errorf("it is part of the cluster %q, not %q", has, uid)
}

func accessOn(ctx context.Context, s survey.Surveyor, h cluster.Host, uid string) (Access, error) {
	seen, err := survey.Ask(ctx, s, h, func(ctx context.Context, conn remote.Conn) (survey.Observation, error) {
		return s.Prober.Observe(ctx, conn, true)
	})
	if err != nil {
		return Access{}, err
	}
	facts := seen.Host
	d := distroNamed(facts.Engine.Distro)
	if d == nil || !facts.Engine.Joined {
		return Access{}, errors.New("it is not a node")
	}
	if err := prove(h, seen, uid); err != nil {
		return Access{}, err
	}
	kubeconfig, err := survey.Ask(ctx, s, h, func(ctx context.Context, conn remote.Conn) ([]byte, error) {
		return host.NewShell(conn, d).AdminKubeconfig(ctx)
	})
	if err != nil {
		return Access{}, err
	}
	about := d.Describe(facts)
	access := Access{Name: about.Name, Endpoint: cmp.Or(about.Endpoint, h.Reached()), serves: facts.Engine.APIReady}
	if facts.Record != nil {
		access.Name = facts.Record.ClusterName
	}
	access.Credentials, err = distro.ParseKubeconfig(kubeconfig)
	return access, err
}
