package plan

import (
	"io/fs"
	"maps"
	"slices"
	"strings"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/digest"
	"terraform-provider-cargoship/internal/distro"
	"terraform-provider-cargoship/internal/plan/drift"
	"terraform-provider-cargoship/internal/prepare"
	"terraform-provider-cargoship/internal/record"
)

// Applied is what the last apply left on a node, for plans that cannot reach
// it. It is stored in state, so it is rendered with stand-ins for all secrets.
type Applied struct {
	Arch       string               `json:"arch"`
	OS         string               `json:"os"`
	Version    string               `json:"version"`
	Cluster    string               `json:"cluster"`
	Second     string               `json:"secondAddress,omitempty"`
	Declared   string               `json:"declared,omitempty"`
	Files      []AppliedFile        `json:"files,omitempty"`
	Manifests  []record.Manifest    `json:"manifests,omitempty"`
	Fixed      []record.Setting     `json:"fixed,omitempty"`
	Prepared   []record.Preparation `json:"prepared,omitempty"`
	Maintained record.Maintenance   `json:"maintained,omitzero"`
	Labels     map[string]string    `json:"labels,omitempty"`
	Taints     []cluster.Taint      `json:"taints,omitempty"`
}

// AppliedFile is one of a node's files.
type AppliedFile struct {
	Path   string      `json:"path"`
	Kind   record.Kind `json:"kind"`
	Mode   fs.FileMode `json:"mode"`
	Source string      `json:"source"`
	// Keys let a plan name what changes in it.
	Keys map[string]string `json:"keys,omitempty"`
}

// Applied describes each node as it is once it has what the configuration asks
// for, by node name. Nodes that were not reached or not finished keep their prior entries.
func (f *Fleet) Applied(prior map[string]Applied) map[string]Applied {
	public := new(*f)
	public.Spec, public.ManifestMode = f.Spec.Public(), true
	if public = public.withPackage(); public.unrendered != nil {
		return nil // a plan without hosts then says that it has nothing to compare with
	}
	out, peers := map[string]Applied{}, f.peers(false)
	for _, h := range f.Hosts.Where(joined, not((*Host).Leaving)) {
		was, known := prior[h.NodeName]
		if known {
			out[h.NodeName] = was
		}
		if h.Facts == nil || f.unfinished(h) {
			continue
		}
		a := was
		a.Arch, a.OS, a.Version = h.Facts.Arch, strings.TrimSpace(h.Facts.OS+" "+h.Facts.OSLike), h.Facts.Engine.Version.String()
		a.Cluster, a.Labels, a.Taints, a.Second = f.Spec.Name, h.Labels, h.Taints, h.SecondAddress
		a.Maintained = h.maintained()
		n := public.NodeOf(h)
		n.Facts = a.machine()
		want, err := distro.Desire(f.Distro, n)
		if err != nil {
			continue
		}
		a.take(want, f.follows(h))
		a.Prepared = public.prepared(n, peers, was.Prepared)
		if f.follows(h) {
			a.Declared, a.Fixed = public.Spec.Declared(h.Host), f.Distro.Fixed(n)
		}
		out[h.NodeName] = a
	}
	return out
}

// WithObjects is applied with, in each manifest that was stored without its objects, those of the text that it was made from.
func WithObjects(applied map[string]Applied, texts map[string]string) map[string]Applied {
	sources, out := map[string]string{}, maps.Clone(applied)
	for _, text := range texts {
		sources[digest.Sum(text)] = text
	}
	for name, a := range applied {
		a.Manifests = slices.Clone(a.Manifests)
		for i, m := range a.Manifests {
			if text, known := sources[m.Source]; known && m.Objects == nil {
				a.Manifests[i].Objects, _ = cluster.Objects([]byte(text)) // it was applied
			}
		}
		out[name] = a
	}
	return out
}

// take notes the wanted manifests, and with all set the other files too.
func (a *Applied) take(want distro.Desired, all bool) {
	a.Files = slices.DeleteFunc(slices.Clone(a.Files), func(f AppliedFile) bool { return all || f.Kind == record.KindManifest })
	for _, f := range want.Files {
		if all || f.Kind == record.KindManifest {
			a.Files = append(a.Files, AppliedFile{f.Path, f.Kind, f.Mode, f.Source, drift.KeysOf(f)})
		}
	}
	a.Manifests = want.Manifests
}

// prepared is what a host's record lists once it has all that n asks for.
func (f *Fleet) prepared(n distro.Node, peers prepare.Peers, was []record.Preparation) []record.Preparation {
	var out []record.Preparation
	t := f.toPrepare(n, peers)
	for _, task := range f.Tasks {
		if need := task.Plan(t); need.Unknown {
			out = append(out, slices.DeleteFunc(slices.Clone(was), func(p record.Preparation) bool { return p.Task != task.Name() })...)
		} else if need.Digest != "" {
			out = append(out, record.Preparation{Task: task.Name(), Digest: need.Digest})
		}
	}
	return out
}
