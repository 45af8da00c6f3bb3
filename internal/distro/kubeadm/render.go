package kubeadm

import (
	"fmt"
	"slices"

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
	serverPatch     = patchDir + "/kube-apiserver+merge.yaml"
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
	}}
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
	found := heritageOf(n)
	// The cluster holds one kubelet configuration for all nodes, so each host's
	// own is a patch on it.
	patch := func() yamldoc.Map { return restating(found.node, kubeletConfiguration(n, n.Host.EngineConfig)) }
	if n.Facts.Adopted() || len(n.Host.EngineConfig) > 0 {
		out.YAML(kubeletPatch, patch())
	} else {
		out.Add(n.Common(kubeletPatch, patch))
	}
	if found.node != nil {
		out.YAML(kubeletHeritage, found.node)
	}
	if !n.Host.Role.IsController() {
		return
	}
	config := clusterConfiguration(n)
	out.YAML(configFileOf(n), initConfiguration(n), config, restating(found.kubelet, kubeletConfiguration(n, nil)))
	if found.cluster != nil {
		out.YAML(clusterHeritage, found.cluster, found.kubelet)
	}
	before := len(out.Files)
	out.Policies(n, auditFile, podSecurityFile, func(file string) bool {
		return slices.ContainsFunc(extraArgs(config["apiServer"]), func(a arg) bool { return a.Value == file })
	})
	// The API server reads those two at start, and only a new manifest restarts it.
	if len(out.Files) > before {
		annotations := yamldoc.Map{"cargoship/policies": facts.Digest(fmt.Append(nil, []yamldoc.Map{distro.AuditPolicy(n), distro.PodSecurity(n)}))[:16]}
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
	var found distro.Rendering
	bare := n.AsFound()
	bare.Package.Engine.Kubeadm, bare.Version = n.Package.Engine.Kubeadm, n.Facts.Engine.Version
	kubeadmFiles(&found, bare)
	for i, f := range files {
		if at := slices.IndexFunc(found.Files, func(other distro.File) bool { return other.Path == f.Path }); at >= 0 {
			files[i].Before = found.Files[at].Content
		} else if f.Path == serverPatch {
			files[i].Before = f.Content
		}
	}
}
