package kubeadm

import (
	"path"
	"slices"
	"strings"

	"terraform-provider-cargoship/internal/collection"
	"terraform-provider-cargoship/internal/distro"
	"terraform-provider-cargoship/internal/problem"
	"terraform-provider-cargoship/internal/record"
)

const (
	networkDir     = "/etc/cni/net.d"
	networkPlugins = "antrea calico canal cilium flannel kube-router weave"
)

// pluginOf names the network plugin of a file. kubeadm has no setting for it,
// so the file's name is all there is to go by.
func pluginOf(file string) string {
	for plugin := range strings.FieldsSeq(networkPlugins) {
		if strings.Contains(path.Base(file), plugin) {
			return plugin
		}
	}
	return ""
}

// unmatched returns those of files whose plugin none of others has.
func unmatched(files, others []string) []string {
	return slices.DeleteFunc(slices.Clone(files), func(file string) bool {
		return slices.ContainsFunc(others, func(other string) bool { return pluginOf(other) == pluginOf(file) })
	})
}

func ofKnownPlugins(files []string) []string {
	return slices.DeleteFunc(slices.Clone(files), func(file string) bool { return pluginOf(file) == "" })
}

// networkFiles picks those that set up a network from a package's files and manifests.
func networkFiles(files []string, manifests []record.Manifest) []string {
	picked := slices.DeleteFunc(slices.Clone(files), func(file string) bool { return path.Dir(file) != networkDir })
	for _, m := range manifests {
		if m.Packaged && pluginOf(m.File) != "" {
			picked = append(picked, m.File)
		}
	}
	return picked
}

func refuseNetwork(problems *problem.List, brought string, inUse []string) {
	problems.Add(problem.CannotChange.New("The package brings the network plugin of %s, and the cluster's is set up by %s. Nothing was changed.",
		brought, strings.Join(inUse, ", ")).At("package").Advising("Build the package without it; a plugin in manifests is applied as you give it."))
}

// checkOriginalNetwork refuses a first package that brings another network plugin than the one in use.
func checkOriginalNetwork(n distro.Node, problems *problem.List) {
	original := n.Facts.Engine.Networks
	if len(original) == 0 {
		return
	}
	if others := unmatched(ofKnownPlugins(n.Package.Manifests), original); len(others) > 0 {
		refuseNetwork(problems, others[0], original)
	}
	want, _ := distro.Desire(Distro{}, n) // the comparison reports a package that does not suit
	for _, f := range want.Files {
		if path.Dir(f.Path) == networkDir && (!slices.Contains(original, f.Path) || n.Facts.Files[f.Path].SHA256 != f.Source) {
			refuseNetwork(problems, f.Path, original)
		}
	}
}

// checkPlacedNetwork refuses a later package that drops the last one's network
// plugin, or brings a second. A cluster that has none may be given one.
func checkPlacedNetwork(n distro.Node, problems *problem.List) {
	want, err := distro.Desire(Distro{}, n)
	if err != nil {
		return // the comparison reports it
	}
	recorded := collection.Map(n.Facts.Record.Files, func(f record.File) string { return f.Path })
	placed, brought := networkFiles(recorded, n.Facts.Record.Manifests), networkFiles(want.Paths(record.KindFile), want.Manifests)
	// Beside a known plugin, other files are its helpers, such as Multus.
	inUse := ofKnownPlugins(slices.Compact(slices.Sorted(slices.Values(slices.Concat(placed, n.Facts.Engine.Networks)))))
	if len(inUse) > 0 {
		placed = ofKnownPlugins(placed)
	}
	added := slices.DeleteFunc(ofKnownPlugins(brought), func(file string) bool { return slices.Contains(recorded, file) })
	if dropped := unmatched(placed, brought); len(dropped) > 0 {
		problems.Add(problem.CannotChange.New("The package lacks the network plugin that the last one set up with %s, so pods would lose their network. "+
			"Nothing was changed.", dropped[0]).At("package").Advising("Build the package with that file, or build a new cluster."))
	} else if others := unmatched(added, inUse); len(others) > 0 && len(inUse) > 0 {
		refuseNetwork(problems, others[0], inUse)
	}
}
