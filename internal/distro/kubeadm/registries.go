package kubeadm

import (
	"fmt"
	"net/url"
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
		server, a := serverOf(endpoint), r.Access
		fmt.Fprintf(&text, "[host.%q]\n  capabilities = [\"pull\", \"resolve\"]\n", server.String())
		// containerd would add a /v2 of its own.
		if strings.Contains(server.Path, "/v2/") && !strings.HasSuffix(strings.TrimSuffix(server.Path, "/"), "/v2") {
			text.WriteString("  override_path = true\n")
		}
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

// runtimeLogins repeats each password for containerd's main file. Before 2.1 it
// gives those of hosts.toml to a registry, but not to the registry's token service.
func runtimeLogins(registries []cluster.Registry) string {
	var text strings.Builder
	done := map[string]bool{}
	for _, r := range registries {
		for _, endpoint := range r.Endpoints() {
			if host := serverOf(endpoint).Host; r.Access.Username != "" && r.Access.Token == "" && !done[host] {
				done[host] = true
				fmt.Fprintf(&text, "\n[plugins.\"io.containerd.grpc.v1.cri\".registry.configs.%q.auth]\n  auth = %q\n", host, r.Access.BasicAuth())
			}
		}
	}
	return text.String()
}

func serverOf(endpoint *url.URL) url.URL {
	server := *endpoint
	if server.Host == "docker.io" {
		server.Host = "registry-1.docker.io"
	}
	return server
}
