package kubeadm

import (
	"fmt"
	"slices"

	"terraform-provider-cargoship/internal/digest"
	"terraform-provider-cargoship/internal/distro"
	"terraform-provider-cargoship/internal/record"
	"terraform-provider-cargoship/internal/systemd"
	"terraform-provider-cargoship/internal/yamldoc"
)

const (
	etc            = "/etc/kubernetes"
	configFile     = etc + "/kubeadm-config.yaml"
	patchDir       = etc + "/cargoship-patches"
	kubeletPatch   = patchDir + "/kubeletconfiguration+merge.yaml"
	serverPatch    = patchDir + "/kube-apiserver+merge.yaml"
	auditLogDir    = "/var/log/kubernetes"
	containerdFile = "/etc/containerd/config.toml"
	criSocket      = "unix:///run/containerd/containerd.sock"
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
	logins := runtimeLogins(n.Spec.Registries)
	out := distro.Rendering{Files: []distro.File{
		text(containerdFile, fmt.Sprintf(containerdConfig, sandbox)+logins),
		text("/etc/crictl.yaml", "runtime-endpoint: "+criSocket+"\n"),
	}}
	if logins != "" {
		out.Files[0].Mode = 0o600
	}
	for _, r := range n.Spec.Registries {
		out.Files = append(out.Files, hostsFile(r))
	}
	kubeadmFiles(&out, n)
	if n.Facts.Adopted() {
		restate(out.Files, n)
	}
	return out.Files, out.Err
}

// kubeadmFiles adds the files that kubeadm is run with.
func kubeadmFiles(out *distro.Rendering, n distro.Node) {
	original := originalsOf(n)
	// The cluster holds one kubelet configuration for all nodes, so each host's
	// own is a patch on it.
	patch := func() yamldoc.Map { return restating(original.node, kubeletConfiguration(n, n.Host.EngineConfig)) }
	if n.Facts.Adopted() || len(n.Host.EngineConfig) > 0 {
		out.YAML(kubeletPatch, patch())
	} else {
		out.Add(n.Common(kubeletPatch, patch))
	}
	if original.node != nil {
		out.YAML(originalKubeletFile, original.node)
	}
	if !n.Host.Role.IsController() {
		return
	}
	config := clusterConfiguration(n)
	documents := []any{initConfiguration(n), config, restating(original.kubelet, kubeletConfiguration(n, nil))}
	if proxy := proxyConfiguration(n); proxy != nil {
		documents = append(documents, proxy)
	}
	out.YAML(configFileOf(n), documents...)
	if original.cluster != nil {
		out.YAML(originalClusterFile, original.cluster, original.kubelet)
	}
	before := len(out.Files)
	out.Policies(n, etc, func(file string) bool {
		return slices.ContainsFunc(extraArgs(config, "apiServer"), func(a systemd.Flag) bool { return a.Value == file })
	})
	// The API server reads those two at start, and only a new manifest restarts it.
	if len(out.Files) > before {
		policies := distro.Policies(n, etc)
		annotations := yamldoc.Map{"cargoship/policies": digest.Of(policies[0].Document, policies[1].Document)}
		out.YAML(serverPatch, yamldoc.Map{"metadata": yamldoc.Map{"annotations": annotations}})
	}
}

func configFileOf(n distro.Node) string {
	if n.Facts.Adopted() {
		return adoptedConfigFile
	}
	return configFile
}

// restate says of the files that only we write what an adopted host has in effect without them.
func restate(files []distro.File, n distro.Node) {
	var original distro.Rendering
	bare := n.AsOriginal()
	bare.Package.Engine.Kubeadm, bare.Version = n.Package.Engine.Kubeadm, n.Facts.Engine.Version
	kubeadmFiles(&original, bare)
	for i, f := range files {
		if at := slices.IndexFunc(original.Files, func(other distro.File) bool { return other.Path == f.Path }); at >= 0 {
			files[i].Before = original.Files[at].Content
		} else if f.Path == serverPatch {
			files[i].Before = f.Content
		}
	}
}
