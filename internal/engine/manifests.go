package engine

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"time"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/distro"
	"terraform-provider-cargoship/internal/record"
	"terraform-provider-cargoship/internal/remote"
	"terraform-provider-cargoship/internal/yamldoc"
)

// settleTimeout is how long a manifest may wait for something that another of
// its objects provides, such as a definition, a namespace or a webhook.
const settleTimeout = time.Minute

var (
	unknownKind = regexp.MustCompile(`no matches for kind|could not find the requested resource`)
	rejected    = regexp.MustCompile(`is invalid|error validating|error parsing|failed to create typed patch|unknown field|BadRequest`)
)

// applyManifests brings a controller's manifests up to date, and deletes the
// objects that none of them declares any more.
func (r *run) applyManifests(ctx context.Context, m *machine) error {
	pending := keep(m.Want.Manifests, func(w record.Manifest) bool {
		applied := m.record.Manifest(w.File)
		return applied == nil || applied.Source != w.Source || m.differs(w.File)
	})
	// Objects are recorded before they exist, so that a failure cannot orphan them.
	for _, w := range pending {
		if m.record.Manifest(w.File) == nil {
			m.record.Manifests = append(m.record.Manifests, record.Manifest{File: w.File, Packaged: w.Packaged})
		}
		entry := m.record.Manifest(w.File)
		entry.Source, entry.Objects = "", slices.Concat(entry.Objects, without(w.Objects, entry.Objects))
	}
	files := keep(m.Want.Files, func(f distro.File) bool { return f.Kind == record.KindManifest && m.differs(f.Path) })
	if err := r.claim(ctx, m, files); err != nil {
		return err
	}
	if err := r.place(ctx, m, files); err != nil {
		return err
	}
	if err := r.applyAll(ctx, m, pending); err != nil {
		return err
	}

	dropped := r.Dropped(m.Host)
	var had, wanted []cluster.Object
	var paths []string
	for _, d := range dropped {
		had = append(had, d.Objects...)
		if known := m.record.File(d.File); known != nil && known.Kind == record.KindManifest && r.Distro.Prunable(d.File) {
			paths = append(paths, d.File)
		}
	}
	for _, w := range m.Want.Manifests {
		had, wanted = append(had, m.record.Manifest(w.File).Objects...), append(wanted, w.Objects...)
	}
	if err := r.prune(ctx, m, paths); err != nil {
		return err
	}
	if err := r.deleteObjects(ctx, m, without(had, wanted)); err != nil {
		return err
	}
	m.record.Manifests = slices.DeleteFunc(m.record.Manifests, func(x record.Manifest) bool {
		return slices.ContainsFunc(dropped, func(d record.Manifest) bool { return d.File == x.File })
	})
	for _, w := range m.Want.Manifests {
		*m.record.Manifest(w.File) = w
	}
	return r.save(ctx, m)
}

// applyAll tries the manifests in order and then again those that failed, so
// that one may depend on a later one.
func (r *run) applyAll(ctx context.Context, m *machine, pending []record.Manifest) error {
	return poll(ctx, min(settleTimeout, r.Spec.Timeout), func(ctx context.Context) error {
		var failures []error
		pending = keep(pending, func(w record.Manifest) bool {
			err := m.sh.Do(ctx, "apply_manifest", w.File)
			if err != nil {
				failures = append(failures, fmt.Errorf("applying %s: %w", w.File, err))
			}
			return err != nil
		})
		if err := errors.Join(failures...); err == nil || !rejected.MatchString(err.Error()) {
			return err
		}
		return final{errors.Join(failures...)}
	})
}

// deleteObjects goes backwards, so that a resource goes before its definition.
func (r *run) deleteObjects(ctx context.Context, m *machine, objects []cluster.Object) error {
	for _, o := range slices.Backward(objects) {
		body, err := json.Marshal(yamldoc.Map{
			"apiVersion": o.APIVersion, "kind": o.Kind, "metadata": yamldoc.Map{"name": o.Name, "namespace": o.Namespace},
		})
		if err != nil {
			return err
		}
		err = r.bounded(ctx, func(ctx context.Context) error {
			return m.sh.Feed(ctx, body, "kube", "delete", "--ignore-not-found", "--wait=false", "-f", "-")
		})
		if exit, ok := errors.AsType[*remote.ExitError](err); err != nil && (!ok || !unknownKind.MatchString(exit.Stderr)) {
			return fmt.Errorf("deleting %s %s: %w", o.Kind, o.Name, err)
		}
	}
	return nil
}

func without(objects, others []cluster.Object) []cluster.Object {
	return keep(objects, func(o cluster.Object) bool { return !slices.ContainsFunc(others, o.Same) })
}
