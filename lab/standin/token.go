//go:build linux

package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"fmt"
	"net/http"
	"os"
	"regexp"
	"strings"
	"time"
)

// token is a join token. caHash and user are empty in the short form.
// A bootstrap token has no user, and ID.SECRET for its password.
type token struct{ caHash, user, password string }

var bootstrapForm = regexp.MustCompile(`^[a-z0-9]{6}\.[a-z0-9]{16}$`)

func (t token) isBootstrap() bool { return t.user == "" && bootstrapForm.MatchString(t.password) }

// knowsBootstrapToken reports whether the cluster holds a bootstrap token that may still be used.
func (s *server) knowsBootstrapToken(ctx context.Context, text string) bool {
	id, password, _ := strings.Cut(text, ".")
	var secret resource
	if !bootstrapForm.MatchString(text) || s.api.get(ctx, secretsPath+"/bootstrap-token-"+id, &secret) != nil {
		return false
	}
	expires, err := time.Parse(time.RFC3339, string(secret.Data["expiration"]))
	current := secret.Data["expiration"] == nil || err == nil && time.Now().Before(expires)
	return current && string(secret.Data["token-secret"]) == password && string(secret.Data["usage-bootstrap-authentication"]) == "true"
}

// knowsAgent admits the holder of a bootstrap token, and a kubelet's certificate for as long as its Node exists.
func (s *server) knowsAgent(r *http.Request) bool {
	if certs := r.TLS.PeerCertificates; len(certs) > 0 {
		if name, isNode := strings.CutPrefix(certs[0].Subject.CommonName, "system:node:"); isNode && s.api.get(r.Context(), nodesPath+name, nil) == nil {
			return true
		}
	}
	bearer, _ := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer ")
	return s.knowsBootstrapToken(r.Context(), bearer)
}

func parseToken(text string) (token, error) {
	rest, long := strings.CutPrefix(strings.TrimSpace(text), "K10")
	if !long {
		return token{password: rest}, nil
	}
	hash, credentials, _ := strings.Cut(rest, "::")
	if bootstrapForm.MatchString(credentials) {
		return token{caHash: hash, password: credentials}, nil
	}
	user, password, ok := strings.Cut(credentials, ":")
	if !ok {
		return token{}, errors.New("invalid token format")
	}
	return token{hash, user, password}, nil
}

// token reads the key token or agent-token, or the file named by its twin.
func (c *config) token(ctx context.Context, key string) (token, error) {
	path := c.get(key + "-file")
	if path == "" {
		return parseToken(c.get(key))
	}
	ctx, cancel := context.WithTimeout(ctx, 4*time.Minute)
	defer cancel()
	if err := until(ctx, "for file "+path, func() error { _, err := os.Stat(path); return err }); err != nil {
		return token{}, fmt.Errorf("waiting for %s: %w", path, err)
	}
	return parseToken(content(path))
}

// stored returns the token in one of a server's token files.
func (c *config) stored(name string) token {
	t, _ := parseToken(content(c.data("server/" + name)))
	return t
}

func randomHex(bytes int) string {
	raw := make([]byte, bytes)
	_, _ = rand.Read(raw) // It never fails.
	return hex.EncodeToString(raw)
}

// dialSupervisor learns a server's CA, checks it against the token, and returns a client that trusts it alone.
func dialSupervisor(ctx context.Context, url string, t token, user string) (*client, string, error) {
	if !strings.HasPrefix(url, "https://") {
		return nil, "", fmt.Errorf("only https:// URLs are supported, invalid scheme: %s", url)
	}
	url = strings.TrimSuffix(url, "/")
	trusting := newClient("", nil, url)
	trusting.transport.TLSClientConfig.InsecureSkipVerify = true
	defer trusting.transport.CloseIdleConnections()
	var ca string
	if err := trusting.do(ctx, http.MethodGet, "/cacerts", nil, &ca); err != nil {
		return nil, "", fmt.Errorf("failed to get CA certs: %w", err)
	}
	if t.caHash != "" && t.caHash != digest(ca) {
		return nil, "", fmt.Errorf("token CA hash does not match the Cluster CA certificate hash: %s != %s", t.caHash, digest(ca))
	}
	supervisor := newClient(ca, nil, url)
	if t.isBootstrap() {
		supervisor.bearer = t.password
	} else {
		supervisor.user, supervisor.password = cmp.Or(t.user, user), t.password
	}
	return supervisor, ca, nil
}
