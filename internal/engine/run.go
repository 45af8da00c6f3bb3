package engine

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/singleflight"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/distro"
	"terraform-provider-cargoship/internal/drift"
	"terraform-provider-cargoship/internal/facts"
	"terraform-provider-cargoship/internal/phase"
	"terraform-provider-cargoship/internal/record"
	"terraform-provider-cargoship/internal/remote"
	"terraform-provider-cargoship/internal/step"
)

// run executes one plan.
type run struct {
	*phase.View
	engine   Engine
	links    *links
	events   func(step.Event)
	machines map[string]*machine
	leader   *machine
	// uid is the cluster's, once it exists.
	uid string

	nodeList singleflight.Group

	// warnings are those that only doing the steps brings out.
	warnings   cluster.Problems
	warningsMu sync.Mutex
}

// machine is a host during a run. Only one step acts on it at a time.
type machine struct {
	*phase.Host
	conn     remote.Conn
	sh       distro.Shell
	record   *record.Record
	uploaded atomic.Int64
	// version is that of the engine on its disk.
	version cluster.Version
	// removed is set once it is out of the cluster for good.
	removed bool
	// protected is set once Helm has been told to keep the data of its changed charts.
	protected bool
}

// differs reports whether the plan found a file to be not as it should.
func (m *machine) differs(path string) bool {
	return slices.ContainsFunc(m.Files, func(f drift.File) bool { return f.Want.Path == path })
}

func (e Engine) newRun(plan *phase.Plan, links *links, events func(step.Event)) *run {
	r := &run{
		View: plan.View, engine: e, links: links, events: events,
		machines: map[string]*machine{}, uid: plan.View.UID,
	}
	for _, h := range r.Hosts {
		m := &machine{Host: h}
		if h.Facts != nil {
			m.conn, m.record, m.version = links.open(h.Key), r.recordOf(h), h.Facts.Engine.Version
			m.sh = distro.NewShell(m.conn, r.Distro, filesScript, adoptScript)
		}
		r.machines[h.Key] = m
		if h == r.Leader {
			r.leader = m
		}
	}
	return r
}

func (r *run) warn(m *machine, summary, detail string) {
	r.warningsMu.Lock()
	defer r.warningsMu.Unlock()
	r.warnings.Addf(m.Key, summary, "%s", detail)
}

// bounded makes one call within the cluster's timeout.
func (r *run) bounded(ctx context.Context, call func(context.Context) error) error {
	return within(ctx, r.Spec.Timeout, call)
}

// call runs one shell function on a host, within the cluster's timeout.
func (r *run) call(ctx context.Context, m *machine, function string, args ...string) (out []byte, err error) {
	err = r.bounded(ctx, func(ctx context.Context) error {
		out, err = m.sh.Output(ctx, function, args...)
		return err
	})
	return out, err
}

// review observes again the hosts that the run may have changed. One that no
// longer answers keeps the facts it had.
func (r *run) review(ctx context.Context) *phase.View {
	in, unseen, spec := r.Input, facts.Snapshot{}, *r.Spec
	in.Spec, spec.Hosts = &spec, slices.Clone(spec.Hosts)
	for i := range spec.Hosts {
		spec.Hosts[i].Removed = spec.Hosts[i].Removed || r.machines[spec.Hosts[i].Key].removed
	}
	for key, o := range in.Seen {
		if o.Host == nil {
			unseen[key] = o
		}
	}
	if ctx.Err() == nil {
		in.Seen = r.engine.observe(ctx, r.links, spec.Hosts, unseen)
	}
	for key, o := range in.Seen {
		if o.Host == nil {
			in.Seen[key] = r.Seen[key]
		}
	}
	v := phase.Survey(in)
	v.Version, v.UID = r.Version, r.uid
	return v
}

func (r *run) credentials(ctx context.Context) (distro.Credentials, error) {
	text, err := r.call(ctx, r.leader, "admin_kubeconfig")
	if err != nil {
		return distro.Credentials{}, fmt.Errorf("reading the admin kubeconfig on %s: %w", r.leader.Key, err)
	}
	c, err := distro.ParseKubeconfig(text)
	c.Server = r.Spec.Endpoint()
	return c, err
}
