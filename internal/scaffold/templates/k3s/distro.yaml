{{- $release := print "https://github.com/k3s-io/k3s/releases/download/" .URLVersion -}}
apiVersion: colonel-byte.dev/v1alpha1
kind: Distro
metadata:
  name: k3s
  version: "{{.PackageVersion}}"
  description: k3s {{.Version}} with its images
  architectures:
{{- range .Architectures}}
    - {{.}}
{{- end}}
spec:
  type: k3s
  version: "{{.PackageVersion}}"
  config:
    files:
{{- range .Architectures}}
      - source: {{$release}}/k3s-airgap-images-{{.}}.tar.zst
        shasumFrom: {{$release}}/sha256sum-{{.}}.txt
        target: /var/lib/rancher/k3s/agent/images/k3s-airgap-images-{{.}}.tar.zst
        selector: {arch: [{{.}}]}
{{- end}}
    os:
      # virtual_ip needs keepalived on the controllers. For those that lack it, add a static build to files:
      #   - {source: keepalived, target: /usr/local/sbin/keepalived, executable: true, selector: {package: binary, profile: controller}}
      files:
{{- range .Architectures}}
        - source: {{$release}}/k3s{{if ne . "amd64"}}-{{.}}{{end}}
          shasumFrom: {{$release}}/sha256sum-{{.}}.txt
          target: /usr/local/bin/k3s
          executable: true
          selector: {package: binary, arch: [{{.}}]}
{{- end}}
        - source: k3s-server.service
          target: /etc/systemd/system/k3s-server.service
          selector: {package: binary, profile: controller}
        - source: k3s-agent.service
          target: /etc/systemd/system/k3s-agent.service
          selector: {package: binary, profile: worker}
