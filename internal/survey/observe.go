package survey

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/remote"
)

// probeTimeout bounds a probe on a host that has let us log in. It allows for
// the requests to a cluster that is down, and for hashing replaced files.
const probeTimeout = time.Minute

// Surveyor probes many hosts at once. It changes nothing.
type Surveyor struct {
	Prober Prober
	Pool   *remote.Pool
	// Concurrency bounds the hosts contacted at once; 0 does not.
	Concurrency int
}

// Group runs as many functions at once as hosts may be contacted.
func (s Surveyor) Group() *errgroup.Group {
	group := &errgroup.Group{}
	group.SetLimit(cmp.Or(s.Concurrency, -1))
	return group
}

// Observe probes each host that seen lacks, and returns the two together. A
// host that fails is an observation like any other.
func (s Surveyor) Observe(ctx context.Context, hosts []cluster.Host, seen Snapshot) Snapshot {
	var (
		p           = s.Prober
		out         = Snapshot{}
		mu          sync.Mutex
		group       = s.Group()
		controllers sync.WaitGroup
	)
	maps.Copy(out, seen)
	// The first controller is asked about the cluster as it is probed, which usually saves a command.
	asked := slices.ContainsFunc(hosts, func(h cluster.Host) bool { return h.Dialable() && seen[KeyOf(h.Target)].Cluster != nil })
	start := func(isController bool) {
		for _, h := range hosts {
			key := KeyOf(h.Target)
			if _, done := seen[key]; done || !h.Dialable() || h.Role.IsController() != isController {
				continue
			}
			if isController {
				controllers.Add(1)
			}
			witness := isController && !asked
			asked = asked || witness
			group.Go(func() error {
				o, err := Ask(ctx, s, h, func(ctx context.Context, conn remote.Conn) (Observation, error) {
					return p.Observe(ctx, conn, witness)
				})
				mu.Lock()
				defer mu.Unlock()
				o.Err = err
				out[key] = o
				if isController {
					controllers.Done()
				}
				return nil
			})
		}
	}
	start(true)
	// Failing that, another is asked while the workers are still being probed.
	group.Go(func() error {
		controllers.Wait()
		mu.Lock()
		witnesses := witnesses(hosts, out)
		mu.Unlock()
		for _, h := range witnesses {
			view, err := Ask(ctx, s, h, p.Cluster)
			if err != nil {
				continue
			}
			mu.Lock()
			o := out[KeyOf(h.Target)]
			o.Cluster = view
			out[KeyOf(h.Target)] = o
			mu.Unlock()
			break
		}
		return nil
	})
	start(false)
	_ = group.Wait() // failures are in the observations
	return out
}

// witnesses lists the controllers to ask about the cluster, best first, or
// none if one has been asked.
func witnesses(hosts []cluster.Host, seen Snapshot) []cluster.Host {
	var serving, others []cluster.Host
	for _, h := range hosts {
		switch o := seen[KeyOf(h.Target)]; {
		case !h.Dialable():
		case o.Cluster != nil:
			return nil
		case o.Host == nil || !h.Role.IsController():
		case o.Host.Engine.APIReady:
			serving = append(serving, h)
		case o.Host.Engine.Datastore != NoDatastore:
			others = append(others, h)
		}
	}
	if len(serving) == 0 {
		// One whose etcd has quorum knows which members are up.
		if i := slices.IndexFunc(others, func(h cluster.Host) bool { return seen[KeyOf(h.Target)].Host.Engine.EtcdHealthy }); i > 0 {
			return others[i:]
		}
		return others
	}
	return serving
}

// Ask puts one question to a host, within the time that a probe may take.
func Ask[T any](ctx context.Context, s Surveyor, h cluster.Host, ask func(context.Context, remote.Conn) (T, error)) (answer T, err error) {
	conn, err := s.Pool.Get(ctx, h.Key, h.Target)
	if err != nil {
		return answer, err
	}
	bounded, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	answer, err = ask(bounded, conn)
	if err != nil && ctx.Err() == nil && errors.Is(bounded.Err(), context.DeadlineExceeded) {
		err = fmt.Errorf("%w: it let us log in, but did not finish a probe within %s", remote.ErrUnreachable, probeTimeout)
	}
	return answer, err
}
