package kubeadm

import (
	"context"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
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
	for _, key := range [][2]string{
		{"networking.podSubnet", ""}, {"networking.serviceSubnet", "10.96.0.0/12"},
		{"networking.dnsDomain", "cluster.local"}, {"etcd.local.dataDir", "/var/lib/etcd"},
	} {
		value, set := yamldoc.Get(fragment, strings.Split(key[0], ".")...).(string)
		if !set {
			value = key[1]
		}
		settings = append(settings, record.Setting{Name: key[0], Value: value})
	}
	for _, m := range movables(fragment) {
		settings = append(settings, record.Setting{Name: m.Name(), Value: configured(fragment, m), Movable: true})
	}
	return settings
}

// Unapplied implements distro.Distro. kubeadm turns our files into others, and
// those are what the kubelet and the control plane read.
func (Distro) Unapplied(n distro.Node) []string {
	var keys []string
	have := n.Shared.Document(n.Facts.Files[kubeletFile].Content)
	want := kubeletConfiguration(n, n.Host.EngineConfig)
	if have == nil {
		keys, want = []string{kubeletFile}, nil
	}
	for _, key := range slices.Sorted(maps.Keys(want)) {
		if !satisfies(have[key], want[key]) {
			keys = append(keys, kubeletKey+"."+key)
		}
	}
	if !n.Host.Role.IsController() {
		return keys
	}
	config := clusterConfiguration(n)
	for _, c := range components() {
		command, found := podCommand(n, c[1])
		if !found {
			keys = append(keys, c[0])
			continue
		}
		for _, a := range extraArgs(section(config, c[0])) {
			if !slices.Contains(command, "--"+a.Name+"="+a.Value) {
				keys = append(keys, c[0]+".extraArgs."+a.Name)
			}
		}
	}
	return keys
}

func podCommand(n distro.Node, component string) ([]string, bool) {
	var pod struct {
		Spec struct{ Containers []struct{ Command []string } }
	}
	if yamldoc.Decode(n.Facts.Files[etc+"/manifests/"+component+".yaml"].Content, &pod) != nil || len(pod.Spec.Containers) == 0 {
		return nil, false
	}
	return pod.Spec.Containers[0].Command, true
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

// Restart implements distro.Distro.
func (d Distro) Restart(ctx context.Context, sh distro.Shell, n distro.Node, change distro.Change) error {
	version, ignored, todo := "", []string{"CreateJob"}, ""
	if change.Upgrade {
		version = n.Version.String()
		ignored = append(ignored, n.Package.Engine.Kubeadm.IgnorePreflightErrors...)
		if yamldoc.Get(clusterFragment(n), "dns", "disabled") == true {
			ignored = append(ignored, "CoreDNSUnsupportedPlugins", "CoreDNSMigration")
		}
	} else if change.Configure && n.Host.Role.IsController() && d.etcdChanged(n) {
		todo += " etcd"
	}
	if change.Configure {
		todo += " configure"
	}
	if change.Renew {
		todo += " renew"
	}
	if change.Untie {
		if err := untie(ctx, sh, n); err != nil {
			return err
		}
	}
	function := "job restart_worker"
	if n.Host.Role.IsController() {
		function = "job restart_controller"
	}
	return sh.Do(ctx, function, n.Name, version, strings.Join(ignored, ","), todo, distro.Patience(n))
}

// etcdChanged spares etcd a restart where it can. Writing its manifest again
// always causes one, since a joined member's names its first peers.
func (d Distro) etcdChanged(n distro.Node) bool {
	was, _ := yamldoc.ParseAll(n.Facts.Files[configFileOf(n)].Content)
	if n.Facts.Adopting() {
		was = []yamldoc.Map{heritageOf(n).cluster}
	}
	now := clusterConfiguration(n)
	same := slices.ContainsFunc(was, func(doc yamldoc.Map) bool {
		return doc["kind"] == now["kind"] && reflect.DeepEqual(doc["etcd"], now["etcd"]) && doc["imageRepository"] == now["imageRepository"]
	})
	// After an interruption, the file may be new already.
	return !same || n.Facts.Record != nil && n.Facts.Record.Pending != "" || slices.ContainsFunc(d.Unapplied(n), func(key string) bool { return strings.HasPrefix(key, "etcd") })
}
