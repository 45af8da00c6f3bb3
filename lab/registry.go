package lab

import (
	"bytes"
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"math/big"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"golang.org/x/crypto/bcrypt"

	"terraform-provider-cargoship/internal/wait"
)

const registryConfig = `version: 0.1
storage: {filesystem: {rootdirectory: /var/lib/registry}}
http: {addr: ":5000", tls: {certificate: /opt/registry/cert.pem, key: /opt/registry/key.pem}}
auth: {htpasswd: {realm: lab, path: /opt/registry/users}}
`

// Registry is Debian's docker-registry on the load balancer's machine. It takes TLS and a login.
type Registry struct {
	// Address has a port, and CA is the PEM to trust.
	Address, CA    string
	User, Password string

	transport http.RoundTripper
}

// StartRegistry starts a registry with one user.
func (l *Lab) StartRegistry(ctx context.Context, user, password string) (Registry, error) {
	r := Registry{Address: net.JoinHostPort(l.LoadBalancer, "5000"), User: user, Password: password}
	const include = "--include=docker-registry"
	tree, err := cached(ctx, "registry", []string{debianScript, include}, func(dir string) error {
		return runScript(ctx, "debian.sh", debianScript, dir, "--variant=extract", include)
	})
	if err != nil {
		return r, err
	}
	program, errProgram := os.ReadFile(filepath.Join(tree, "usr/bin/docker-registry"))
	hash, errHash := bcrypt.GenerateFromPassword([]byte(password), bcrypt.MinCost)
	cert, key, err := selfSigned(net.ParseIP(l.LoadBalancer))
	if err := errors.Join(errProgram, errHash, err); err != nil {
		return r, err
	}
	for file, content := range map[string][]byte{
		"registry": program, "cert.pem": cert, "key.pem": key, "users": fmt.Appendf(nil, "%s:%s\n", user, hash), "config.yml": []byte(registryConfig),
	} {
		if _, err := l.Exec(ctx, balancerHost, bytes.NewReader(content), "install", "-D", "/dev/stdin", "/opt/registry/"+file); err != nil {
			return r, err
		}
	}
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(cert)
	r.CA, r.transport = string(cert), &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}}
	_, err = l.Exec(ctx, balancerHost, nil, "systemd-run", "--unit=registry", "/opt/registry/registry", "serve", "/opt/registry/config.yml")
	return r, err
}

// PushWeb stores the content of WebImage under a repository and tag.
func (r Registry) PushWeb(ctx context.Context, reference string) error {
	web, errWeb := ownProgram(ctx, "web")
	tag, err := name.NewTag(r.Address + "/" + reference)
	if err := errors.Join(errWeb, err); err != nil {
		return err
	}
	// Another entrypoint makes it another image, which no host has yet.
	built, err := image{files: map[string]string{"pulled": web}, entrypoint: []string{"/pulled"}}.build()
	if err != nil {
		return err
	}
	return wait.Until(ctx, time.Minute, func(ctx context.Context) error {
		return remote.Write(tag, built, remote.WithContext(ctx), remote.WithTransport(r.transport), remote.WithAuth(&authn.Basic{Username: r.User, Password: r.Password}))
	})
}

// selfSigned returns a certificate that is its own authority, and its key, in PEM.
func selfSigned(address net.IP) (cert, key []byte, err error) {
	public, private, err := ed25519.GenerateKey(rand.Reader)
	if err != nil {
		return nil, nil, err
	}
	template := &x509.Certificate{
		SerialNumber: big.NewInt(1), IPAddresses: []net.IP{address}, NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().AddDate(0, 1, 0),
		IsCA: true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign | x509.KeyUsageDigitalSignature,
	}
	template.Subject.CommonName = "lab registry"
	cert, errCert := x509.CreateCertificate(rand.Reader, template, template, public, private)
	key, errKey := x509.MarshalPKCS8PrivateKey(private)
	return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: cert}), pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}), errors.Join(errCert, errKey)
}
