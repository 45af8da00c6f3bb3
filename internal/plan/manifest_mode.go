package plan

import (
	"cmp"
	"errors"
	"maps"
	"net/netip"
	"strings"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/record"
	"terraform-provider-cargoship/internal/survey"
)

func (a Applied) machine() *survey.Host {
	return &survey.Host{Arch: a.Arch, OS: a.OS, Systemd: true, Files: map[string]survey.File{}, Engine: survey.Engine{Joined: true}, Record: &record.Record{}}
}

// InManifestMode stands in for observing: it supposes each node to be healthy, and
// just as the last apply left it. The planner then works as it always does.
func InManifestMode(in Input, applied map[string]Applied) Input {
	in.Spec, in.ManifestMode, in.Seen = in.Spec.Public(), true, survey.Snapshot{}
	if !in.Memory.Exists() {
		return in
	}
	view := &survey.Cluster{UID: in.Memory.UID, Nodes: []survey.Node{}}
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
		o := survey.Observation{Err: errors.New("state does not say what was last applied to it; a plan with drift_detection = \"live\" compares it")}
		if a, ok := applied[r.NodeName]; ok {
			o = survey.Observation{Host: a.facts(in.Memory, *r), Cluster: view}
		}
		in.Seen[survey.KeyOf(h.Target)] = o
	}
	for i, r := range in.Memory.Hosts {
		view.Nodes = append(view.Nodes, applied[r.NodeName].node(r, !gone[r.NodeName]))
		if r.Role.IsController() {
			view.Members = append(view.Members, survey.Member{ID: uint64(i + 1), Name: r.NodeName, Address: r.PrivateAddress, Healthy: !gone[r.NodeName]})
		}
	}
	return in
}

func (a Applied) facts(memory cluster.Memory, r cluster.Remembered) *survey.Host {
	h, isController := a.machine(), r.Role.IsController()
	if ip, err := netip.ParseAddr(r.PrivateAddress); err == nil {
		h.Addresses = []survey.Address{{IP: ip}}
	}
	e := &h.Engine
	e.Version, _ = cluster.ParseVersion(a.Version) // it was written from a parsed one
	e.Distro, e.NodeName, e.CA = memory.Distro, r.NodeName, memory.CA
	e.Controller, e.APIReady, e.EtcdHealthy = isController, isController, isController
	h.Record = &record.Record{
		ClusterName: a.Cluster, ClusterUID: memory.UID, Created: true, State: record.Joined,
		NodeName: r.NodeName, PrivateAddress: r.PrivateAddress, Role: r.Role, Declared: a.Declared, Fixed: a.Fixed, Manifests: a.Manifests,
		Prepared: a.Prepared, SecondAddress: a.Second, Maintenance: a.Maintained,
	}
	for _, f := range a.Files {
		h.Files[f.Path] = survey.File{Mode: f.Mode, SHA256: f.Source, Keys: f.Keys}
		h.Record.Files = append(h.Record.Files, record.File{Kind: f.Kind, Path: f.Path, Source: f.Source})
	}
	return h
}

func (a Applied) node(r cluster.Remembered, ready bool) survey.Node {
	n := survey.Node{
		Name: r.NodeName, InternalIP: r.PrivateAddress, SecondIP: a.Second, Addresses: []string{r.PrivateAddress}, Ready: ready,
		Labels: map[string]string{}, Taints: a.Taints,
		Annotations: survey.Owning(a.Labels, a.Taints),
	}
	maps.Copy(n.Labels, a.Labels)
	if _, declared := n.Labels[survey.ControlPlaneLabel]; r.Role.IsController() && !declared {
		n.Labels[survey.ControlPlaneLabel] = ""
	}
	return n
}
