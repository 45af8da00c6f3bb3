package engine

import (
	"context"
	"fmt"
	"maps"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/distro"
	"terraform-provider-cargoship/internal/facts"
	"terraform-provider-cargoship/internal/phase"
	"terraform-provider-cargoship/internal/record"
	"terraform-provider-cargoship/internal/remote"
)

// Examine looks on adopted hosts for the files that a package would place there
// for the first time, and asks where the cluster keeps data if the plan deletes
// anything. It changes nothing, and otherwise dials no host.
func (e Engine) Examine(ctx context.Context, in phase.Input) facts.Snapshot {
	links := e.newLinks()
	defer links.close()
	return e.examine(ctx, links, in)
}

func (e Engine) examine(ctx context.Context, links *links, in phase.Input) facts.Snapshot {
	in, err := withDistro(in)
	if err != nil {
		return in.Seen // the plan reports it
	}
	var (
		p, unseen = prober(), phase.Unseen(in)
		out       = maps.Clone(in.Seen)
		mu        sync.Mutex
		group     errgroup.Group
	)
	group.SetLimit(e.limit())
	for _, h := range keep(in.Spec.Hosts, func(h cluster.Host) bool { return len(unseen[h.Key]) > 0 }) {
		group.Go(func() error {
			o := in.Seen[facts.KeyOf(h.Target)]
			o.Host, o.Err = probe(ctx, links, h, func(ctx context.Context, conn remote.Conn) (*facts.Host, error) {
				return p.Examine(ctx, conn, o.Host, unseen[h.Key])
			})
			mu.Lock()
			defer mu.Unlock()
			out[facts.KeyOf(h.Target)] = o
			return nil
		})
	}
	_ = group.Wait() // failures are in the observations
	if in.Seen = out; phase.AsksForData(in) {
		addData(ctx, links, in.Spec.Hosts, out)
	}
	return out
}

// Describe says what a node's own files tell of its cluster.
func Describe(h *facts.Host) distro.Description {
	if d := distroNamed(h.Engine.Distro); d != nil {
		return d.Describe(h)
	}
	return distro.Description{}
}

// beginRemoval marks a host as leaving. An adopted one first gets a list of the
// engine's files and packages, since we placed few or none of them.
func (r *run) beginRemoval(ctx context.Context, m *machine) error {
	if m.record.Adopted && m.record.State != record.Removing {
		out, err := r.call(ctx, m, "survey_install")
		if err != nil {
			return fmt.Errorf("listing the engine's files: %w", err)
		}
		for line := range strings.Lines(string(out)) {
			if kind, name, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " "); kind == "file" {
				m.record.Found = union(m.record.Found, []string{name})
			} else {
				m.record.Method, m.record.Packages = kind, union(m.record.Packages, []string{name})
			}
		}
	}
	return r.enter(ctx, m, record.Removing)
}

// shareUploads keeps the cargoship CLI's list of uploaded files true, on a host that has one.
func (r *run) shareUploads(ctx context.Context, m *machine, placed []distro.File) error {
	if !m.record.Adopted {
		return nil
	}
	var args []string
	for _, f := range keep(placed, func(f distro.File) bool { return f.Packaged != nil }) {
		category := string(f.Kind)
		if f.Kind == record.KindPackage {
			category = string(record.KindEngine)
		}
		args = append(args, category, f.Path)
	}
	_, err := r.call(ctx, m, "share_uploads", args...)
	return err
}
