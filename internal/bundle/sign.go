package bundle

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/sha256"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"errors"
	"fmt"
	"strings"

	"github.com/secure-systems-lab/go-securesystemslib/encrypted"
	"gopkg.in/yaml.v3"

	"terraform-provider-cargoship/internal/bom"
	"terraform-provider-cargoship/internal/yamldoc"
)

// ParsePrivateKey reads a key as cosign makes it, or one in plain PEM. password is called only for one that is encrypted.
func ParsePrivateKey(text []byte, password func() ([]byte, error)) (*ecdsa.PrivateKey, error) {
	block, _ := pem.Decode(bom.Unindent(string(text)))
	if block == nil || !strings.Contains(block.Type, "PRIVATE") {
		return nil, errors.New("it is not a private key in PEM form; give cosign.key, which `cosign generate-key-pair` writes")
	}
	der := block.Bytes
	if block.Type == "ENCRYPTED SIGSTORE PRIVATE KEY" || block.Type == "ENCRYPTED COSIGN PRIVATE KEY" {
		secret, err := password()
		if err != nil {
			return nil, err
		}
		if der, err = encrypted.Decrypt(der, secret); err != nil {
			return nil, errors.New("the password does not open it")
		}
	}
	parsed, err := x509.ParsePKCS8PrivateKey(der)
	if block.Type == "EC PRIVATE KEY" {
		parsed, err = x509.ParseECPrivateKey(der)
	}
	if key, ok := parsed.(*ecdsa.PrivateKey); err == nil && ok && key.Curve == elliptic.P256() {
		return key, nil
	}
	return nil, errors.New("it is not an ECDSA P-256 key, as `cosign generate-key-pair` makes")
}

// Sign returns the entries that make a verified package one that is signed by key, and by no other. They are
// a signature, and distro.yaml, which has to say that it is signed.
func (p *Package) Sign(key *ecdsa.PrivateKey) ([]Entry, error) {
	definition := p.archived[DefinitionName].Data
	if !p.Definition.Build.Signed {
		var err error
		if definition, err = markSigned(definition); err != nil {
			return nil, fmt.Errorf("%s: %w", DefinitionName, err)
		}
	}
	hash := sha256.Sum256(definition)
	signature, errSigning := ecdsa.SignASN1(rand.Reader, key, hash[:])
	public, errPublic := x509.MarshalPKIXPublicKey(key.Public())
	hint := sha256.Sum256(public)
	text := base64.StdEncoding.EncodeToString
	bundle := fmt.Appendf(nil, signedBundle, text(hint[:]), text(hash[:]), text(signature))
	return []Entry{NewEntry(signatureName, bundle), NewEntry(DefinitionName, definition)}, errors.Join(errSigning, errPublic)
}

// signedBundle is a Sigstore bundle with no certificate and no entry in a transparency log.
const signedBundle = `{"mediaType":"application/vnd.dev.sigstore.bundle.v0.3+json","verificationMaterial":{"publicKey":{"hint":%q}},` +
	`"messageSignature":{"messageDigest":{"algorithm":"SHA2_256","digest":%q},"signature":%q}}` + "\n"

// markSigned keeps every document and field, since another builder may have written some that we do not read.
func markSigned(definition []byte) (marked []byte, _ error) {
	docs, err := yamldoc.Documents(definition)
	if err != nil {
		return nil, err
	}
	for _, doc := range docs {
		var whole struct {
			Build struct {
				Signed Flag                 `yaml:"signed"`
				Rest   map[string]yaml.Node `yaml:",inline"`
			} `yaml:"build"`
			Rest map[string]yaml.Node `yaml:",inline"`
		}
		if err := doc.Decode(&whole); err != nil {
			return nil, err
		}
		whole.Build.Signed = true
		text, err := yamldoc.Marshal(whole)
		if err != nil {
			return nil, err
		}
		marked = append(marked, text...)
	}
	return marked, nil
}
