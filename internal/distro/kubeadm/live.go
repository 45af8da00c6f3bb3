package kubeadm

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"time"

	"terraform-provider-cargoship/internal/distro"
	"terraform-provider-cargoship/internal/record"
	"terraform-provider-cargoship/internal/yamldoc"
)

const kubeletFile = "/var/lib/kubelet/config.yaml"

// Fixed implements distro.Distro.
func (Distro) Fixed(n distro.Node) []record.Setting {
	if !n.Host.Role.IsController() {
		return nil
	}
	settings := []record.Setting{{Name: "load_balancer", Value: n.Spec.APIHost()}}
	fragment := clusterFragment(n)
	for _, s := range []record.Setting{
		{Name: "networking.podSubnet"}, {Name: "networking.serviceSubnet", Value: defaultServices},
		{Name: "networking.dnsDomain", Value: "cluster.local"}, {Name: "etcd.local.dataDir", Value: defaultEtcdDir},
	} {
		if value, set := field[any](fragment, s.Name).(string); set {
			s.Value = value
		}
		settings = append(settings, s)
	}
	for _, m := range movables(fragment) {
		settings = append(settings, record.Setting{Name: m.Name(), Value: configured(fragment, m), Movable: true})
	}
	return settings
}

// A setting is a Key under the section of a Component. Without one of the two, it is all of the other.
type setting struct{ Component, Key string }

// Unapplied implements distro.Distro.
func (Distro) Unapplied(n distro.Node) (names []string) {
	for _, s := range unapplied(n) {
		names = append(names, s.Component+when(s.Component != "" && s.Key != "", ".")+s.Key)
	}
	return names
}

// unapplied goes by the files that kubeadm turns ours into, which are what the kubelet and the control plane read.
func unapplied(n distro.Node) (keys []setting) {
	have := n.Shared.Document(n.Facts.Files[kubeletFile].Content)
	want := kubeletConfiguration(n, n.Host.EngineConfig)
	if have == nil {
		keys, want = []setting{{Key: kubeletFile}}, nil
	}
	for _, key := range slices.Sorted(maps.Keys(want)) {
		if !satisfies(have[key], want[key]) {
			keys = append(keys, setting{kubeletKey, key})
		}
	}
	if !n.Host.Role.IsController() {
		return keys
	}
	config := clusterConfiguration(n)
	for _, c := range components() {
		pod := podOf(n, c.program)
		if !pod.exists {
			keys = append(keys, setting{Component: c.section})
			continue
		}
		for _, a := range extraArgs(config, c.section) {
			if !slices.Contains(pod.command, "--"+a.Name+"="+a.Value) {
				keys = append(keys, setting{c.section, "extraArgs." + a.Name})
			}
		}
	}
	return keys
}

// satisfies reports whether have means what want declares. kubeadm adds
// defaults, leaves out zero values and respells durations.
func satisfies(have, want any) bool {
	switch w := want.(type) {
	case nil:
		return true
	case yamldoc.Map:
		h, _ := have.(yamldoc.Map)
		return !slices.ContainsFunc(slices.Collect(maps.Keys(w)), func(key string) bool { return !satisfies(h[key], w[key]) })
	case []any:
		h, _ := have.([]any)
		return slices.EqualFunc(h, w, satisfies)
	}
	if have == nil {
		return reflect.ValueOf(want).IsZero()
	}
	a, errA := time.ParseDuration(fmt.Sprint(have))
	b, errB := time.ParseDuration(fmt.Sprint(want))
	return fmt.Sprint(have) == fmt.Sprint(want) || (errA == nil && errB == nil && a == b)
}
