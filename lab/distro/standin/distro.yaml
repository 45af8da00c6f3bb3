apiVersion: colonel-byte.dev/v1alpha1
kind: Distro
metadata:
  name: lab-{{.Distro}}
  version: "{{.Version}}"
  description: A stand-in for {{.Distro}}, with a real control plane and simulated nodes
  architecture: amd64
spec:
  type: {{.Distro}}
  version: "{{.Version}}"
  config:
{{- if .Image}}
    imageConfig:
      path: /var/lib/rancher/{{.Distro}}/agent/images
      images:
        - {{.Image}}
{{- end}}
    os:
      files:
        - {source: {{printf "%q" .Engine}}, target: /usr/local/bin/{{.Distro}}, executable: true, selector: {package: binary}}
{{- range $name, $source := .ControlPlane}}
        - {source: {{printf "%q" $source}}, target: /usr/local/lib/{{$.Distro}}-standin/{{$name}}, executable: true, selector: {package: binary, profile: controller}}
{{- end}}
{{- if eq .Distro "k3s"}}
        - {source: k3s-server.service, target: /etc/systemd/system/k3s-server.service, selector: {package: binary, profile: controller}}
        - {source: k3s-agent.service, target: /etc/systemd/system/k3s-agent.service, selector: {package: binary, profile: worker}}
{{- else}}
        - {source: rke2-server.service, target: /usr/local/lib/systemd/system/rke2-server.service, selector: {package: binary}}
        - {source: rke2-agent.service, target: /usr/local/lib/systemd/system/rke2-agent.service, selector: {package: binary}}
        - {source: rke2-killall.sh, target: /usr/local/bin/rke2-killall.sh, executable: true, selector: {package: binary}}
{{- end}}
