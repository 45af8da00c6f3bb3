package cluster

import (
	"crypto/x509"
	"errors"
	"net/url"
	"regexp"
	"strings"

	"terraform-provider-cargoship/internal/redact"
)

// AnyRegistry names the entry for registries that have none of their own.
const AnyRegistry = "*"

// HostPath is the form of a certificate's or a key's path on the hosts.
var HostPath = regexp.MustCompile(`^/[ -~]+$`)

// Registry says how nodes pull the images of one registry. Credentials and TLS
// settings are those of its mirrors or, if it has none, its own.
type Registry struct {
	Name    string
	Mirrors []string
	// Rewrite maps a regular expression on the repository to its replacement.
	Rewrite map[string]string
	Access  RegistryAccess
}

// RegistryAccess is what it takes to talk to a registry server.
type RegistryAccess struct {
	Username, Password, Token string
	// CA is PEM. CertFile and KeyFile are paths on the hosts.
	CA, CertFile, KeyFile string
	InsecureSkipVerify    bool
}

// Endpoints are the URLs that Access applies to.
func (r Registry) Endpoints() []*url.URL {
	names := r.Mirrors
	if len(names) == 0 {
		names = []string{r.Name}
	}
	var urls []*url.URL
	for _, name := range names {
		if u, err := mirrorURL(name); err == nil {
			urls = append(urls, u)
		}
	}
	return urls
}

func mirrorURL(mirror string) (*url.URL, error) {
	if !strings.Contains(mirror, "://") {
		mirror = "https://" + mirror
	}
	return url.Parse(mirror)
}

// CheckMirror accepts an HTTP or HTTPS URL, whose scheme may be left out.
func CheckMirror(mirror string) error {
	u, err := mirrorURL(mirror)
	switch {
	case strings.Contains(mirror, "@"):
		return errors.New("a mirror's URL cannot hold credentials: use username and password_wo")
	case err != nil, u.Scheme != "https" && u.Scheme != "http", CheckServerName(u.Hostname()) != nil, strings.ContainsAny(mirror, "\"\\?# "):
		return redact.Refuse(mirror, "is not a URL such as https://mirror.example:5000")
	}
	return nil
}

// CheckRegistryName accepts a registry as image names have it, or AnyRegistry.
func CheckRegistryName(name string) error {
	ok := name == AnyRegistry || !strings.Contains(name, "/") && CheckMirror(name) == nil
	return redact.Require(ok, name, `is not a registry's name: give host[:port] without a scheme or path, or "*"`)
}

// CheckCA accepts PEM certificates.
func CheckCA(pem string) error {
	if strings.Contains(pem, "PRIVATE KEY") || !x509.NewCertPool().AppendCertsFromPEM([]byte(pem)) {
		return errors.New("give the CA's certificate in PEM, without its key; file() reads one from a path")
	}
	return nil
}
