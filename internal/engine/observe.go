package engine

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/facts"
	"terraform-provider-cargoship/internal/remote"
)

// probeTimeout bounds a probe on a host that has let us log in. It allows for
// the requests to a cluster that is down, and for hashing replaced files.
const probeTimeout = time.Minute

// Observe probes each host that seen lacks, and returns the two together. It
// changes nothing, and a host that fails is an observation like any other.
func (e Engine) Observe(ctx context.Context, hosts []cluster.Host, seen facts.Snapshot) facts.Snapshot {
	links := e.newLinks()
	defer links.close()
	return e.observe(ctx, links, hosts, seen)
}

func (e Engine) observe(ctx context.Context, links *links, hosts []cluster.Host, seen facts.Snapshot) facts.Snapshot {
	var (
		p           = prober()
		out         = facts.Snapshot{}
		mu          sync.Mutex
		group       errgroup.Group
		controllers sync.WaitGroup
	)
	maps.Copy(out, seen)
	group.SetLimit(e.limit())
	// The first controller is asked about the cluster as it is probed, which usually saves a command.
	asked := slices.ContainsFunc(hosts, func(h cluster.Host) bool { return h.Dialable() && seen[facts.KeyOf(h.Target)].Cluster != nil })
	start := func(isController bool) {
		for _, h := range hosts {
			key := facts.KeyOf(h.Target)
			if _, done := seen[key]; done || !h.Dialable() || h.Role.IsController() != isController {
				continue
			}
			if isController {
				controllers.Add(1)
			}
			witness := isController && !asked
			asked = asked || witness
			group.Go(func() error {
				o, err := probe(ctx, links, h, func(ctx context.Context, conn remote.Conn) (facts.Observation, error) {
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
			view, err := probe(ctx, links, h, p.Cluster)
			if err != nil {
				continue
			}
			mu.Lock()
			o := out[facts.KeyOf(h.Target)]
			o.Cluster = view
			out[facts.KeyOf(h.Target)] = o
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
func witnesses(hosts []cluster.Host, seen facts.Snapshot) []cluster.Host {
	var serving, others []cluster.Host
	for _, h := range hosts {
		switch o := seen[facts.KeyOf(h.Target)]; {
		case !h.Dialable():
		case o.Cluster != nil:
			return nil
		case o.Host == nil || !h.Role.IsController():
		case o.Host.Engine.APIReady:
			serving = append(serving, h)
		case o.Host.Engine.Datastore != facts.NoDatastore:
			others = append(others, h)
		}
	}
	if len(serving) == 0 {
		// One whose etcd has quorum knows which members are up.
		if i := slices.IndexFunc(others, func(h cluster.Host) bool { return seen[facts.KeyOf(h.Target)].Host.Engine.EtcdHealthy }); i > 0 {
			return others[i:]
		}
		return others
	}
	return serving
}

func probe[T any](ctx context.Context, links *links, h cluster.Host, ask func(context.Context, remote.Conn) (T, error)) (answer T, err error) {
	conn, err := links.get(ctx, h)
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
