package rancher

import (
	"maps"
	"slices"
	"strings"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/distro"
	"terraform-provider-cargoship/internal/distro/fields"
	"terraform-provider-cargoship/internal/problem"
	"terraform-provider-cargoship/internal/survey"
	"terraform-provider-cargoship/internal/yamldoc"
)

// Check implements distro.Distro.
func (d Distro) Check(n distro.Node) (problems problem.List) {
	declared := d.declared(n, n.Host)
	for _, key := range slices.Sorted(maps.Keys(declared)) {
		if p, wrong := d.checkKey(n, key, declared[key]); wrong {
			if n.Host.EngineConfig[key] != nil && p.Code != problem.UnknownEngineKey.Code {
				p.Hosts, p.Attribute = []string{n.Host.Key}, "hosts.engine_config"
			}
			problems.Add(p)
		}
	}
	if dir, set := declared["data-dir"]; set && !plainDirectory(dir) {
		problems.Add(problem.EngineConfigUnusable.New("data-dir must be an absolute path below /, without spaces or quotes.").Advising("Correct it."))
	}
	if first := firstStaying(n); n.Host.Role.IsController() && first.Key != n.Host.Key {
		theirs := d.declared(n, first)
		for _, key := range strings.Fields(mustMatchKeys) {
			if !slices.Equal(slices.Sorted(slices.Values(values(declared[key]))), slices.Sorted(slices.Values(values(theirs[key])))) {
				problems.Add(problem.ServersDisagree.On(n.Host.Key, "%s must be the same on all controllers, and differs from %s's.", key, first.Key))
			}
		}
	}
	if etcd35 := (cluster.Version{Major: 1, Minor: 33, Patch: 7, Revision: 3}); n.Facts != nil && n.Facts.Engine.Datastore == survey.Etcd &&
		n.Facts.Engine.Version.Compare(etcd35) < 0 && n.Version.Minor == 34 && !n.Host.Holds() {
		problems.Add(problem.EtcdUpgrade.On(n.Host.Key, "coming from before the third revision of v1.33.7, etcd members that were once removed can reappear."))
	}
	problems.Add(slices.Concat(d.checkLeftovers(n), d.checkNewHost(n), d.checkInterface(n))...)
	problems.Add(n.ForAllHosts(func() problem.List { return slices.Concat(checkCharts(n), d.checkRelease(n)) })...)
	if n.Package != nil && n.ClusterAdopted() {
		d.checkAdoptedCluster(n, &problems)
	}
	return problems
}

// checkKey judges one declared key.
func (d Distro) checkKey(n distro.Node, key string, value any) (_ problem.Problem, wrong bool) {
	unusable, own := problem.EngineConfigUnusable, n.Host.EngineConfig[key] != nil
	stored := own || n.Spec.EngineConfig[key] != nil
	switch instead, managed := managedKeys()[key]; {
	case managed && stored && (key != "cluster-init" || value != true):
		return unusable.New("%s cannot be set: %s.", key, instead), true
	case managed:
	case unsupported(key, strings.Join(values(value), ",")):
		return unusable.New("%s is not supported.", key), true
	case stored && listed(strings.Fields(secretKeys), key):
		return problem.SecretInEngineConfig.New("%s is a secret, and engine_config is stored in state.", key), true
	case nested(value):
		return unusable.New(`%s takes a value or a list of strings such as ["name=value"], not a mapping.`, key).Advising("Correct it."), true
	case key == "node-label" && slices.ContainsFunc(values(value), func(l string) bool { return strings.HasPrefix(l, "node-role.kubernetes.io/") }):
		return unusable.New("a node-role.kubernetes.io label in node-label stops the kubelet from starting.").Advising("Set it in node_labels."), true
	case !listed(d.keys(), key):
		// A patch release can bring a key, so only one that is all but a known one counts as misspelt.
		nearest, apart := fields.Nearest(key, d.keys())
		misspelt := apart <= 1 || apart == 2 && n.Version.Minor <= knownMinor
		return distro.UnknownKey(key, nearest, d.product, misspelt && n.Asked()[key] != nil), true
	case !typeOf(key).Takes(value):
		return distro.WrongType(key, typeOf(key)), true
	case own && !n.Host.Role.IsController() && !d.agentKey(key):
		return problem.ServerKeyOnWorker.New("only servers take %s, so it is left out.", key), true
	}
	return problem.Problem{}, false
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

func (d Distro) checkRelease(n distro.Node) problem.List {
	if n.Package == nil || n.Version.Major == 0 || n.Version.Supported() {
		return nil
	}
	return problem.List{problem.ReleaseUnknown.New("The package holds %s %s, and the provider is made for %s.", d.product, n.Version, cluster.RancherReleases)}
}
