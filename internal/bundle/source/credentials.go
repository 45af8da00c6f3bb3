package source

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/url"
	"os"
	"slices"
	"strings"
	"unicode"
)

// CredentialsVariable is the environment variable that holds Credentials as JSON.
const CredentialsVariable = "CARGOSHIP_PACKAGE_CREDENTIALS" //nolint:gosec // A name, not a secret.

// Credentials are what web servers ask for, by HOST or HOST:PORT. With no
// port, an entry is for the scheme's own.
type Credentials map[string]Credential

// Credential is what one server asks for.
type Credential struct {
	Username string `json:"username"`
	Password string `json:"password"`
	// Token is a bearer token.
	Token string `json:"token"`
	// Query is added to the URL's own, as for a signed URL.
	Query string `json:"query"`
}

// CredentialsFromEnvironment reads CredentialsVariable, which may be unset.
func CredentialsFromEnvironment() (Credentials, error) {
	text := os.Getenv(CredentialsVariable)
	if strings.TrimSpace(text) == "" {
		return nil, nil
	}
	var c Credentials
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.DisallowUnknownFields()
	// The decoder's own message may quote a secret.
	if decoder.Decode(&c) != nil || decoder.More() {
		return nil, fmt.Errorf(`%s must be JSON such as {"files.example.com": {"username": "...", "password": "..."}}, `+
			`with no fields but these, token and query`, CredentialsVariable)
	}
	if err := c.Validate(); err != nil {
		return nil, fmt.Errorf("%s: %w", CredentialsVariable, err)
	}
	return c, nil
}

// Validate quotes no secret, nor a key that might hold one.
func (c Credentials) Validate() error {
	seen := map[string]bool{}
	for _, host := range slices.Sorted(maps.Keys(c)) {
		u, err := url.Parse("https://" + host)
		if err != nil || u.Host != host || u.Hostname() == "" || strings.Contains(host, "*") {
			return errors.New("each key must be one server, such as files.example.com or files.example.com:8443, with no scheme, user or path")
		}
		if seen[serverOf(u)] {
			return fmt.Errorf("%s has two entries; keep one", host)
		}
		seen[serverOf(u)] = true
		if err := c[host].validate(); err != nil {
			return fmt.Errorf("the entry for %s %w", host, err)
		}
	}
	return nil
}

func (c Credential) validate() error {
	switch {
	case c == Credential{}:
		return errors.New("is empty; give username and password, token, or query")
	case c.Token != "" && c.isLogin():
		return errors.New("has a token as well as a username or password; keep one")
	case strings.ContainsFunc(c.Username+c.Password+c.Token+c.Query, unicode.IsControl):
		return errors.New("has more than one line in a value; trimspace() drops a final newline")
	case strings.ContainsAny(c.Query, " #"):
		return errors.New("has a space or # in its query; percent-encode it")
	}
	return nil
}

func (c Credential) isLogin() bool { return c.Username != "" || c.Password != "" }

// Secrets are the texts to mask.
func (c Credentials) Secrets() []string {
	var secrets []string
	for _, credential := range c {
		secrets = append(secrets, credential.Password, credential.Token, credential.Query)
	}
	return secrets
}

// at finds the entry for the server of u.
func (c Credentials) at(u *url.URL) Credential {
	for host, credential := range c {
		if serverOf(&url.URL{Scheme: u.Scheme, Host: host}) == serverOf(u) {
			return credential
		}
	}
	return Credential{}
}

func serverOf(u *url.URL) string {
	port := "443"
	if u.Scheme == "http" {
		port = "80"
	}
	return net.JoinHostPort(strings.ToLower(u.Hostname()), cmp.Or(u.Port(), port))
}
