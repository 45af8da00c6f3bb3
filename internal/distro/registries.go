package distro

import (
	"net/url"

	"terraform-provider-cargoship/internal/bundle"
	"terraform-provider-cargoship/internal/record"
)

// CAPath is where hosts keep the CA of a registry server.
func CAPath(endpoint *url.URL) string {
	return "/etc/cargoship/tls/" + bundle.FileName(endpoint.Host) + ".crt"
}

func registryCAs(n Node) []File {
	var files []File
	for _, r := range n.Spec.Registries {
		for _, endpoint := range r.Endpoints() {
			if r.Access.CA != "" {
				f := Rendered(CAPath(endpoint), record.KindConfig, 0o600, []byte(r.Access.CA))
				f.Shown = "the CA for " + r.Name
				files = append(files, f)
			}
		}
	}
	return files
}
