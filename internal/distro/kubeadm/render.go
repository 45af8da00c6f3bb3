package kubeadm

import (
	"fmt"

	"terraform-provider-cargoship/internal/facts"
	"terraform-provider-cargoship/internal/yamldoc"

	"terraform-provider-cargoship/internal/distro"
	"terraform-provider-cargoship/internal/record"
)

const (
	etc             = "/etc/kubernetes"
	configFile      = etc + "/kubeadm-config.yaml"
	patchDir        = etc + "/cargoship-patches"
	kubeletPatch    = patchDir + "/kubeletconfiguration+merge.yaml"
	auditFile       = etc + "/audit.yaml"
	podSecurityFile = etc + "/pss.yaml"
	auditLogDir     = "/var/log/kubernetes"
	containerdFile  = "/etc/containerd/config.toml"
	criSocket       = "unix:///run/containerd/containerd.sock"
)

const containerdConfig = `version = 2

[plugins."io.containerd.grpc.v1.cri"]
%s
[plugins."io.containerd.grpc.v1.cri".registry]
  config_path = "/etc/containerd/certs.d"

[plugins."io.containerd.grpc.v1.cri".containerd.runtimes.runc]
  runtime_type = "io.containerd.runc.v2"

[plugins."io.containerd.grpc.v1.cri".containerd.runtimes.runc.options]
  SystemdCgroup = true
`

// Render implements distro.Distro.
func (Distro) Render(n distro.Node) ([]distro.File, error) {
	sandbox := ""
	if image := packagedImage(n, "pause"); image != "" {
		sandbox = fmt.Sprintf("  sandbox_image = %q\n", image)
	}
	text := func(path, content string) distro.File {
		return distro.Rendered(path, record.KindConfig, 0o644, []byte(content))
	}
	out := distro.Rendering{Files: []distro.File{
		text(containerdFile, fmt.Sprintf(containerdConfig, sandbox)),
		text("/etc/crictl.yaml", "runtime-endpoint: "+criSocket+"\n"),
		text("/etc/modules-load.d/cargoship-engine.conf", "br_netfilter\noverlay\n"),
		text("/etc/sysctl.d/90-cargoship-engine.conf", "net.ipv4.ip_forward = 1\n"),
	}}
	for _, r := range n.Spec.Registries {
		out.Files = append(out.Files, hostsFile(r))
	}
	// The cluster holds one kubelet configuration for all nodes, so each host's
	// own is a patch on it.
	out.YAML(kubeletPatch, kubeletConfiguration(n, n.Host.EngineConfig))
	if n.Host.Role.IsController() {
		out.YAML(configFile, initConfiguration(n), clusterConfiguration(n), kubeletConfiguration(n, nil))
		out.Policies(n, auditFile, podSecurityFile)
		// The API server reads those two at start, and only a new manifest restarts it.
		if policies := []yamldoc.Map{distro.AuditPolicy(n), distro.PodSecurity(n)}; policies[0] != nil || policies[1] != nil {
			annotations := yamldoc.Map{"cargoship/policies": facts.Digest(fmt.Append(nil, policies))[:16]}
			out.YAML(patchDir+"/kube-apiserver+merge.yaml", yamldoc.Map{"metadata": yamldoc.Map{"annotations": annotations}})
		}
	}
	return out.Files, out.Err
}
