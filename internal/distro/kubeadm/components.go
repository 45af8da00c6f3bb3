package kubeadm

import (
	"strings"

	"terraform-provider-cargoship/internal/distro"
	"terraform-provider-cargoship/internal/systemd"
	"terraform-provider-cargoship/internal/yamldoc"
)

// A component is a section of a ClusterConfiguration, and the program whose static pod is made from it.
type component struct{ section, program string }

const etcdSection = "etcd.local"

func components() []component {
	return []component{
		{"apiServer", "kube-apiserver"}, {"controllerManager", "kube-controller-manager"}, {"scheduler", "kube-scheduler"}, {etcdSection, "etcd"},
	}
}

// field is what a document has under a dotted name, or zero.
func field[T any](config yamldoc.Map, name string) T {
	value, _ := yamldoc.Get(config, strings.Split(name, ".")...).(T)
	return value
}

func section(config yamldoc.Map, name string) yamldoc.Map { return field[yamldoc.Map](config, name) }

// extraArgs reads the flags of a component's section.
func extraArgs(config yamldoc.Map, section string) (args []systemd.Flag) {
	for _, item := range field[[]any](config, section+".extraArgs") {
		entry, _ := item.(yamldoc.Map)
		args = append(args, systemd.Flag{Name: field[string](entry, "name"), Value: field[string](entry, "value")})
	}
	return args
}

func hasExtraArg(config yamldoc.Map, section, name string) bool {
	return systemd.Find(extraArgs(config, section), name).Name != ""
}

func serverFlag(config yamldoc.Map, name string) string {
	return systemd.Find(extraArgs(config, "apiServer"), name).Value
}

type staticPod struct {
	command, volumes []string
	image            string
	exists           bool
}

func podOf(n distro.Node, program string) (pod staticPod) {
	var manifest struct {
		Spec struct {
			Containers []struct {
				Image   string
				Command []string
			}
			Volumes []struct{ Name string }
		}
	}
	if yamldoc.Decode(n.Facts.Files[etc+"/manifests/"+program+".yaml"].Content, &manifest) != nil {
		return pod
	}
	if pod.exists = len(manifest.Spec.Containers) > 0; pod.exists {
		pod.image, pod.command = manifest.Spec.Containers[0].Image, manifest.Spec.Containers[0].Command
	}
	for _, v := range manifest.Spec.Volumes {
		pod.volumes = append(pod.volumes, v.Name)
	}
	return pod
}

func (p staticPod) flag(name string) string {
	return systemd.Find(systemd.Flags(p.command), name).Value
}
