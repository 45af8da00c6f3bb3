package kubeadm

import (
	"fmt"
	"strings"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/distro"
	"terraform-provider-cargoship/internal/record"
)

const registryDir = "/etc/containerd/certs.d"

// hostsFile renders containerd's hosts.toml for one registry.
func hostsFile(r cluster.Registry) distro.File {
	var text strings.Builder
	for _, endpoint := range r.Endpoints() {
		server := *endpoint
		if server.Host == "docker.io" {
			server.Host = "registry-1.docker.io"
		}
		a := r.Access
		fmt.Fprintf(&text, "[host.%q]\n  capabilities = [\"pull\", \"resolve\"]\n", server.String())
		if a.CA != "" {
			fmt.Fprintf(&text, "  ca = %q\n", distro.CAPath(endpoint))
		}
		if a.CertFile != "" {
			fmt.Fprintf(&text, "  client = [[%q, %q]]\n", a.CertFile, a.KeyFile)
		}
		if a.InsecureSkipVerify {
			text.WriteString("  skip_verify = true\n")
		}
		authorization := "Bearer " + a.Token
		if a.Token == "" {
			authorization = "Basic " + a.BasicAuth()
		}
		if a.Token != "" || a.Username != "" {
			fmt.Fprintf(&text, "  [host.%q.header]\n    Authorization = %q\n", server.String(), authorization)
		}
	}
	dir := r.Name
	if dir == cluster.AnyRegistry {
		dir = "_default"
	}
	return distro.Rendered(registryDir+"/"+dir+"/hosts.toml", record.KindConfig, 0o600, []byte(text.String()))
}
