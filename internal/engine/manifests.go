package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/distro"
	"terraform-provider-cargoship/internal/record"
	"terraform-provider-cargoship/internal/remote"
)

// settleTimeout is how long a manifest may wait for something that another of
// its objects provides, such as a definition, a namespace or a webhook.
const settleTimeout = time.Minute

var (
	unknownKind = regexp.MustCompile(`no matches for kind|could not find the requested resource`)
	rejected    = regexp.MustCompile(`is invalid|error validating|error parsing|failed to create typed patch|unknown field|BadRequest`)
	aboutSecret = regexp.MustCompile(`Kind=Secret\b|\b[Ss]ecrets? (?:\\?"|in version)`)
	complaint   = regexp.MustCompile(unknownKind.String() + "|" + rejected.String() + `|not found|is forbidden|is immutable|Too long|denied the request|connection refused`)
)

// pendingManifests are those that the cluster does not have as they are wanted.
func (m *machine) pendingManifests() []record.Manifest {
	return keep(m.Want.Manifests, func(w record.Manifest) bool {
		applied := m.record.Manifest(w.File)
		return applied == nil || applied.Source != w.Source || m.differs(w.File)
	})
}

// applyManifests brings a controller's manifests up to date, and deletes the
// objects that the plan has named.
func (r *run) applyManifests(ctx context.Context, m *machine) error {
	if err := r.protectReleases(ctx, m); err != nil {
		return err
	}
	pending := m.pendingManifests()
	// Objects are recorded before they exist, so that a failure cannot orphan them.
	for _, w := range pending {
		if m.record.Manifest(w.File) == nil {
			m.record.Manifests = append(m.record.Manifests, record.Manifest{File: w.File, Packaged: w.Packaged})
		}
		entry := m.record.Manifest(w.File)
		entry.Source, entry.Objects = "", slices.Concat(entry.Objects, cluster.Without(w.Objects, entry.Objects))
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
	var paths []string
	for _, d := range dropped {
		if known := m.record.File(d.File); known != nil && known.Kind == record.KindManifest && r.Distro.Prunable(d.File) {
			paths = append(paths, d.File)
		}
	}
	if err := r.prune(ctx, m, paths); err != nil {
		return err
	}
	deleted, _ := r.Undeclared(m.Host)
	if err := r.deleteObjects(ctx, m, deleted); err != nil {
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
		hopeless := false
		pending = keep(pending, func(w record.Manifest) bool {
			err := m.sh.Do(ctx, "apply_manifest", w.File)
			if err != nil {
				hopeless = hopeless || rejected.MatchString(err.Error())
				failures = append(failures, fmt.Errorf("applying %s: %w", w.File, discreet(err, m.Want.File(w.File).Secret)))
			}
			return err != nil
		})
		if hopeless {
			return final{errors.Join(failures...)}
		}
		return errors.Join(failures...)
	})
}

// discreet withholds the API's answer where it is about a secret, since it may
// quote any part of the object in any form. Only its kind of complaint is kept.
func discreet(err error, secret bool) error {
	exit, ok := errors.AsType[*remote.ExitError](err)
	if !ok || !secret && !aboutSecret.MatchString(exit.Stderr) {
		return err
	}
	return fmt.Errorf("kubectl failed (%s). Its answer may quote a secret, and is not shown; to read it, apply that file on the host with kubectl apply --server-side --dry-run=server",
		cmp.Or(strings.Join(union(complaint.FindAllString(exit.Stderr, -1)), ", "), "no known cause"))
}

// deleteObjects goes backwards, so that a resource goes before what it needs. The
// cluster has the last word on whether a manifest still holds an object: a
// packaged one is not read here, and a name can be spelt in several ways.
func (r *run) deleteObjects(ctx context.Context, m *machine, objects []cluster.Object) error {
	if len(objects) == 0 {
		return nil
	}
	var wanted []string
	for _, w := range m.Want.Manifests {
		out, err := r.call(ctx, m, "object_ids", w.File)
		if err = unlessUnknownKind(err); err != nil {
			return fmt.Errorf("finding the objects of %s: %w", w.File, discreet(err, m.Want.File(w.File).Secret))
		}
		wanted = append(wanted, strings.Fields(string(out))...)
	}
	for _, o := range slices.Backward(objects) {
		if _, err := r.call(ctx, m, "delete_object", string(o.Document()), strings.Join(wanted, " ")); unlessUnknownKind(err) != nil {
			return fmt.Errorf("deleting %s: %w", o, err)
		}
	}
	return nil
}

// unlessUnknownKind forgives an object whose definition has gone, and it with that.
func unlessUnknownKind(err error) error {
	if exit, ok := errors.AsType[*remote.ExitError](err); ok && unknownKind.MatchString(exit.Stderr) {
		return nil
	}
	return err
}
