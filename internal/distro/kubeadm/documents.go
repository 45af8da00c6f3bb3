package kubeadm

import (
	"cmp"
	"fmt"
	"net"
	"path"
	"reflect"
	"slices"
	"strings"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/distro"
	"terraform-provider-cargoship/internal/survey"
	"terraform-provider-cargoship/internal/yamldoc"
)

const (
	apiVersion = "kubeadm.k8s.io/v1beta4"
	// kubeletKey, in engine_config, holds a KubeletConfiguration fragment.
	kubeletKey = "kubelet"
)

// nodeConfiguration is an InitConfiguration or a JoinConfiguration.
type nodeConfiguration struct {
	APIVersion       string           `yaml:"apiVersion"`
	Kind             string           `yaml:"kind"`
	NodeRegistration nodeRegistration `yaml:"nodeRegistration"`
	Patches          struct {
		Directory string `yaml:"directory"`
	} `yaml:"patches"`

	BootstrapTokens []bootstrapToken `yaml:"bootstrapTokens,omitempty"`
	Local           controlPlane     `yaml:",inline"`

	ControlPlane *controlPlane `yaml:"controlPlane,omitempty"`
	Discovery    struct {
		File struct {
			KubeConfigPath string `yaml:"kubeConfigPath"`
		} `yaml:"file"`
	} `yaml:"discovery,omitempty"`
}

type bootstrapToken struct {
	TTL string `yaml:"ttl"`
}

type controlPlane struct {
	LocalAPIEndpoint struct {
		AdvertiseAddress string `yaml:"advertiseAddress"`
	} `yaml:"localAPIEndpoint,omitempty"`
}

type nodeRegistration struct {
	Name                  string          `yaml:"name"`
	CRISocket             string          `yaml:"criSocket"`
	Taints                []cluster.Taint `yaml:"taints"`
	KubeletExtraArgs      []arg           `yaml:"kubeletExtraArgs,omitempty"`
	IgnorePreflightErrors []string        `yaml:"ignorePreflightErrors,omitempty"`
}

type arg struct {
	Name  string `yaml:"name"`
	Value string `yaml:"value"`
}

func newNodeConfiguration(kind string, n distro.Node) nodeConfiguration {
	c := nodeConfiguration{APIVersion: apiVersion, Kind: kind, NodeRegistration: nodeRegistration{
		Name: n.Name, CRISocket: criSocket, Taints: []cluster.Taint{},
		KubeletExtraArgs:      []arg{{"node-ip", strings.Join(n.Addresses(), ",")}},
		IgnorePreflightErrors: n.Package.Engine.Kubeadm.IgnorePreflightErrors,
	}}
	c.Patches.Directory = patchDir
	if n.Host.Role == cluster.Controller {
		c.NodeRegistration.Taints = []cluster.Taint{{Key: survey.ControlPlaneLabel, Effect: "NoSchedule"}}
	}
	return c
}

func initConfiguration(n distro.Node) nodeConfiguration {
	c := newNodeConfiguration("InitConfiguration", n)
	c.Local.LocalAPIEndpoint.AdvertiseAddress = n.Address
	if n.Facts.Adopted() {
		c.Local.LocalAPIEndpoint.AdvertiseAddress = cmp.Or(podOf(n, "kube-apiserver").flag("advertise-address"), n.Address)
		c.NodeRegistration.KubeletExtraArgs = originalKubeletArgs(n.Facts)
	}
	// kubeadm insists on making a token, and each join gets its own.
	c.BootstrapTokens = []bootstrapToken{{TTL: "1m0s"}}
	return c
}

func joinConfiguration(n distro.Node) nodeConfiguration {
	c := newNodeConfiguration("JoinConfiguration", n)
	c.Discovery.File.KubeConfigPath = "/run/cargoship/discovery.yaml"
	// Tainted from the start, so that no pod arrives before the taint does.
	for _, t := range n.Host.Taints {
		if !slices.Contains(c.NodeRegistration.Taints, t) {
			c.NodeRegistration.Taints = append(c.NodeRegistration.Taints, t)
		}
	}
	if n.Host.Role.IsController() {
		c.ControlPlane = &controlPlane{}
		c.ControlPlane.LocalAPIEndpoint.AdvertiseAddress = n.Address
	}
	return c
}

