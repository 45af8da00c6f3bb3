{{- $release := print "https://github.com/rancher/rke2/releases/download/" .URLVersion -}}
apiVersion: colonel-byte.dev/v1alpha1
kind: Distro
metadata:
  name: rke2
  version: "{{.PackageVersion}}"
  description: RKE2 {{.Version}} with its images, Canal included
  architectures:
{{- range .Architectures}}
    - {{.}}
{{- end}}
spec:
  type: rke2
  version: "{{.PackageVersion}}"
  config:
    files:
{{- range .Architectures}}
      - source: {{$release}}/rke2-images.linux-{{.}}.tar.zst
        shasumFrom: {{$release}}/sha256sum-{{.}}.txt
        target: /var/lib/rancher/rke2/agent/images/rke2-images.linux-{{.}}.tar.zst
        selector: {arch: [{{.}}]}
{{- if eq $.Version.Minor 36}}
      # A cluster that was made before v1.36 keeps ingress-nginx. A new one has Traefik, and can do without this.
      - source: {{$release}}/rke2-images-ingress-nginx.linux-{{.}}.tar.zst
        shasumFrom: {{$release}}/sha256sum-{{.}}.txt
        target: /var/lib/rancher/rke2/agent/images/rke2-images-ingress-nginx.linux-{{.}}.tar.zst
        selector: {arch: [{{.}}]}
{{- end}}
{{- end}}
    os:
      # virtual_ip needs keepalived on the controllers. For those that lack it, add a static build to files:
      #   - {source: keepalived, target: /usr/local/sbin/keepalived, executable: true, selector: {package: binary, profile: controller}}
      files:
{{- range .Architectures}}
        - source: {{$release}}/rke2.linux-{{.}}.tar.gz
          shasumFrom: {{$release}}/sha256sum-{{.}}.txt
          extractPath: bin/rke2
          target: /usr/local/bin/rke2
          executable: true
          selector: {package: binary, arch: [{{.}}]}
        - source: {{$release}}/rke2.linux-{{.}}.tar.gz
          shasumFrom: {{$release}}/sha256sum-{{.}}.txt
          extractPath: bin/rke2-killall.sh
          target: /usr/local/bin/rke2-killall.sh
          executable: true
          selector: {package: binary, arch: [{{.}}]}
        - source: {{$release}}/rke2.linux-{{.}}.tar.gz
          shasumFrom: {{$release}}/sha256sum-{{.}}.txt
          extractPath: bin/rke2-uninstall.sh
          target: /usr/local/bin/rke2-uninstall.sh
          executable: true
          selector: {package: binary, arch: [{{.}}]}
        - source: {{$release}}/rke2.linux-{{.}}.tar.gz
          shasumFrom: {{$release}}/sha256sum-{{.}}.txt
          extractPath: lib/systemd/system/rke2-server.service
          target: /usr/local/lib/systemd/system/rke2-server.service
          selector: {package: binary, arch: [{{.}}], profile: controller}
        - source: {{$release}}/rke2.linux-{{.}}.tar.gz
          shasumFrom: {{$release}}/sha256sum-{{.}}.txt
          extractPath: lib/systemd/system/rke2-server.env
          target: /usr/local/lib/systemd/system/rke2-server.env
          selector: {package: binary, arch: [{{.}}], profile: controller}
        - source: {{$release}}/rke2.linux-{{.}}.tar.gz
          shasumFrom: {{$release}}/sha256sum-{{.}}.txt
          extractPath: lib/systemd/system/rke2-agent.service
          target: /usr/local/lib/systemd/system/rke2-agent.service
          selector: {package: binary, arch: [{{.}}], profile: worker}
        - source: {{$release}}/rke2.linux-{{.}}.tar.gz
          shasumFrom: {{$release}}/sha256sum-{{.}}.txt
          extractPath: lib/systemd/system/rke2-agent.env
          target: /usr/local/lib/systemd/system/rke2-agent.env
          selector: {package: binary, arch: [{{.}}], profile: worker}
        - source: {{$release}}/rke2.linux-{{.}}.tar.gz
          shasumFrom: {{$release}}/sha256sum-{{.}}.txt
          extractPath: share/rke2/rke2-cis-sysctl.conf
          target: /usr/local/share/rke2/rke2-cis-sysctl.conf
          selector: {package: binary, arch: [{{.}}]}
{{- end}}
