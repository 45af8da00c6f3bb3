package engine

import (
	"cmp"
	"context"
	"errors"
	"time"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/distro"
	"terraform-provider-cargoship/internal/host"
	"terraform-provider-cargoship/internal/record"
	"terraform-provider-cargoship/internal/remote"
	"terraform-provider-cargoship/internal/run"
	"terraform-provider-cargoship/internal/survey"
)

// backupTimeout bounds the snapshot, and each other call but the transfer.
const backupTimeout = 30 * time.Minute

// BackUp takes a backup through one controller, under its lock and with no state, and says where it went.
func (e *Engine) BackUp(ctx context.Context, controller remote.Target, to cluster.Backup) (string, error) {
	s, h := e.surveyor(), cluster.Host{Key: controller.Address, Role: cluster.Controller, Target: controller}
	defer s.Pool.Close()
	conn, err := s.Pool.Get(ctx, h.Key, h.Target)
	if err != nil {
		return "", err
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	locks := run.NewLocks(stop)
	defer locks.Release()
	if err := locks.Acquire(ctx, h.Key, conn, backupTimeout); err != nil {
		return "", err
	}
	facts, err := survey.Ask(ctx, s, h, s.Prober.Host)
	if err != nil {
		return "", err
	}
	d := distroNamed(facts.Engine.Distro)
	switch {
	case d == nil || !facts.Engine.Joined || facts.Engine.Datastore == survey.NoDatastore:
		return "", errors.New("it is not a controller that holds a cluster's data")
	case !facts.Engine.APIReady:
		return "", errors.New("it does not serve the Kubernetes API; name a controller that does")
	}
	r := cmp.Or(facts.Record, &record.Record{NodeName: facts.Engine.NodeName, ClusterName: d.Describe(facts).Name})
	if cluster.CheckName(r.ClusterName) != nil {
		r.ClusterName = "imported"
	}
	var fixed []record.Setting
	if facts.Unpackaged() {
		fixed = d.Fixed(distro.Node{Spec: &cluster.Spec{Hosts: []cluster.Host{h}}, Host: h, Name: r.NodeName, Facts: facts, Shared: &distro.Shared{}}.AsOriginal())
	}
	c := &host.Cluster{Timeout: backupTimeout, Engine: d, Prober: s.Prober}
	return c.Machine(h.Key, conn, r).BackUpAlone(ctx, to, fixed)
}
