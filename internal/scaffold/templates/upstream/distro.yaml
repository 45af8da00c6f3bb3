apiVersion: colonel-byte.dev/v1alpha1
kind: Distro
metadata:
  name: upstream
  version: "{{.PackageVersion}}"
  description: Kubernetes {{.Version}} with containerd and flannel
  architectures:
{{- range .Architectures}}
    - {{.}}
{{- end}}
spec:
  type: upstream
  version: "{{.PackageVersion}}"
  config:
    engine:
      config:
        networking:
          # flannel's manifest names the same range.
          podSubnet: 10.244.0.0/16
        # kubeadm's own tags change between patch releases. These are the packaged ones.
        etcd:
          local:
            imageTag: "{{.Images.Etcd}}"
        dns:
          imageTag: "{{.Images.CoreDNS}}"
    imageConfig:
      path: /etc/kubernetes/images
      images:
        - registry.k8s.io/kube-apiserver:{{.Version}}
        - registry.k8s.io/kube-controller-manager:{{.Version}}
        - registry.k8s.io/kube-scheduler:{{.Version}}
        - registry.k8s.io/kube-proxy:{{.Version}}
        - registry.k8s.io/etcd:{{.Images.Etcd}}
        - registry.k8s.io/coredns/coredns:{{.Images.CoreDNS}}
        - registry.k8s.io/pause:{{.Images.Pause}}
        - ghcr.io/flannel-io/flannel:v0.27.4
        - ghcr.io/flannel-io/flannel-cni-plugin:v1.8.0-flannel1
    files:
      - source: kube-flannel.yml
        target: /etc/kubernetes/manifests-cni/kube-flannel.yml
        selector: {profile: controller}
    manifests:
      - /etc/kubernetes/manifests-cni/kube-flannel.yml
    os:
      # virtual_ip needs keepalived on the controllers. For those that lack it, add a static build to files:
      #   - {source: keepalived, target: /usr/local/sbin/keepalived, executable: true, selector: {package: binary, profile: controller}}
      files:
{{- range .Architectures}}
        - source: https://dl.k8s.io/release/{{$.Version}}/bin/linux/{{.}}/kubeadm
          shasumFrom: https://dl.k8s.io/release/{{$.Version}}/bin/linux/{{.}}/kubeadm.sha256
          target: /usr/local/bin/kubeadm
          executable: true
          selector: {package: binary, arch: [{{.}}]}
        - source: https://dl.k8s.io/release/{{$.Version}}/bin/linux/{{.}}/kubelet
          shasumFrom: https://dl.k8s.io/release/{{$.Version}}/bin/linux/{{.}}/kubelet.sha256
          target: /usr/local/bin/kubelet
          executable: true
          selector: {package: binary, arch: [{{.}}]}
        - source: https://dl.k8s.io/release/{{$.Version}}/bin/linux/{{.}}/kubectl
          shasumFrom: https://dl.k8s.io/release/{{$.Version}}/bin/linux/{{.}}/kubectl.sha256
          target: /usr/local/bin/kubectl
          executable: true
          selector: {package: binary, arch: [{{.}}]}
        - source: https://github.com/kubernetes-sigs/cri-tools/releases/download/v1.{{$.Version.Minor}}.0/crictl-v1.{{$.Version.Minor}}.0-linux-{{.}}.tar.gz
          shasumFrom: https://github.com/kubernetes-sigs/cri-tools/releases/download/v1.{{$.Version.Minor}}.0/crictl-v1.{{$.Version.Minor}}.0-linux-{{.}}.tar.gz.sha256
          extractPath: crictl
          target: /usr/local/bin/crictl
          executable: true
          selector: {package: binary, arch: [{{.}}]}
        - source: https://github.com/containerd/containerd/releases/download/v2.3.7/containerd-static-2.3.7-linux-{{.}}.tar.gz
          shasumFrom: https://github.com/containerd/containerd/releases/download/v2.3.7/containerd-static-2.3.7-linux-{{.}}.tar.gz.sha256sum
          extractPath: bin/containerd
          target: /usr/local/bin/containerd
          executable: true
          selector: {package: binary, arch: [{{.}}]}
        - source: https://github.com/containerd/containerd/releases/download/v2.3.7/containerd-static-2.3.7-linux-{{.}}.tar.gz
          shasumFrom: https://github.com/containerd/containerd/releases/download/v2.3.7/containerd-static-2.3.7-linux-{{.}}.tar.gz.sha256sum
          extractPath: bin/containerd-shim-runc-v2
          target: /usr/local/bin/containerd-shim-runc-v2
          executable: true
          selector: {package: binary, arch: [{{.}}]}
        - source: https://github.com/containerd/containerd/releases/download/v2.3.7/containerd-static-2.3.7-linux-{{.}}.tar.gz
          shasumFrom: https://github.com/containerd/containerd/releases/download/v2.3.7/containerd-static-2.3.7-linux-{{.}}.tar.gz.sha256sum
          extractPath: bin/ctr
          target: /usr/local/bin/ctr
          executable: true
          selector: {package: binary, arch: [{{.}}]}
        - source: https://github.com/opencontainers/runc/releases/download/v1.4.4/runc.{{.}}
          shasumFrom: https://github.com/opencontainers/runc/releases/download/v1.4.4/runc.sha256sum
          target: /usr/local/bin/runc
          executable: true
          selector: {package: binary, arch: [{{.}}]}
        - source: https://github.com/containernetworking/plugins/releases/download/v1.9.1/cni-plugins-linux-{{.}}-v1.9.1.tgz
          shasumFrom: https://github.com/containernetworking/plugins/releases/download/v1.9.1/cni-plugins-linux-{{.}}-v1.9.1.tgz.sha256
          extractPath: bridge
          target: /opt/cni/bin/bridge
          executable: true
          selector: {package: binary, arch: [{{.}}]}
        - source: https://github.com/containernetworking/plugins/releases/download/v1.9.1/cni-plugins-linux-{{.}}-v1.9.1.tgz
          shasumFrom: https://github.com/containernetworking/plugins/releases/download/v1.9.1/cni-plugins-linux-{{.}}-v1.9.1.tgz.sha256
          extractPath: host-local
          target: /opt/cni/bin/host-local
          executable: true
          selector: {package: binary, arch: [{{.}}]}
        - source: https://github.com/containernetworking/plugins/releases/download/v1.9.1/cni-plugins-linux-{{.}}-v1.9.1.tgz
          shasumFrom: https://github.com/containernetworking/plugins/releases/download/v1.9.1/cni-plugins-linux-{{.}}-v1.9.1.tgz.sha256
          extractPath: loopback
          target: /opt/cni/bin/loopback
          executable: true
          selector: {package: binary, arch: [{{.}}]}
        - source: https://github.com/containernetworking/plugins/releases/download/v1.9.1/cni-plugins-linux-{{.}}-v1.9.1.tgz
          shasumFrom: https://github.com/containernetworking/plugins/releases/download/v1.9.1/cni-plugins-linux-{{.}}-v1.9.1.tgz.sha256
          extractPath: portmap
          target: /opt/cni/bin/portmap
          executable: true
          selector: {package: binary, arch: [{{.}}]}
{{- end}}
        - source: containerd.service
          target: /etc/systemd/system/containerd.service
          selector: {package: binary}
        - source: kubelet.service
          target: /etc/systemd/system/kubelet.service
          selector: {package: binary}
        - source: 10-kubeadm.conf
          target: /etc/systemd/system/kubelet.service.d/10-kubeadm.conf
          selector: {package: binary}
