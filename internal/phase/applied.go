package phase

import (
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"net/netip"
	"slices"
	"strings"

	"terraform-provider-cargoship/internal/bundle"
	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/distro"
	"terraform-provider-cargoship/internal/facts"
	"terraform-provider-cargoship/internal/record"
	"terraform-provider-cargoship/internal/yamldoc"
)

// Applied is what the last apply left on a node, for plans that cannot reach
// it. It is stored in state, so it is rendered with stand-ins for all secrets.
type Applied struct {
	Arch      string               `json:"arch"`
	OS        string               `json:"os"`
	Version   string               `json:"version"`
	Cluster   string               `json:"cluster"`
	Declared  string               `json:"declared,omitempty"`
	Files     []AppliedFile        `json:"files,omitempty"`
	Manifests []record.Manifest    `json:"manifests,omitempty"`
	Fixed     []record.Setting     `json:"fixed,omitempty"`
	Prepared  []record.Preparation `json:"prepared,omitempty"`
	Labels    map[string]string    `json:"labels,omitempty"`
	Taints    []cluster.Taint      `json:"taints,omitempty"`
}

// AppliedFile is one of a node's files.
type AppliedFile struct {
	Path   string      `json:"path"`
	Kind   record.Kind `json:"kind"`
	Mode   fs.FileMode `json:"mode"`
	Source string      `json:"source"`
}

// Applied describes each node as it is once it has what the configuration asks
// for, by node name. Nodes that were not reached, and those whose keys are in
// unfinished, keep their prior entries.
func (v *View) Applied(prior map[string]Applied, unfinished []string) map[string]Applied {
	public := *v
	public.Spec, public.Imagined = v.Spec.Public(), true
	var err error
	if v.Package != nil {
		if public.Package, err = v.Package.Render(public.inputs()); err != nil {
			return nil // a plan without hosts then says that it has nothing to compare with
		}
	}
	out, peers := map[string]Applied{}, v.peers(false)
	for _, h := range v.Hosts.Where(joined, not((*Host).Leaving)) {
		was, known := prior[h.NodeName]
		if known {
			out[h.NodeName] = was
		}
		if h.Facts == nil || slices.Contains(unfinished, h.Key) {
			continue
		}
		a := was
		a.Arch, a.OS, a.Version = h.Facts.Arch, strings.TrimSpace(h.Facts.OS+" "+h.Facts.OSLike), h.Facts.Engine.Version.String()
		a.Cluster, a.Labels, a.Taints = v.Spec.Name, h.Labels, h.Taints
		n := public.NodeOf(h)
		n.Facts = a.machine()
		want, err := distro.Desire(v.Distro, n)
		if err != nil {
			continue
		}
		a.take(want, v.Follows(h))
		a.Prepared = public.prepared(n, peers, was.Prepared)
		if v.Follows(h) {
			a.Declared, a.Fixed = public.Declared(h), v.Distro.Fixed(n)
		}
		out[h.NodeName] = a
	}
	return out
}

// NameObjects gives the manifests that were stored without their objects those
// of the texts that they were made from.
func (a Applied) NameObjects(texts map[string]string) {
	for i, m := range a.Manifests {
		for _, text := range texts {
			if m.Objects == nil && m.Source == facts.Digest([]byte(text)) {
				a.Manifests[i].Objects, _ = cluster.Objects([]byte(text)) // it was applied
			}
		}
	}
}

// take notes the wanted manifests, and with all set the other files too.
func (a *Applied) take(want distro.Desired, all bool) {
	a.Files = slices.DeleteFunc(slices.Clone(a.Files), func(f AppliedFile) bool { return all || f.Kind == record.KindManifest })
	for _, f := range want.Files {
		if all || f.Kind == record.KindManifest {
			a.Files = append(a.Files, AppliedFile{f.Path, f.Kind, f.Mode, f.Source})
		}
	}
	a.Manifests = want.Manifests
}

func (v *View) inputs() bundle.Inputs {
	return bundle.Inputs{Values: []yamldoc.Map{v.Spec.Values, v.Spec.SecretValues}, LoadBalancer: v.Spec.APIHost(), Unchecked: v.Imagined && v.Spec.SecretValues != nil}
}

