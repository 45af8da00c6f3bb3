//go:build linux

package main

import (
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/base64"
	"encoding/pem"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

const (
	day         = 24 * time.Hour
	authorities = "server-ca client-ca request-header-ca etcd/server-ca etcd/peer-ca"
)

// leaf is a certificate under server/tls.
type leaf struct {
	file, ca, user, group string
	names                 []string
}

func ensureKey(path string) (*ecdsa.PrivateKey, error) {
	if block, _ := pem.Decode([]byte(content(path))); block != nil {
		return x509.ParseECPrivateKey(block.Bytes)
	}
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, err
	}
	der, err := x509.MarshalECPrivateKey(key)
	if err != nil {
		return nil, err
	}
	return key, write(path, encodePEM("EC PRIVATE KEY", der))
}

func encodePEM(kind string, der []byte) string {
	return string(pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}))
}

func (c *config) ensureAuthorities() error {
	for name := range strings.FieldsSeq(authorities) {
		if exists(c.tls(name + ".crt")) {
			continue
		}
		key, err := ensureKey(c.tls(name + ".key"))
		if err != nil {
			return err
		}
		now := time.Now()
		ca := &x509.Certificate{
			Subject:   pkix.Name{CommonName: fmt.Sprintf("%s-%s@%d", c.product, strings.ReplaceAll(name, "/", "-"), now.Unix())},
			NotBefore: now.Add(-time.Hour), NotAfter: now.Add(3650 * day),
			IsCA: true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign | x509.KeyUsageDigitalSignature,
		}
		der, err := x509.CreateCertificate(rand.Reader, ca, ca, key.Public(), key)
		if err != nil {
			return err
		}
		if err := write(c.tls(name+".crt"), encodePEM("CERTIFICATE", der)); err != nil {
			return err
		}
	}
	_, err := ensureKey(c.tls("service.key"))
	return err
}

// sign returns the certificate followed by its CA's, as the real files have them.
func (c *config) sign(l leaf, public any) (string, error) {
	ca, err := tls.LoadX509KeyPair(c.tls(l.ca+".crt"), c.tls(l.ca+".key"))
	if err != nil {
		return "", err
	}
	cert := &x509.Certificate{
		Subject:   pkix.Name{CommonName: l.user, Organization: strings.Fields(l.group)},
		NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(365 * day),
		KeyUsage:    x509.KeyUsageDigitalSignature,
		ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth, x509.ExtKeyUsageServerAuth},
	}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(l.names))) {
		if ip := net.ParseIP(name); ip != nil {
			cert.IPAddresses = append(cert.IPAddresses, ip)
		} else if name != "" {
			cert.DNSNames = append(cert.DNSNames, name)
		}
	}
	der, err := x509.CreateCertificate(rand.Reader, cert, ca.Leaf, public, ca.PrivateKey)
	return encodePEM("CERTIFICATE", der) + content(c.tls(l.ca+".crt")), err
}

// ensureLeaf renews a certificate that lacks a name or ends within 120 days. It keeps the key and the old names.
func (c *config) ensureLeaf(l leaf) error {
	path := c.tls(l.file)
	if old, err := tls.LoadX509KeyPair(path+".crt", path+".key"); err == nil {
		has := old.Leaf.DNSNames
		for _, ip := range old.Leaf.IPAddresses {
			has = append(has, ip.String())
		}
		_, err := old.Leaf.Verify(x509.VerifyOptions{
			Roots: pool(content(c.tls(l.ca + ".crt"))), KeyUsages: []x509.ExtKeyUsage{x509.ExtKeyUsageAny},
		})
		lacks := slices.ContainsFunc(l.names, func(name string) bool { return name != "" && !slices.Contains(has, name) })
		if err == nil && !lacks && time.Until(old.Leaf.NotAfter) > 120*day {
			return nil
		}
		l.names = slices.Concat(l.names, has)
	}
	key, err := ensureKey(path + ".key")
	if err != nil {
		return err
	}
	cert, err := c.sign(l, key.Public())
	if err != nil {
		return err
	}
	return write(path+".crt", cert)
}

func (c *config) ensureLeaves() error {
	hostname, err := os.Hostname()
	if err != nil {
		return err
	}
	local := []string{"localhost", "127.0.0.1", "::1", c.ip, c.name}
	serving := slices.Concat(local, c.split("tls-san"), c.split("node-external-ip"), []string{
		hostname, c.get("advertise-address"), c.get("bind-address"), c.serviceAddress(1),
		"kubernetes", "kubernetes.default", "kubernetes.default.svc", "kubernetes.default.svc." + c.critical()["cluster-domain"],
	})
	for _, l := range []leaf{
		{"serving-kube-apiserver", "server-ca", "kube-apiserver", "", serving},
		{"client-admin", "client-ca", "system:admin", "system:masters", nil},
		{"client-controller", "client-ca", "system:kube-controller-manager", "system:masters", nil},
		{"client-scheduler", "client-ca", "system:kube-scheduler", "system:masters", nil},
		{"client-auth-proxy", "request-header-ca", "system:auth-proxy", "", nil},
		{"etcd/client", "etcd/server-ca", "etcd-client", "", nil},
		{"etcd/server-client", "etcd/server-ca", "etcd-server", "", local},
		{"etcd/peer-server-client", "etcd/peer-ca", "etcd-peer", "", local},
	} {
		if err := c.ensureLeaf(l); err != nil {
			return fmt.Errorf("issuing %s: %w", l.file, err)
		}
	}
	return nil
}

func (c *config) kubeconfig(url, leaf string) string {
	embed := func(name string) string { return base64.StdEncoding.EncodeToString([]byte(content(c.tls(name)))) }
	return fmt.Sprintf(`apiVersion: v1
clusters:
- cluster:
    certificate-authority-data: %s
    server: %s
  name: default
contexts:
- context:
    cluster: default
    user: default
  name: default
current-context: default
kind: Config
users:
- name: default
  user:
    client-certificate-data: %s
    client-key-data: %s
`, embed("server-ca.crt"), url, embed(leaf+".crt"), embed(leaf+".key"))
}

// runCertificate rotates by moving every leaf and its key aside, for the next start to issue anew.
func runCertificate(_ context.Context, c *config) error {
	if !slices.Equal(c.words, []string{"rotate"}) || c.get("service") != "" {
		return errors.New("the stand-in has only `certificate rotate`, for all services")
	}
	aside := c.data(fmt.Sprintf("%s/tls-%d/", map[bool]string{true: "server", false: "agent"}[exists(c.tls(""))], time.Now().Unix()))
	for _, dir := range []string{"server/tls", "server/tls/etcd", "agent"} {
		certs, err := filepath.Glob(c.data(dir + "/*.crt"))
		if err != nil {
			return err
		}
		for _, cert := range certs {
			if base := strings.TrimSuffix(cert, ".crt"); !strings.HasSuffix(base, "-ca") {
				if err := errors.Join(write(filepath.Join(aside, filepath.Base(cert)), content(cert)), os.Remove(cert), os.RemoveAll(base+".key")); err != nil {
					return err
				}
			}
		}
	}
	return nil
}
