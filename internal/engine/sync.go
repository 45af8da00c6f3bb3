package engine

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"terraform-provider-cargoship/internal/distro"
	"terraform-provider-cargoship/internal/facts"
	"terraform-provider-cargoship/internal/phase"
	"terraform-provider-cargoship/internal/record"
	"terraform-provider-cargoship/internal/remote"
	"terraform-provider-cargoship/internal/step"
)

const (
	// quorumTimeout allows for a member that has only just come back.
	quorumTimeout = 30 * time.Second
	// keepsFailing is how started_at exits when waiting is pointless.
	keepsFailing = 3
)

// start starts and enables a host's engine as it is.
func (r *run) start(ctx context.Context, m *machine) error {
	if _, err := r.call(ctx, m, "start_services"); err != nil {
		return err
	}
	return r.awaitBack(ctx, m)
}

// sync gives a joined host its files, and restarts it if the step says so. The
// record says that a restart is owed from before the first file moves until
// the host is back, so that no interruption can lose it.
func (r *run) sync(ctx context.Context, m *machine, s step.Step) error {
	_ = r.protectReleases(ctx, m) // this step may be what mends the API; the one for manifests insists
	if !s.Restarts {
		return r.refresh(ctx, m)
	}
	if s.Drains {
		if err := r.drain(ctx, m); err != nil {
			return err
		}
	}
	if s.Kind != step.Start {
		if _, err := r.awaitQuorum(ctx, m, phase.Quorum.AllowsRestart); err != nil {
			return errors.Join(err, r.uncordon(ctx, m))
		}
	}
	switch {
	case m.Work.Upgrade:
		m.record.Pending = record.Upgrading
	case m.Work.Renew:
		m.record.Pending = record.Renewing
	default:
		m.record.Pending = record.Restarting
	}
	if err := r.save(ctx, m); err != nil {
		return err
	}
	if _, err := r.call(ctx, m, "pause_engine"); err != nil {
		return err
	}
	if err := r.refresh(ctx, m); err != nil {
		return err
	}
	change := distro.Change{Configure: r.Follows(m.Host), Upgrade: m.Work.Upgrade, Renew: m.Work.Renew, Untie: m.Work.Tie.Setting != ""}
	if r.leader != nil {
		change.Via = distro.Peer{Shell: r.leader.sh, Address: r.leader.Address}
	}
	if err := r.bounded(ctx, func(ctx context.Context) error { return r.Distro.Restart(ctx, m.sh, r.NodeOf(m.Host), change) }); err != nil {
		return err
	}
	if err := r.awaitBack(ctx, m); err != nil {
		return err
	}
	m.record.Pending = ""
	if err := r.save(ctx, m); err != nil {
		return err
	}
	return r.uncordon(ctx, m)
}

// refresh places a joined host's files, if any differ, and loads its new images.
func (r *run) refresh(ctx context.Context, m *machine) error {
	if !m.Work.Install {
		return nil
	}
	if err := r.install(ctx, m); err != nil {
		return err
	}
	images := keep(m.Want.Paths(record.KindImage), func(path string) bool { return m.Work.Upgrade || m.differs(path) })
	if _, err := r.call(ctx, m, "job load_images", images...); err != nil {
		return fmt.Errorf("loading images: %w", err)
	}
	return r.save(ctx, m) // only now, or images that were never loaded would count as in place
}

// awaitQuorum asks etcd again whether it can do without a controller, which the
// plan found true some time ago. One whose own member is down costs it nothing.
func (r *run) awaitQuorum(ctx context.Context, m *machine, allows func(phase.Quorum) bool) (q phase.Quorum, err error) {
	if !m.Role.IsController() || m.Facts.Engine.Datastore == facts.SQLite {
		return q, nil
	}
	err = poll(ctx, min(quorumTimeout, r.Spec.Timeout), func(ctx context.Context) error {
		q = phase.Quorum{}
		members, err := prober().Members(ctx, m.conn)
		if !slices.ContainsFunc(members, func(x facts.Member) bool { return x.Is(m.NodeName, m.Address) && x.Healthy }) {
			if m.Facts.Engine.EtcdHealthy && !m.Facts.Unsteady() {
				return errors.Join(errors.New("its etcd member was healthy when this run began, and now is not; plan again"), err)
			}
			return nil
		}
		if q = phase.QuorumOf(members); !allows(q) {
			return fmt.Errorf("only %s are up, so it was not taken down", q)
		}
		return nil
	})
	return q, err
}

// awaitBack waits until a started engine is a working node again. Ready can be
// left from before, so the node must also have renewed its lease since.
func (r *run) awaitBack(ctx context.Context, m *machine) error {
	var started int64
	err := poll(ctx, r.Spec.Timeout, func(ctx context.Context) error {
		out, err := m.sh.Output(ctx, "started_at")
		if exit, ok := errors.AsType[*remote.ExitError](err); ok && exit.Status == keepsFailing {
			return final{err}
		} else if err != nil {
			return err
		}
		if started, err = strconv.ParseInt(strings.TrimSpace(string(out)), 10, 64); err != nil {
			return final{fmt.Errorf("reading when its engine started: %w", err)}
		}
		out, err = r.leader.sh.Output(ctx, "kube", "--request-timeout=5s", "get", "--raw", "/apis/coordination.k8s.io/v1/namespaces/kube-node-lease/leases/"+m.NodeName)
		var lease struct{ Spec struct{ RenewTime time.Time } }
		if err != nil {
			return fmt.Errorf("reading its node's lease on %s: %w", r.leader.Key, err)
		} else if json.Unmarshal(out, &lease) != nil || lease.Spec.RenewTime.Unix() < started {
			return errors.New("its node has not renewed its lease since the engine started")
		}
		return nil
	})
	if err == nil {
		err = r.awaitMember(ctx, m)
	}
	if err == nil && r.Spec.WaitForNodeReady {
		err = r.awaitReady(ctx, m)
	}
	return err
}