func (a Applied) machine() *facts.Host {
	return &facts.Host{Arch: a.Arch, OS: a.OS, Systemd: true, Files: map[string]facts.File{}, Engine: facts.Engine{Joined: true}, Record: &record.Record{}}
}

// Imagine stands in for observing: it supposes each node to be healthy, and
// just as the last apply left it. The planner then works as it always does.
func Imagine(in Input, applied map[string]Applied) Input {
	in.Spec, in.Imagined, in.Seen = in.Spec.Public(), true, facts.Snapshot{}
	if !in.Memory.Exists() {
		return in
	}
	view := &facts.Cluster{UID: in.Memory.UID, Nodes: []facts.Node{}}
	known, gone := in.Memory.Recall(in.Spec.Hosts), map[string]bool{}
	// Machines are supposed to be where they were, whatever entry points there now.
	occupants := map[string]*cluster.Remembered{}
	for _, h := range in.Spec.Hosts {
		if r := known[h.Key]; r != nil {
			gone[r.NodeName] = h.State == cluster.Lost || h.Replaced
		}
	}
	for i, r := range in.Memory.Hosts {
		if !gone[r.NodeName] {
			occupants[strings.ToLower(r.Place)] = &in.Memory.Hosts[i]
		}
	}
	for _, h := range in.Spec.Hosts {
		r := known[h.Key]
		if r == nil {
			continue
		}
		if !h.Dialable() || h.Replaced {
			continue
		}
		r = cmp.Or(occupants[strings.ToLower(h.Place())], r)
		o := facts.Observation{Err: errors.New("state does not say what was last applied to it; a plan with drift_detection = \"live\" compares it")}
		if a, ok := applied[r.NodeName]; ok {
			o = facts.Observation{Host: a.imagine(in.Memory, *r), Cluster: view}
		}
		in.Seen[facts.KeyOf(h.Target)] = o
	}
	for i, r := range in.Memory.Hosts {
		view.Nodes = append(view.Nodes, applied[r.NodeName].node(r, !gone[r.NodeName]))
		if r.Role.IsController() {
			view.Members = append(view.Members, facts.Member{ID: uint64(i + 1), Name: r.NodeName, Address: r.PrivateAddress, Healthy: !gone[r.NodeName]})
		}
	}
	return in
}

func (a Applied) imagine(memory cluster.Memory, r cluster.Remembered) *facts.Host {
	h, isController := a.machine(), r.Role.IsController()
	if ip, err := netip.ParseAddr(r.PrivateAddress); err == nil {
		h.Addresses = []facts.Address{{IP: ip}}
	}
	e := &h.Engine
	e.Version, _ = cluster.ParseVersion(a.Version) // it was written from a parsed one
	e.Distro, e.NodeName, e.CA = memory.Distro, r.NodeName, memory.CA
	e.Controller, e.APIReady, e.EtcdHealthy = isController, isController, isController
	h.Record = &record.Record{
		ClusterName: a.Cluster, ClusterUID: memory.UID, Created: true, State: record.Joined,
		NodeName: r.NodeName, PrivateAddress: r.PrivateAddress, Role: r.Role, Declared: a.Declared, Fixed: a.Fixed, Manifests: a.Manifests,
		Prepared: a.Prepared,
	}
	for _, f := range a.Files {
		h.Files[f.Path] = facts.File{Mode: f.Mode, SHA256: f.Source}
		h.Record.Files = append(h.Record.Files, record.File{Kind: f.Kind, Path: f.Path, Source: f.Source})
	}
	return h
}

func (a Applied) node(r cluster.Remembered, ready bool) facts.Node {
	var taints []string
	for _, t := range a.Taints {
		taints = append(taints, t.ID())
	}
	n := facts.Node{
		Name: r.NodeName, InternalIP: r.PrivateAddress, Addresses: []string{r.PrivateAddress}, Ready: ready,
		Labels: map[string]string{}, Taints: a.Taints,
		Annotations: map[string]string{
			facts.OwnedLabels: strings.Join(slices.Sorted(maps.Keys(a.Labels)), " "), facts.OwnedTaints: strings.Join(taints, " "),
		},
	}
	maps.Copy(n.Labels, a.Labels)
	if _, declared := n.Labels[facts.ControlPlaneLabel]; r.Role.IsController() && !declared {
		n.Labels[facts.ControlPlaneLabel] = ""
	}
	return n
}
