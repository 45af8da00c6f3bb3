package survey

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/collection"
	"terraform-provider-cargoship/internal/digest"
)

// Fingerprint is enough of a host's facts to tell that they have moved. It is
// stored in state, so it holds neither the content nor a hash of any file.
type Fingerprint struct {
	Observed bool `json:"observed"`
	// Settled is set when the host had nothing to repair, as far as can be told
	// without its configuration.
	Settled    bool   `json:"settled,omitempty"`
	Version    string `json:"version,omitempty"`
	Services   string `json:"services,omitempty"`
	Membership string `json:"membership,omitempty"`
	// Node covers the labels and taints that we set, the cordon and the version.
	Node string `json:"node,omitempty"`
	// Theirs covers those that people set. Automatic ones come and go, and are in neither.
	Theirs string `json:"theirs,omitempty"`
	// Drift names what the tasks that prepare a host have to repair.
	Drift string `json:"drift,omitempty"`
	// Missing names the objects of its manifests that have been deleted.
	Missing string `json:"missing,omitempty"`
	// Starting is set when the engine was coming up.
	Starting *Starting `json:"starting,omitempty"`
	// Files maps a path to its size, time and mode.
	Files map[string]string `json:"files,omitempty"`
}

// FingerprintOf sums up a host and its Node, either of which may be nil.
func FingerprintOf(h *Host, node *Node) Fingerprint {
	if h == nil {
		return Fingerprint{}
	}
	f := Fingerprint{
		Observed: true, Settled: h.Engine.Joined,
		Version:    h.Engine.Version.String(),
		Services:   digest.Spell(collection.Map(h.Engine.Services, Service.spelled)),
		Membership: fmt.Sprint(h.Engine.Joined, h.Engine.Datastore, h.Engine.NodeName),
		Starting:   startingOf(h),
		Files:      map[string]string{},
	}
	if h.Unsteady() {
		f.Services = "unsteady"
	} else {
		f.Membership += fmt.Sprint(" ", h.Engine.EtcdHealthy, h.Engine.APIReady)
	}
	for _, s := range h.Engine.Services {
		f.Settled = f.Settled && s.Active && s.Enabled
	}
	if r := h.Record; r != nil {
		f.Membership += fmt.Sprint(" ", r.State, r.ClusterUID, r.Pending)
		if r.Maintenance.Done {
			f.Membership += " " + r.Maintenance.ID
		}
		f.Settled = f.Settled && r.Pending == ""
		for _, known := range r.Files {
			f.Settled = f.Settled && h.Files[known.Path].SHA256 == known.SHA256
		}
	}
	for _, task := range slices.Sorted(maps.Keys(h.Reports)) {
		for _, what := range h.Reports[task].Drift {
			f.Drift, f.Settled = f.Drift+what+";", false
		}
	}
	for path, file := range h.Files {
		if !file.Examined {
			f.Files[path] = fmt.Sprintf("%d:%d:%o", file.Size, file.ModTime, file.Mode)
		}
	}
	if node != nil {
		version := node.Version.String()
		if h.Record != nil && h.Record.Pending != "" { // an interrupted upgrade may still be running
			version = ""
		}
		f.Node, f.Theirs = node.digest(Ours, digest.Spell(node.Cordoned, version)), node.digest(Theirs, "")
		f.Settled = f.Settled && !node.Cordoned
	}
	return f
}

func (n *Node) digest(origin Origin, more string) string {
	labels, taints := n.Marks(origin)
	slices.SortFunc(taints, func(a, b cluster.Taint) int { return strings.Compare(a.ID(), b.ID()) })
	spelled := collection.Map(taints, func(t cluster.Taint) string { return strings.TrimSuffix(t.Key+"="+t.Value, "=") + ":" + t.Effect })
	return digest.Sum(digest.Spell(labels, spelled) + more)[:12]
}

func (s Service) spelled() string { return digest.Fields(s.Name, s.Enabled, s.Active, s.Starting) }

// Moved names the first fact that differs in now, or returns "".
func (f Fingerprint) Moved(now Fingerprint) string {
	switch {
	case f.Observed != now.Observed:
		return "whether it answers"
	case f.Version != now.Version:
		return fmt.Sprintf("its engine version (%s, now %s)", f.Version, now.Version)
	case f.Services != now.Services:
		return "the state of its engine's services"
	case f.Membership != now.Membership:
		return "its membership of the cluster, or the health of its etcd or API server"
	case f.Drift != now.Drift:
		return "its kernel settings, firewall or other preparation"
	case f.Missing != now.Missing:
		return "which objects of its manifests exist"
	}
	for _, files := range []map[string]string{f.Files, now.Files} {
		for _, path := range slices.Sorted(maps.Keys(files)) {
			if f.Files[path] != now.Files[path] {
				return "the file " + path
			}
		}
	}
	if f.Node != now.Node || f.Theirs != now.Theirs {
		return "its Node's labels, taints, cordon or version"
	}
	return ""
}
