package kubeadm

import (
	"cmp"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/distro"
	"terraform-provider-cargoship/internal/problem"
	"terraform-provider-cargoship/internal/yamldoc"
)

const (
	// strictMinor is the first whose kubelet refuses cgroup v1, and lacks --pod-infra-container-image.
	strictMinor = 35
	// flexVolumes is a directory that the controller manager's pod needs, up to lastFlexMinor.
	flexVolumes   = "/usr/libexec/kubernetes/kubelet-plugins/volume/exec"
	flexProbe     = flexVolumes + "/plugin"
	lastFlexMinor = 35
)

var goneFlag = regexp.MustCompile(`(?m)^[^#\n]*--pod-infra-container-image`)

// checkHost refuses a machine on which the package's version would not work.
func checkHost(n distro.Node) (problems problem.List) {
	if n.Package == nil || n.Facts == nil {
		return nil
	}
	if n.Facts.Bare() {
		checkNewHost(n, &problems)
	} else if n.Host.Holds() || n.Facts.Engine.Version == n.Version {
		return nil
	}
	if n.Host.Role.IsController() {
		checkEtcdMove(n, &problems)
	}
	if n.Version.Minor < strictMinor {
		return problems
	}
	if kubelet := yamldoc.Merge(originalsOf(n).node, kubeletConfiguration(n, n.Host.EngineConfig)); n.Facts.Kernel.CgroupV1 && kubelet["failCgroupV1"] != false {
		problems.Add(problem.CgroupV1.On(n.Host.Key, "the kubelet of %s does not start on it.", n.Version))
	}
	for _, file := range slices.Sorted(maps.Keys(n.Facts.Files)) {
		theirs := slices.Contains(kubeletSettings, file) || slices.Contains(n.Facts.Engine.UnitFiles, file)
		if theirs && n.Facts.Record.File(file) == nil && goneFlag.Match(n.Facts.Files[file].Content) {
			problems.Add(problem.KubeletFlagGone.On(n.Host.Key, "%s has --pod-infra-container-image, and the kubelet of %s would not start.", file, n.Version))
		}
	}
	return problems
}

func checkNewHost(n distro.Node, problems *problem.List) {
	config, key := clusterFragment(n.AsController()), n.Host.Key
	problems.Add(distro.CheckNetwork(n, Distro{}.Needs(n).Services, !disabled(config, "proxy"), "networking.podSubnet and networking.serviceSubnet")...)
	if dir := n.Facts.ReadOnly[flexProbe]; dir != "" && dir != flexVolumes && n.Host.Role.IsController() && n.Version.Minor <= lastFlexMinor &&
		!hasExtraArg(config, "controllerManager", "flex-volume-plugin-dir") {
		problems.Add(problem.ReadOnly.On(key, "the controller manager needs %s, and %s is read-only.", flexVolumes, dir).
			Advising("In engine_config, give controllerManager the extraArg flex-volume-plugin-dir, and kubelet a volumePluginDir, both under /opt or /var."))
	}
}

// checkEtcdMove goes by image tags. etcd moves one minor version at a time, and to 3.6 only from 3.5.20 on.
func checkEtcdMove(n distro.Node, problems *problem.List) {
	parse := func(image string) cluster.Version {
		tag, _, _ := strings.Cut(image[strings.LastIndex(image, ":")+1:], "-")
		v, _ := cluster.ParseVersion(tag) // a tag that is no version says nothing
		return v
	}
	from := parse(path.Base(podOf(n, "etcd").image))
	to := parse(cmp.Or(field[string](clusterFragment(n), etcdSection+".imageTag"), packagedImage(n, "etcd")))
	switch {
	case from.IsZero() || to.IsZero() || to.Minor <= from.Minor:
	case to.Minor > from.Minor+1:
		problems.Add(problem.EtcdJump.On(n.Host.Key, "it runs etcd %s, and the package's %s skips a minor version.", from, to))
	case from.Minor == 5 && from.Patch < 20:
		problems.Add(problem.EtcdJump.On(n.Host.Key, "it runs etcd %s, and the package's %s can follow only v3.5.20 or later.", from, to))
	}
}
