package bundle_test

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/sha256"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"os"
	"strings"
	"testing"

	"terraform-provider-cargoship/internal/bundle"
	"terraform-provider-cargoship/internal/digest"
)

func signingKey(t *testing.T, curve elliptic.Curve) (*ecdsa.PrivateKey, string) {
	t.Helper()
	key, err := ecdsa.GenerateKey(curve, rand.Reader)
	must(t, err)
	der, err := x509.MarshalPKIXPublicKey(key.Public())
	must(t, err)
	return key, string(pem.EncodeToMemory(&pem.Block{Type: "PUBLIC KEY", Bytes: der}))
}

// sign signs the last member, which is distro.yaml.
func sign(t *testing.T, key *ecdsa.PrivateKey, members []member) string {
	t.Helper()
	hash := sha256.Sum256([]byte(members[len(members)-1].body))
	signature, err := ecdsa.SignASN1(rand.Reader, key, hash[:])
	must(t, err)
	return base64.StdEncoding.EncodeToString(signature)
}

func signatureOf(t *testing.T, key *ecdsa.PrivateKey, material string, members []member) member {
	t.Helper()
	return member{name: "distro.bundle.sig", body: fmt.Sprintf(
		`{"mediaType":"application/vnd.dev.sigstore.bundle.v0.3+json","verificationMaterial":{%q:{}},"messageSignature":{"signature":%q}}`,
		material, sign(t, key, members))}
}

// cosign2SignatureOf has the form that cosign 2 writes by default, with cert in PEM.
func cosign2SignatureOf(t *testing.T, key *ecdsa.PrivateKey, cert string, members []member) member {
	t.Helper()
	body := fmt.Sprintf(`{"base64Signature":%q`, sign(t, key, members))
	if cert != "" {
		body += fmt.Sprintf(`,"cert":%q,"rekorBundle":{"Payload":{"logIndex":1}}`, base64.StdEncoding.EncodeToString([]byte(cert)))
	}
	return member{name: "distro.bundle.sig", body: body + "}"}
}

func TestAKeyAdmitsOnlyWhatItSignedEvenFromTheCache(t *testing.T) {
	key, public := signingKey(t, elliptic.P256())
	other, _ := signingKey(t, elliptic.P256())
	members := plainMembers(plainDefinition)
	certificate := string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: []byte("of an identity")}))
	for name, c := range map[string]struct {
		extra []member
		want  string
	}{
		"signed":    {[]member{signatureOf(t, key, "publicKey", members)}, ""},
		"unsigned":  {nil, "not signed"},
		"other key": {[]member{signatureOf(t, other, "publicKey", members)}, "does not match"},
		"altered":   {[]member{signatureOf(t, key, "publicKey", plainMembers(plainDefinition+"#"))}, "does not match"},
		"keyless":   {[]member{signatureOf(t, key, "certificate", members)}, "keyless"},
		"hollow":    {[]member{{name: "distro.bundle.sig", body: "{}"}}, "no messageSignature"},
		"garbage":   {[]member{{name: "distro.bundle.sig", body: "<"}}, "not a Sigstore bundle"},

		"cosign 2":               {[]member{cosign2SignatureOf(t, key, "", members)}, ""},
		"cosign 2, with its key": {[]member{cosign2SignatureOf(t, key, public, members)}, ""},
		"cosign 2, other key":    {[]member{cosign2SignatureOf(t, other, public, members)}, "does not match"},
		"cosign 2, altered":      {[]member{cosign2SignatureOf(t, key, "", plainMembers(plainDefinition+"#"))}, "does not match"},
		"cosign 2, keyless":      {[]member{cosign2SignatureOf(t, other, certificate, members)}, "keyless"},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			path := save(t, dir, "p.tar", tarOf(t, append(c.extra, members...)))
			openAt(t, path, dir)
			for _, reverify := range []bool{false, true} {
				_, err := open(t.Context(), path, options{CacheDir: dir, PublicKey: public, Reverify: reverify})
				if c.want == "" {
					must(t, err)
				} else {
					wantError(t, err, c.want)
				}
			}
		})
	}
}

func TestPublicKeysAreTakenAsPastedAndWrongOnesNamed(t *testing.T) {
	_, public := signingKey(t, elliptic.P256())
	must(t, bundle.ValidatePublicKey("\ufeff  "+strings.ReplaceAll(public, "\n", "\r\n  ")))
	_, p384 := signingKey(t, elliptic.P384())
	wantError(t, bundle.ValidatePublicKey(p384), "P-256")
	wantError(t, bundle.ValidatePublicKey("cosign.pub"), "not in PEM form")
	wantError(t, bundle.ValidatePublicKey(public+public), "several")
	wantError(t, bundle.ValidatePublicKey(strings.ReplaceAll(public, "PUBLIC", "ENCRYPTED SIGSTORE PRIVATE")), "private key")
}

// The files in testdata/cosign were made by cosign 3.0.4, with the command in the packages guide.
func TestASignatureFromCosignVerifies(t *testing.T) {
	read := func(name string) []byte {
		data, err := os.ReadFile("testdata/cosign/" + name)
		must(t, err)
		return data
	}
	key, err := bundle.ParsePublicKey(string(read("cosign.pub")))
	must(t, err)
	definition, signature := read("distro.yaml"), read("distro.bundle.sig")
	must(t, bundle.Signed("sha256:"+digest.Sum(definition), signature).CheckSignature(key))
	wantError(t, bundle.Signed("sha256:"+digest.Sum(append(definition, '#')), signature).CheckSignature(key), "does not match")
}
