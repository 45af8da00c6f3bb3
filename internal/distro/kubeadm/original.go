package kubeadm

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"terraform-provider-cargoship/internal/distro"
	"terraform-provider-cargoship/internal/survey"
	"terraform-provider-cargoship/internal/systemd"
	"terraform-provider-cargoship/internal/yamldoc"
)

const (
	// adoptedConfigFile leaves configFile to whoever made the cluster.
	adoptedConfigFile = etc + "/cargoship-kubeadm.yaml"
	// These two are copies, since kubeadm rewrites its own from our files.
	originalClusterFile = distro.OriginalDir + "/kubeadm.yaml"
	originalKubeletFile = distro.OriginalDir + "/kubelet.yaml"
	kubeletFlags        = "KUBELET_KUBEADM_ARGS"
)

// originals are how an adopted cluster was set up. They lie under all that is declared.
type originals struct {
	// cluster and kubelet are the cluster's, and are known on controllers.
	cluster, kubelet yamldoc.Map
	// node is the kubelet configuration of an adopted host.
	node yamldoc.Map
}

func originalsOf(n distro.Node) originals {
	var h originals
	if !n.ClusterAdopted() {
		return h
	}
	if n.Facts.Adopted() {
		text := n.Facts.Files[originalKubeletFile].Content
		if text == nil {
			text = n.Facts.Files[kubeletFile].Content
		}
		h.node, _ = yamldoc.Parse(text) // unreadable is as good as empty
	}
	if n.Host.Role.IsController() {
		if h.cluster, h.kubelet = storedOn(n.Facts); h.cluster == nil {
			h.cluster, h.kubelet = storedOn(n.Leader)
		}
	}
	return h
}

// storedOn reads the cluster's original configuration from a controller.
func storedOn(h *survey.Host) (clusterDoc, kubeletDoc yamldoc.Map) {
	if h == nil {
		return nil, nil
	}
	text := h.Files[originalClusterFile].Content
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

// modernised turns a ClusterConfiguration of v1beta3 into one of ours.
func modernised(config yamldoc.Map) yamldoc.Map {
	config["apiVersion"] = apiVersion
	delete(section(config, "apiServer"), "timeoutForControlPlane")
	for _, c := range components() {
		if args, isMap := section(config, c.section)["extraArgs"].(yamldoc.Map); isMap {
			var list []any
			for _, name := range slices.Sorted(maps.Keys(args)) {
				list = append(list, yamldoc.Map{"name": name, "value": fmt.Sprint(args[name])})
			}
			section(config, c.section)["extraArgs"] = list
		}
	}
	return config
}

// over lays a declared ClusterConfiguration over the original. Their
// flags, volumes, variables and names add up, and a declared one wins by name.
func (h originals) over(declared yamldoc.Map) yamldoc.Map {
	merged := yamldoc.Merge(h.cluster, declared)
	name := func(item any) string {
		if entry, ok := item.(yamldoc.Map); ok {
			return fmt.Sprint(entry["name"])
		}
		return fmt.Sprint(item)
	}
	for _, c := range components() {
		for key, value := range section(declared, c.section) {
			ours, _ := value.([]any)
			original, _ := section(h.cluster, c.section)[key].([]any)
			if len(original) > 0 && ours != nil {
				section(merged, c.section)[key] = distro.Overlay(original, ours, name, satisfies)
			}
		}
	}
	return merged
}

// restating lays declared kubelet fields over the original ones, and keeps the
// spelling of those that mean the same already.
func restating(original, declared yamldoc.Map) yamldoc.Map {
	if original == nil {
		return declared
	}
	differing := maps.Clone(declared)
	maps.DeleteFunc(differing, func(key string, value any) bool { return satisfies(original[key], value) })
	return yamldoc.Merge(original, differing)
}

// originalKubeletArgs are the flags that an adopted host's kubelet was joined with.
// kubeadm writes them anew on a controller, and adds some by itself.
func originalKubeletArgs(h *survey.Host) []arg {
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

// Describe implements distro.Distro.
func (Distro) Describe(h *survey.Host) distro.Description {
	config, _ := storedOn(h)
	if docs, _ := yamldoc.ParseAll(h.Files[configFile].Content); config == nil && len(docs) > 1 {
		config = docs[1]
	}
	name, endpoint := field[string](config, "clusterName"), field[string](config, "controlPlaneEndpoint")
	return distro.Description{Name: cmp.Or(name, "kubernetes"), Endpoint: endpoint, ControllerTaint: survey.ControlPlaneLabel}
}
