package plan

import (
	"maps"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/digest"
	"terraform-provider-cargoship/internal/problem"
	"terraform-provider-cargoship/internal/record"
	"terraform-provider-cargoship/internal/survey"
)

// emptyNamespace stands in a dry run for one that this apply makes. Every cluster has it, and keeps only leases there.
const emptyNamespace = "kube-node-lease"

// edited are the configuration's manifests whose text the leader has not applied, by entry.
func (f *Fleet) edited() map[string]string {
	var applied []record.Manifest
	if leader := f.Leader(); leader != nil && leader.Record() != nil {
		applied = leader.Record().Manifests
	}
	texts := map[string]string{}
	maps.Copy(texts, f.Spec.Manifests)
	maps.Copy(texts, f.Spec.SecretManifests)
	maps.DeleteFunc(texts, func(_, text string) bool {
		source := digest.Sum(text)
		return slices.ContainsFunc(applied, func(m record.Manifest) bool { return m.Source == source })
	})
	return texts
}

// incoming are the objects that the leader is about to apply, and opaque is set if the package brings more that a plan does not read.
func (f *Fleet) incoming() (objects []cluster.Object, opaque bool) {
	leader := f.Leader()
	added, changed := leader.unapplied()
	for _, m := range leader.Want.Manifests {
		if slices.Contains(added, m.File) || slices.Contains(changed, m.File) {
			objects, opaque = append(objects, m.Objects...), opaque || m.Objects == nil
		}
	}
	return objects, opaque
}

// drafts are the objects for a dry run.
func (f *Fleet) drafts() (drafts []survey.Draft) {
	texts := f.edited()
	if !f.serving() || f.restoration != nil || len(texts) == 0 {
		return nil
	}
	incoming, _ := f.incoming()
	for _, name := range slices.Sorted(maps.Keys(texts)) {
		for _, part := range cluster.Parts(texts[name]) {
			if f.makes(namespaceOf(part.Object), incoming) {
				part.Replace(emptyNamespace, "metadata", "namespace")
			}
			if !definesGroup(incoming, part.Group()) {
				drafts = append(drafts, survey.Draft{Manifest: name, Object: part.Object, Text: string(part.Text())})
			}
		}
	}
	return drafts
}

func (f *Fleet) makes(namespace cluster.Object, incoming []cluster.Object) bool {
	return slices.ContainsFunc(incoming, namespace.Same) && !f.Leader().hasApplied(namespace) || slices.ContainsFunc(f.missing, namespace.Same)
}

func namespaceOf(o cluster.Object) cluster.Object {
	return cluster.Object{APIVersion: "v1", Kind: "Namespace", Name: o.Namespace}
}

// definesGroup reports whether a definition in this API group is about to change, so that today's says nothing.
func definesGroup(incoming []cluster.Object, group string) bool {
	return slices.ContainsFunc(incoming, func(o cluster.Object) bool {
		_, defined, _ := strings.Cut(o.Name, ".")
		return o.Defines() && !o.ShapesChart() && defined == group && group != ""
	})
}

// checkManifests refuses the objects that the API would not take.
func checkManifests(f *Fleet) (found problem.List) {
	texts := f.edited()
	for _, name := range slices.Sorted(maps.Keys(texts)) {
		for _, o := range cluster.TooLarge(texts[name]) {
			found.Add(f.aboutObject(problem.ManifestRejected, name, o.Object, "it is over the limit of "+humanize.IBytes(uint64(o.Limit))).
				Advising("Split it, or bring its data in an image or a volume."))
		}
	}
	if len(found) > 0 {
		return found
	}
	for _, r := range f.Cluster.Rejections {
		declares := func(m record.Manifest) bool { return slices.ContainsFunc(m.Objects, namespaceOf(r.Object).Same) }
		if r.Ground == survey.NoNamespace && slices.ContainsFunc(f.Leader().Want.Manifests, declares) {
			continue
		}
		kind := problem.ManifestRejected
		if f.mayComeRight(r) {
			kind = problem.ManifestDoubted
		}
		found.Add(f.aboutObject(kind, r.Manifest, r.Object, strings.Join(r.Reasons, "; ")))
	}
	return found
}

// aboutObject points at no write-only attribute, since the CLI would quote its line.
func (f *Fleet) aboutObject(kind *problem.Kind, entry string, o cluster.Object, fault string) problem.Problem {
	if _, secret := f.Spec.SecretManifests[entry]; secret {
		return kind.New("%s, in manifests_wo[%q]: %s.", o, entry, fault).At("")
	}
	return kind.New("%s, in manifests[%q]: %s.", o, entry, fault)
}

// mayComeRight reports whether something else in this apply could change the API's mind.
func (f *Fleet) mayComeRight(r survey.Rejection) bool {
	incoming, opaque := f.incoming()
	installs := opaque || slices.ContainsFunc(incoming, cluster.Object.ShapesChart)
	custom := strings.Contains(r.Object.Group(), ".")
	// A new version or new flags can bring kinds and fields.
	serverChanges := f.Hosts.Any(controller, func(h *Host) bool { return h.Work.Restart && h.Work.Install })
	switch r.Ground {
	case survey.UnknownKind: // an operator may define it as it starts
		return serverChanges || custom && (installs || len(incoming) > 1)
	case survey.NoNamespace: // an operator may make that too
		return installs || slices.ContainsFunc(incoming, func(o cluster.Object) bool { return o.Group() == "apps" && o.Namespace != r.Object.Namespace })
	case survey.ByPolicy:
		return serverChanges || installs || len(incoming) > 1
	}
	return custom && installs || f.Hosts.Any(controller, func(h *Host) bool { return h.version().Minor < f.Version.Minor })
}
