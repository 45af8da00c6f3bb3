apiVersion: colonel-byte.dev/v1alpha1
kind: Distro
metadata:
  name: lab-upstream
  version: "{{.Version}}"
  description: Kubernetes for lab hosts{{if not .AddOns}}, without CoreDNS or kube-proxy{{end}}
  architecture: amd64
spec:
  type: upstream
  version: "{{.Version}}"
  config:
    imageConfig:
      path: /etc/kubernetes/images
      images:
{{- range .Images}}
        - {{.}}
{{- end}}
    engine:
      kubeadm:
        # This check reads the real machine's kernel configuration, which a lab host often cannot see.
        ignorePreflightErrors: [SystemVerification]
      config:
{{- if .AddOns}}
        networking: {podSubnet: 10.244.0.0/16}
        # The size of the connection table is the real machine's.
        kubeProxy: {conntrack: {maxPerCore: 0, min: 0}}
{{- else}}
        dns: {disabled: true}
        proxy: {disabled: true}
{{- end}}
        # Several control planes share a few cores. These timings keep a stall from costing a leader.
        etcd:
          local:
            extraArgs:
              - {name: heartbeat-interval, value: "250"}
              - {name: election-timeout, value: "2500"}
              # Stopping a lab host does not lose the page cache.
              - {name: unsafe-no-fsync, value: "true"}
        controllerManager:
          extraArgs:
            - {name: leader-elect-lease-duration, value: 40s}
            - {name: leader-elect-renew-deadline, value: 30s}
            - {name: leader-elect-retry-period, value: 3s}
        scheduler:
          extraArgs:
            - {name: leader-elect-lease-duration, value: 40s}
            - {name: leader-elect-renew-deadline, value: 30s}
            - {name: leader-elect-retry-period, value: 3s}
      # Disk, memory and swap are the real machine's, and a collected image could not be pulled again.
      kubelet:
        failSwapOn: false
        imageGCHighThresholdPercent: 100
        evictionHard:
          memory.available: 0%
          nodefs.available: 0%
          nodefs.inodesFree: 0%
          imagefs.available: 0%
          imagefs.inodesFree: 0%
    files:
      - {source: config.toml, target: /etc/containerd/config.toml}
{{- if .AddOns}}
      - {source: network.yaml, target: /etc/kubernetes/addons/network.yaml, selector: {profile: controller}}
    manifests: [/etc/kubernetes/addons/network.yaml]
{{- else}}
      - {source: 10-bridge.conflist, target: /etc/cni/net.d/10-bridge.conflist}
{{- end}}
    os:
      files:
{{- range $target, $source := .Binaries}}
        - {source: {{printf "%q" $source}}, target: {{$target}}, executable: true, selector: {package: binary}}
{{- end}}
        - {source: containerd.service, target: /etc/systemd/system/containerd.service, selector: {package: binary}}
        - {source: kubelet.service, target: /etc/systemd/system/kubelet.service, selector: {package: binary}}
        - {source: 10-kubeadm.conf, target: /etc/systemd/system/kubelet.service.d/10-kubeadm.conf, selector: {package: binary}}