// clusterFragment is the declared ClusterConfiguration, over an adopted cluster's own.
func clusterFragment(n distro.Node) yamldoc.Map { return originalsOf(n).over(declaredFragment(n)) }

// declaredFragment is what the package and the configuration say about the
// ClusterConfiguration.
func declaredFragment(n distro.Node) yamldoc.Map {
	fragment := n.Declared(nil)
	delete(fragment, kubeletKey)
	delete(fragment, proxyKey)
	fragment, _ = clusterFields.Read(fragment) // Check reports its faults
	return fragment
}

func clusterConfiguration(n distro.Node) yamldoc.Map {
	defaults := yamldoc.Map{}
	if image := packagedImage(n, "kube-apiserver"); image != "" {
		defaults["imageRepository"] = path.Dir(image)
	}
	c := yamldoc.Merge(originalsOf(n).over(yamldoc.Merge(defaults, declaredFragment(n))), yamldoc.Map{
		"apiVersion": apiVersion, "kind": "ClusterConfiguration", "kubernetesVersion": n.Version.String(), "apiServer": yamldoc.Map{},
	})
	if !n.ClusterAdopted() {
		c["controlPlaneEndpoint"] = net.JoinHostPort(n.Spec.APIHost(), cluster.APIPort)
	}
	server := c["apiServer"].(yamldoc.Map)
	extend := func(key string, item any) {
		list, _ := server[key].([]any)
		if !slices.ContainsFunc(list, func(other any) bool { return reflect.DeepEqual(other, item) }) {
			server[key] = append(list, item)
		}
	}
	flag := func(name, value string) {
		if !hasExtraArg(c, "apiServer", name) {
			extend("extraArgs", yamldoc.Map{"name": name, "value": value})
		}
	}
	mount := func(name, hostPath, pathType string) {
		if slices.ContainsFunc(field[[]any](server, "extraVolumes"), func(item any) bool {
			volume, _ := item.(yamldoc.Map)
			return strings.HasPrefix(hostPath+"/", path.Clean(fmt.Sprint(volume["mountPath"]))+"/")
		}) {
			return
		}
		extend("extraVolumes", yamldoc.Map{
			"name": name, "hostPath": hostPath, "mountPath": hostPath, "pathType": pathType, "readOnly": pathType == "File",
		})
	}
	for _, name := range n.Spec.TLSSAN {
		extend("certSANs", name)
	}
	for _, p := range distro.Policies(n, etc) {
		// On an adopted cluster, only a declared flag switches a policy on.
		if p.Document == nil || n.ClusterAdopted() && (serverFlag(c, p.Flag) != p.Path || serverFlag(originalsOf(n).cluster, p.Flag) == p.Path) {
			continue
		}
		if p.SwitchOn(auditLogDir, flag); p.Flag == distro.AuditFlag {
			mount("cargoship-audit", p.Path, "File")
			mount("cargoship-audit-log", auditLogDir, "DirectoryOrCreate")
		} else {
			mount("cargoship-pod-security", p.Path, "File")
		}
	}
	return c
}

// kubeletConfiguration lays the kubelet sections of engine_config over the package's.
func kubeletConfiguration(n distro.Node, own yamldoc.Map) yamldoc.Map {
	c := n.Package.Engine.Kubelet
	for _, layer := range []yamldoc.Map{n.Spec.EngineConfig, n.Spec.SecretEngineConfig, own} {
		c = yamldoc.Merge(c, section(layer, kubeletKey))
	}
	c, _ = kubeletFields.Read(c) // Check reports its faults
	c["apiVersion"], c["kind"] = "kubelet.config.k8s.io/v1beta1", "KubeletConfiguration"
	return c
}

// packagedImage finds an image by the last part of its repository.
func packagedImage(n distro.Node, name string) string {
	for _, image := range n.Package.Images {
		if strings.HasPrefix(path.Base(image), name+":") {
			return image
		}
	}
	return ""
}
