package engine

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/facts"
	"terraform-provider-cargoship/internal/record"
)

// addData asks the controller that told of the cluster where it keeps data.
// If it does not say, the plan refuses whatever depends on that.
func addData(ctx context.Context, links *links, hosts []cluster.Host, seen facts.Snapshot) {
	for _, h := range keep(hosts, cluster.Host.Dialable) {
		if o := seen[facts.KeyOf(h.Target)]; o.Cluster != nil && o.Cluster.Nodes != nil {
			told := *o.Cluster
			told.Data, _ = probe(ctx, links, h, prober().Data)
			o.Cluster = &told
			seen[facts.KeyOf(h.Target)] = o
			return
		}
	}
}

// Claims lists the bound claims with data on a node's own disks: those whose
// data an uninstall wipes, and the rest. It only reads, and ok is false if no
// controller of the cluster with this UID told.
func (e Engine) Claims(ctx context.Context, hosts []cluster.Host, uid string) (wiped, left []string, ok bool) {
	links := e.newLinks()
	defer links.close()
	seen := e.observe(ctx, links, hosts, nil)
	addData(ctx, links, hosts, seen)
	var told facts.Cluster
	var directories []string
	for _, o := range seen {
		if o.Cluster != nil && o.Cluster.UID == uid {
			told = *o.Cluster
		}
		if o.Host != nil && o.Host.Record != nil {
			directories = union(directories, o.Host.Record.Directories)
		} else if o.Host != nil && o.Host.Engine.DataDir != "" {
			directories = union(directories, []string{o.Host.Engine.DataDir})
		}
	}
	if told.Data == nil {
		return nil, nil, false
	}
	for _, v := range keep(told.Data.Volumes, func(v facts.Volume) bool { return v.Claim != "" }) {
		if below(v.Path, directories) {
			wiped = append(wiped, v.Claim)
		} else if v.Path != "" || slices.ContainsFunc(told.Nodes, func(n facts.Node) bool { return v.LivesOn(&n) }) {
			left = append(left, v.Claim)
		}
	}
	return union(wiped), union(left), true
}

func below(path string, directories []string) bool {
	return slices.ContainsFunc(directories, func(dir string) bool { return strings.HasPrefix(path, dir+"/") })
}

// spareVolumes notes in a leaving host's record the volume data that its wipe
// must leave, so that the run which finishes the removal leaves it too.
func (r *run) spareVolumes(ctx context.Context, m *machine) error {
	out, err := r.call(ctx, m, "occupied", r.VolumePaths(m.Host)...)
	if err != nil {
		return fmt.Errorf("looking for volume data: %w", err)
	}
	m.record.Volumes = union(m.record.Volumes, strings.FieldsFunc(string(out), func(r rune) bool { return r == '\n' }))
	if inside := keep(m.record.Volumes, func(path string) bool { return below(path, m.record.Directories) }); len(inside) > 0 {
		r.warn(m, "Volume data stays on the host", "its removal leaves "+strings.Join(inside, ", ")+". Delete that yourself once it is no longer needed.")
	}
	return nil
}

// protectReleases has Helm keep the data of the releases that a controller's
// manifests are about to upgrade, should the new chart or values lack it.
func (r *run) protectReleases(ctx context.Context, m *machine) error {
	var releases []string
	for _, w := range slices.Concat(m.pendingManifests(), r.Dropped(m.Host)) {
		for _, o := range keep(slices.Concat(w.Objects, appliedObjects(m.record, w.File)), cluster.Object.ShapesChart) {
			releases = append(releases, o.Name)
		}
	}
	if len(releases) == 0 || !m.Joined || m.protected {
		return nil
	}
	data, err := prober().Data(ctx, r.leader.conn)
	if err != nil {
		return fmt.Errorf("looking for the data of its charts: %w", err)
	}
	for _, h := range keep(data.Holders, func(h facts.Holder) bool { return slices.Contains(releases, h.Release) }) {
		err := r.bounded(ctx, func(ctx context.Context) error {
			return r.leader.sh.Feed(ctx, h.Document(), "kube", "annotate", "--overwrite", "-f", "-", "helm.sh/resource-policy=keep")
		})
		if err != nil {
			return fmt.Errorf("telling Helm to keep %s: %w", h.Object, err)
		}
	}
	m.protected = true
	return nil
}

func appliedObjects(r *record.Record, file string) []cluster.Object {
	if applied := r.Manifest(file); applied != nil {
		return applied.Objects
	}
	return nil
}
