package host

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/collection"
	"terraform-provider-cargoship/internal/record"
	"terraform-provider-cargoship/internal/remote"
	"terraform-provider-cargoship/internal/wait"
)

var (
	unknownKind = regexp.MustCompile(`no matches for kind|could not find the requested resource`)
	rejected    = regexp.MustCompile(`is invalid|error validating|error parsing|failed to create typed patch|unknown field|BadRequest` +
		`|[Rr]equest (?:entity|is) too large|RequestEntityTooLarge|message larger than max`)
	aboutSecret = regexp.MustCompile(`Kind=Secret\b|\b[Ss]ecrets? (?:\\?"|in version)`)
	complaint   = regexp.MustCompile(unknownKind.String() + "|" + rejected.String() +
		`|not found|is forbidden|is immutable|Too long|denied the request|connection refused`)
)

// ApplyManifest applies a placed manifest. An error that trying again will not cure is final.
func (m *Machine) ApplyManifest(ctx context.Context, path string) error {
	return m.applied(path, m.Do(ctx, "apply_manifest", path))
}

// ApplyParts is ApplyManifest for some of its objects.
func (m *Machine) ApplyParts(ctx context.Context, path string, parts []cluster.Part) error {
	return m.applied(path, m.Feed(ctx, slices.Concat(collection.Map(parts, cluster.Part.Text)...), "apply_manifest", "-"))
}

func (m *Machine) applied(path string, err error) error {
	if err == nil {
		return nil
	}
	failure := fmt.Errorf("applying %s: %w", path, m.discreet(path, err))
	if rejected.MatchString(err.Error()) {
		return wait.Final(failure)
	}
	return failure
}

// discreet withholds the API's answer where it is about a secret, since it may
// quote any part of the object in any form. Only its kind of complaint is kept.
func (m *Machine) discreet(path string, err error) error {
	exit, ok := errors.AsType[*remote.ExitError](err)
	if placed := m.Record.File(path); !ok || (placed == nil || !placed.Secret) && !aboutSecret.MatchString(exit.Stderr) {
		return err
	}
	return fmt.Errorf("kubectl failed (%s). Its answer may quote a secret, and is not shown; "+
		"to read it, apply that file on the host with kubectl apply --server-side --dry-run=server",
		cmp.Or(strings.Join(union(complaint.FindAllString(exit.Stderr, -1)), ", "), "no known cause"))
}

// DeleteObjects goes backwards, so that a resource goes before what it needs.
// The cluster has the last word on whether one of the manifests still holds an
// object: a packaged one is not read by the plan, and a name can be spelt in several ways.
func (m *Machine) DeleteObjects(ctx context.Context, objects []cluster.Object, manifests []record.Manifest) error {
	if len(objects) == 0 {
		return nil
	}
	var wanted []string
	for _, w := range manifests {
		out, err := m.ask(ctx, "asking the API", plain("object_ids", w.File))
		if unlessUnknownKind(err) != nil {
			return fmt.Errorf("finding the objects of %s: %w", w.File, m.discreet(w.File, err))
		}
		wanted = append(wanted, strings.Fields(out)...)
	}
	for _, o := range slices.Backward(objects) {
		if err := m.do(ctx, "deleting "+o.String(), plain("delete_object", string(o.Document()), strings.Join(wanted, " "))); unlessUnknownKind(err) != nil {
			return err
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

// ProtectReleases has Helm keep the data of these releases, should a new chart or new values lack it.
func (c *Cluster) ProtectReleases(ctx context.Context, releases []string) error {
	if len(releases) == 0 {
		return nil
	}
	data, err := c.Prober.Data(ctx, c.Leader.conn)
	if err != nil {
		return fmt.Errorf("looking for the data of its charts: %w", err)
	}
	for _, h := range data.Holders {
		if !slices.Contains(releases, h.Release) {
			continue
		}
		annotate := plain("kube", "annotate", "--overwrite", "-f", "-", "helm.sh/resource-policy=keep").fed(h.Document())
		if err := c.Leader.do(ctx, "telling Helm to keep "+h.String(), annotate); err != nil {
			return err
		}
	}
	return nil
}
