package kubeadm

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"terraform-provider-cargoship/internal/distro"
	"terraform-provider-cargoship/internal/facts"
	"terraform-provider-cargoship/internal/systemd"
	"terraform-provider-cargoship/internal/yamldoc"
)

const (
	// adoptedConfigFile leaves configFile to whoever made the cluster.
	adoptedConfigFile = etc + "/cargoship-kubeadm.yaml"
	// kubeadm rewrites the originals of these two from our files.
	clusterHeritage = distro.HeritageDir + "/kubeadm.yaml"
	kubeletHeritage = distro.HeritageDir + "/kubelet.yaml"
	kubeletFlags    = "KUBELET_KUBEADM_ARGS"
)

// heritage is how an inherited cluster was set up. It lies under all that is declared.
type heritage struct {
	// cluster and kubelet are the cluster's, and are known on controllers.
	cluster, kubelet yamldoc.Map
	// node is the kubelet configuration of an adopted host.
	node yamldoc.Map
}

func heritageOf(n distro.Node) heritage {
	var h heritage
	if !n.Inherited() {
		return h
	}
	if n.Facts.Adopted() {
		h.node, _ = yamldoc.Parse(firstContent(n.Facts, kubeletHeritage, kubeletFile)) // unreadable is as good as empty
	}
	if n.Host.Role.IsController() {
		if h.cluster, h.kubelet = storedOn(n.Facts); h.cluster == nil {
			h.cluster, h.kubelet = storedOn(n.Leader)
		}
	}
	return h
}

func firstContent(h *facts.Host, files ...string) []byte {
	for _, file := range files {
		if content := h.Files[file].Content; content != nil {
			return content
		}
	}
	return nil
}

// storedOn reads the cluster's configuration as a controller first found it.
func storedOn(h *facts.Host) (clusterDoc, kubeletDoc yamldoc.Map) {
	if h == nil {
		return nil, nil
	}
	text := h.Files[clusterHeritage].Content
	if text == nil {
		text = h.Engine.Stored
	}
	docs, _ := yamldoc.ParseAll(text) // Check refuses a cluster whose configuration is not there
	for _, doc := range docs {
		switch doc["kind"] {
		case "ClusterConfiguration":
			clusterDoc = modernised(doc)
		case "KubeletConfiguration":
			kubeletDoc = doc
		}
	}
	return clusterDoc, kubeletDoc
}

// components pairs each section of a ClusterConfiguration with its static pod.
func components() [][2]string {
	return [][2]string{
		{"apiServer", "kube-apiserver"}, {"controllerManager", "kube-controller-manager"}, {"scheduler", "kube-scheduler"}, {"etcd.local", "etcd"},
	}
}

func section(config yamldoc.Map, name string) yamldoc.Map {
	m, _ := yamldoc.Get(config, strings.Split(name, ".")...).(yamldoc.Map)
	return m
}

// modernised turns a ClusterConfiguration of v1beta3 into one of ours.
func modernised(config yamldoc.Map) yamldoc.Map {
	config["apiVersion"] = apiVersion
	delete(section(config, "apiServer"), "timeoutForControlPlane")
	for _, c := range components() {
		if args, isMap := section(config, c[0])["extraArgs"].(yamldoc.Map); isMap {
			var list []any
			for _, name := range slices.Sorted(maps.Keys(args)) {
				list = append(list, yamldoc.Map{"name": name, "value": fmt.Sprint(args[name])})
			}
			section(config, c[0])["extraArgs"] = list
		}
	}
	return config
}

// over lays a declared ClusterConfiguration over the one that was found. Their
// flags, volumes, variables and names add up, and a declared one wins by name.
func (h heritage) over(declared yamldoc.Map) yamldoc.Map {
	merged := yamldoc.Merge(h.cluster, declared)
	name := func(item any) any {
		if entry, ok := item.(yamldoc.Map); ok {
			return fmt.Sprint(entry["name"])
		}
		return fmt.Sprint(item)
	}
	for _, c := range components() {
		for key, value := range section(declared, c[0]) {
			ours, _ := value.([]any)
			found, _ := section(h.cluster, c[0])[key].([]any)
			if len(found) == 0 || ours == nil {
				continue
			}
			list := slices.DeleteFunc(slices.Clone(found), func(item any) bool {
				return slices.ContainsFunc(ours, func(o any) bool { return name(o) == name(item) }) && !slices.ContainsFunc(ours, func(o any) bool { return satisfies(item, o) })
			})
			for _, item := range ours {
				if !slices.ContainsFunc(list, func(kept any) bool { return satisfies(kept, item) }) {
					list = append(list, item)
				}
			}
			section(merged, c[0])[key] = list
		}
	}
	return merged
}

// restating lays declared kubelet fields over found ones, and keeps the
// spelling of those that mean the same already.
func restating(found, declared yamldoc.Map) yamldoc.Map {
	if found == nil {
		return declared
	}
	differing := maps.Clone(declared)
	maps.DeleteFunc(differing, func(key string, value any) bool { return satisfies(found[key], value) })
	return yamldoc.Merge(found, differing)
}

// foundKubeletArgs are the flags that an adopted host's kubelet was joined with.
// kubeadm writes them anew on a controller, and adds some by itself.
func foundKubeletArgs(h *facts.Host) []arg {
	service, _ := distro.Service(h) // Check refuses a unit that cannot be read
	service.Words = []string{"$" + kubeletFlags}
	var args []arg
	for _, f := range systemd.Flags(service.Command()) {
		if !slices.Contains([]string{"", "container-runtime-endpoint", "pod-infra-container-image", "hostname-override"}, f.Name) {
			args = append(args, arg{f.Name, f.Value})
		}
	}
	slices.SortStableFunc(args, func(a, b arg) int { return strings.Compare(a.Name, b.Name) })
	return args
}

// podFlag is the value of a flag in a static pod's manifest.
func podFlag(n distro.Node, component, name string) string {
	command, _ := podCommand(n, component)
	for _, f := range systemd.Flags(command) {
		if f.Name == name {
			return f.Value
		}
	}
	return ""
}

// Describe implements distro.Distro.
func (Distro) Describe(h *facts.Host) distro.Description {
	config, _ := storedOn(h)
	if docs, _ := yamldoc.ParseAll(h.Files[configFile].Content); config == nil && len(docs) > 1 {
		config = docs[1]
	}
	endpoint, _ := config["controlPlaneEndpoint"].(string)
	name, _ := config["clusterName"].(string)
	return distro.Description{Name: cmp.Or(name, "kubernetes"), Endpoint: endpoint, ControllerTaint: facts.ControlPlaneLabel}
}
