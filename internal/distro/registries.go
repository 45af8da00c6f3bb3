package distro

import (
	"net/url"
	"regexp"

	"terraform-provider-cargoship/internal/record"
)

var unsafeInName = regexp.MustCompile(`[^A-Za-z0-9._-]`)

// CAPath is where hosts keep the CA of a registry server.
func CAPath(endpoint *url.URL) string {
	return "/etc/cargoship/tls/" + unsafeInName.ReplaceAllString(endpoint.Host, "_") + ".crt"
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
