package survey

import (
	"bytes"
	"crypto/x509"
	"encoding/pem"
	"slices"
	"strings"
)

func (e *Engine) readCertificates(s sections) {
	paths := pairs(s["certificates"])
	// The authority goes into state, so a key in the same file must not go with it.
	for block, rest := pem.Decode(s.file(paths["ca"])); block != nil; block, rest = pem.Decode(rest) {
		if block.Type == "CERTIFICATE" {
			e.CA += string(pem.EncodeToMemory(block))
		}
	}
	if certs := Certificates(s.file(paths["kubelet"])); len(certs) > 0 {
		e.NodeName = strings.TrimPrefix(certs[0].Subject.CommonName, "system:node:")
	}
	var leaves []*x509.Certificate
	for path := range strings.Lines(string(s["leaves"])) {
		leaves = append(leaves, Certificates(s.file(strings.TrimSuffix(path, "\n")))...)
	}
	for _, cert := range leaves {
		if cert.Subject.CommonName == "kube-apiserver" {
			e.ServingNames = append(e.ServingNames, cert.DNSNames...)
			for _, ip := range cert.IPAddresses {
				e.ServingNames = append(e.ServingNames, ip.String())
			}
		}
		if !cert.IsCA && (e.Certificate.Expires.IsZero() || cert.NotAfter.Before(e.Certificate.Expires)) {
			e.Certificate = Validity{cert.NotBefore, cert.NotAfter}
		}
	}
}

// Certificates reads the certificates in PEM text, passing over anything else.
func Certificates(text []byte) []*x509.Certificate {
	var certs []*x509.Certificate
	for block, rest := pem.Decode(text); block != nil; block, rest = pem.Decode(rest) {
		if cert, err := x509.ParseCertificate(block.Bytes); err == nil {
			certs = append(certs, cert)
		}
	}
	return certs
}

// SameCA reports whether two PEM bundles share a certificate authority. Keys
// are compared, so that a re-issued or cross-signed authority is still itself.
func SameCA(a, b string) bool {
	if a == b {
		return a != ""
	}
	others := Certificates([]byte(b))
	return slices.ContainsFunc(Certificates([]byte(a)), func(x *x509.Certificate) bool {
		return slices.ContainsFunc(others, func(y *x509.Certificate) bool {
			return bytes.Equal(x.RawSubjectPublicKeyInfo, y.RawSubjectPublicKeyInfo)
		})
	})
}
