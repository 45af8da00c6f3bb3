package bundle

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/x509"
	"encoding/hex"
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"strings"

	"terraform-provider-cargoship/internal/bom"
	"terraform-provider-cargoship/internal/bundle/internal/tarfile"
)

// ValidatePublicKey checks that text is a key that can verify a package.
func ValidatePublicKey(text string) error {
	_, err := ParsePublicKey(text)
	return err
}

// ParsePublicKey never quotes its input, which may be a private key.
func ParsePublicKey(text string) (*ecdsa.PublicKey, error) {
	block, rest := pem.Decode(bom.Unindent(text))
	switch second, _ := pem.Decode(rest); {
	case block == nil:
		return nil, errors.New("the public key is not in PEM form; give the content of cosign.pub")
	case strings.Contains(block.Type, "PRIVATE"):
		return nil, errors.New("that is a private key; give the content of cosign.pub")
	case second != nil:
		return nil, errors.New("the public key has several PEM blocks; give only the key that signed the package")
	}
	parsed, err := x509.ParsePKIXPublicKey(block.Bytes)
	if key, ok := parsed.(*ecdsa.PublicKey); err == nil && ok && key.Curve == elliptic.P256() {
		return key, nil
	}
	return nil, errors.New("the public key is not an ECDSA P-256 key, as `cosign generate-key-pair` makes")
}

// signatureBundle is the part of a bundle that a key can verify, in either of the forms that cosign writes.
type signatureBundle struct {
	VerificationMaterial struct {
		Certificate      *struct{} `json:"certificate"`
		CertificateChain *struct{} `json:"x509CertificateChain"`
	} `json:"verificationMaterial"`
	MessageSignature struct {
		Signature []byte `json:"signature"`
	} `json:"messageSignature"`

	// The form that cosign 2 writes by default.
	Base64Signature []byte `json:"base64Signature"`
	Cert            []byte `json:"cert"`
}

func (b signatureBundle) signature() []byte {
	if len(b.MessageSignature.Signature) > 0 {
		return b.MessageSignature.Signature
	}
	return b.Base64Signature
}

func (b signatureBundle) keyless() bool {
	// Cert is PEM, and only a certificate there makes a signature keyless.
	block, _ := pem.Decode(b.Cert)
	return b.VerificationMaterial.Certificate != nil || b.VerificationMaterial.CertificateChain != nil || block != nil && block.Type == "CERTIFICATE"
}

// CheckSignature needs only the package's digest, since that is the hash of
// distro.yaml, which is what gets signed.
func (p *Package) CheckSignature(key *ecdsa.PublicKey) error {
	text := p.archived[signatureName].Data
	if len(text) == 0 {
		return errors.New("a public key was given, but the package is not signed; sign it with `package sign`, or give no key")
	}
	var parsed signatureBundle
	if err := json.Unmarshal(text, &parsed); err != nil {
		return tarfile.Damaged("%s is not a Sigstore bundle: %w", signatureName, err)
	}
	hash, err := hex.DecodeString(strings.TrimPrefix(p.Digest, "sha256:"))
	switch signature := parsed.signature(); {
	case err != nil:
		return err
	case parsed.keyless():
		return errors.New("the package has a keyless signature, which a public key cannot verify; sign it with the key")
	case len(signature) == 0:
		return fmt.Errorf("%s holds no messageSignature or base64Signature; sign the package again with the key", signatureName)
	case !ecdsa.VerifyASN1(key, hash, signature):
		return errors.New("the signature does not match the public key: the package was signed with another key, or was altered")
	}
	return nil
}
