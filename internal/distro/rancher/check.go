package rancher

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"terraform-provider-cargoship/internal/facts"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/distro"
	"terraform-provider-cargoship/internal/yamldoc"
)

// Check implements distro.Distro.
func (d Distro) Check(n distro.Node) (refusals, warnings cluster.Problems) {
	problem := func(summary string, hosts []string, format string, args ...any) cluster.Problem {
		return cluster.Problem{Summary: summary, Detail: fmt.Sprintf(format, args...), Hosts: hosts, Attribute: "engine_config"}
	}
	const unusable = "Engine configuration cannot be used"
	declared, known := d.declared(n, n.Host), d.keys()
	for _, key := range slices.Sorted(maps.Keys(declared)) {
		var hosts []string
		if n.Host.EngineConfig[key] != nil {
			hosts = []string{n.Host.Key}
		}
		stored := hosts != nil || n.Spec.EngineConfig[key] != nil
		instead, managed := managedKeys()[key]
		switch value := declared[key]; {
		case managed && stored && (key != "cluster-init" || value != true):
			refusals.Add(problem(unusable, hosts, "%s cannot be set: %s.", key, instead))
		case managed:
		case listed(strings.Fields(unsupportedKeys), key) && value != false:
			refusals.Add(problem(unusable, hosts, "%s is not supported. Take the key out.", key))
		case stored && listed(strings.Fields(secretKeys), key):
			refusals.Add(problem("Secret in engine_config", hosts, "%s is a secret, and engine_config is stored in state. Move it to engine_config_wo.", key))
		case nested(value):
			refusals.Add(problem(unusable, hosts, `%s takes a value or a list of strings such as ["name=value"], not a mapping.`, key))
		case key == "node-label" && slices.ContainsFunc(values(value), func(l string) bool { return strings.HasPrefix(l, "node-role.kubernetes.io/") }):
			refusals.Add(problem(unusable, hosts, "a node-role.kubernetes.io label in node-label stops the kubelet from starting. Set it in node_labels."))
		case !listed(known, key):
			warnings.Add(distro.UnknownKey(key, d.product, known, "servers skip it; agents never get it"))
		case hosts != nil && !n.Host.Role.IsController() && !d.agentKey(key):
			warnings.Add(problem("Server key on a worker", hosts, "only servers take %s, so it is left out.", key))
		}
	}
	if dir, set := declared["data-dir"]; set && !plainDirectory(dir) {
		refusals.Add(problem(unusable, nil, "data-dir must be an absolute path below /, without spaces or quotes."))
	}
	if first := firstStaying(n); n.Host.Role.IsController() && first.Key != n.Host.Key {
		theirs := d.declared(n, first)
		for _, key := range strings.Fields(mustMatchKeys) {
			if !slices.Equal(slices.Sorted(slices.Values(values(declared[key]))), slices.Sorted(slices.Values(values(theirs[key])))) {
				refusals.Add(problem("Servers disagree", []string{n.Host.Key},
					"%s must be the same on all controllers, and differs from %s's. Set it in the cluster's engine_config only.", key, first.Key))
			}
		}
	}
	if etcd35 := (cluster.Version{Major: 1, Minor: 33, Patch: 7, Revision: 3}); n.Facts != nil && n.Facts.Engine.Datastore == facts.Etcd &&
		n.Facts.Engine.Version.Compare(etcd35) < 0 && n.Version.Minor == 34 && !n.Host.Holds() {
		warnings.Addf(n.Host.Key, "Upgrade moves to etcd 3.6", "coming from before the third revision of v1.33.7, etcd members that were once removed can reappear. "+
			"If this cluster ever lost a controller, upgrade to that release first.")
	}
	if n.Package != nil && n.Inherited() {
		d.checkInherited(n, &refusals, &warnings)
	}
	return refusals, warnings
}

func nested(value any) bool {
	if list, isList := value.([]any); isList {
		return slices.ContainsFunc(list, nested)
	}
	_, isMap := value.(yamldoc.Map)
	return isMap
}

func plainDirectory(value any) bool {
	dir, _ := value.(string)
	return strings.HasPrefix(dir, "/") && strings.Trim(dir, "/.") != "" && !strings.ContainsAny(dir, " \t\n\"'")
}

func firstStaying(n distro.Node) cluster.Host {
	return n.Spec.Hosts[max(0, slices.IndexFunc(n.Spec.Hosts, func(h cluster.Host) bool { return !h.Leaving() }))]
}
