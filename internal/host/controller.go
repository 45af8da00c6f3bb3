package host

import (
	"context"
	"errors"
	"slices"

	"terraform-provider-cargoship/internal/survey"
)

// Members lists etcd's members as this controller sees them.
func (m *Machine) Members(ctx context.Context) ([]survey.Member, error) {
	return m.Cluster.Prober.Members(ctx, m.conn)
}

// Survey asks this controller about its cluster.
func (m *Machine) Survey(ctx context.Context) (*survey.Cluster, error) {
	return m.Cluster.Prober.Cluster(ctx, m.conn)
}

// Serves fails unless this controller serves the API, and its etcd member votes.
func (m *Machine) Serves(ctx context.Context) error {
	now, err := m.Cluster.Prober.Host(ctx, m.conn)
	switch {
	case err != nil:
		return err
	case !now.Engine.APIReady:
		return errors.New("its API server is not ready")
	case now.Engine.Datastore != survey.Etcd:
		return nil
	case !now.Engine.EtcdHealthy:
		return errors.New("its etcd member is not healthy")
	}
	members, err := m.Members(ctx)
	if err == nil && !slices.ContainsFunc(members, func(x survey.Member) bool { return x.Is(m.Record.NodeName, m.Address) && !x.Learner }) {
		return errors.New("its etcd member does not vote")
	}
	return err
}

// AdminKubeconfig is the administrator's kubeconfig as a controller has it.
func (s Shell) AdminKubeconfig(ctx context.Context) ([]byte, error) {
	return s.Output(ctx, "admin_kubeconfig")
}

// AddressTask names the task that holds the virtual IP.
const AddressTask = "virtual_ip"

// YieldAddress has another controller take the virtual IP, if this one has it. It comes back if none does.
func (m *Machine) YieldAddress(ctx context.Context) error {
	if m.Record.Preparation(AddressTask) == nil {
		return nil
	}
	return m.do(ctx, "giving the virtual IP up", plain("yield_address"))
}
