package remote

import (
	"bytes"
	"crypto"
	"crypto/x509"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/agent"

	"terraform-provider-cargoship/internal/bom"
	"terraform-provider-cargoship/internal/home"
	"terraform-provider-cargoship/internal/sshconfig"
)

// An identity is a key to log in with. Its private half is nil when only the
// agent can sign with it.
type identity struct {
	name    string
	public  ssh.PublicKey
	private crypto.PrivateKey
	signer  ssh.Signer
	cert    *ssh.Certificate
	// tidied is set when ssh itself would not read its file.
	tidied bool
}

// keyring loads and keeps the operator's keys.
type keyring struct {
	privateKey, passphrase string
	loaded                 memo[string, identity]

	agent memo[struct{}, agent.Agent]
}

// configured returns the keys named by keyPath and private_key.
func (k *keyring) configured(keyPath string) ([]identity, error) {
	var ids []identity
	if keyPath != "" {
		id, err := k.file(keyPath)
		if err != nil {
			return nil, fmt.Errorf("%w: %w; check key_path", ErrAuth, err)
		}
		ids = append(ids, id)
	}
	if k.privateKey != "" {
		id, err := k.loaded.get("", func() (identity, error) { return k.parse("ssh.private_key", []byte(k.privateKey)) })
		if err != nil {
			return nil, fmt.Errorf("%w: %w", ErrAuth, err)
		}
		ids = append(ids, id)
	}
	return ids, nil
}

// usual returns the keys that ssh would offer: those that ssh_config names and then the agent's, or else the
// agent's and then the usual files'. whyNone is what to say if there are none.
func (k *keyring) usual(route *sshconfig.Route) (signers []ssh.Signer, whyNone error) {
	whyNone = errors.New("there is no key to log in with; set key_path or ssh.private_key, or add a key to the agent")
	var held []ssh.Signer
	if !route.IdentitiesOnly {
		held = k.agentSigners()
	}
	files := route.IdentityFiles
	if files == nil {
		signers, files = held, []string{"~/.ssh/id_ed25519", "~/.ssh/id_ecdsa", "~/.ssh/id_rsa"}
	}
	for _, name := range files {
		var more []ssh.Signer
		id, err := k.file(name)
		if err == nil {
			more, err = k.signersOf(id, route.CertificateFiles)
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			whyNone = err
		}
		signers = append(signers, more...)
	}
	return slices.Concat(signers, certified(held, route.CertificateFiles), held), whyNone
}

// signersOf returns the identity's certificates, if it has any, and its key.
func (k *keyring) signersOf(id identity, certificateFiles []string) ([]ssh.Signer, error) {
	var signers []ssh.Signer
	if id.signer != nil {
		signers = append(signers, id.signer)
	} else if id.public != nil {
		for _, s := range k.agentSigners() {
			if held, err := ssh.ParsePublicKey(s.PublicKey().Marshal()); err == nil && hasKey([]ssh.PublicKey{id.public}, plainKey(held)) {
				signers = append(signers, s)
			}
		}
	}
	if len(signers) == 0 {
		return nil, fmt.Errorf("%s is encrypted or only a public key, and the agent does not hold it; "+
			"set ssh.passphrase, name the private key, or add it to the agent", id.name)
	}
	return slices.Concat(certified(signers, certificateFiles), certify(signers, id.cert), signers), nil
}

// certified pairs the certificates in these files with their keys.
func certified(keys []ssh.Signer, files []string) (signers []ssh.Signer) {
	for _, name := range files {
		if path, err := home.Expand(name); err == nil {
			cert, _ := readPublicKey(path).(*ssh.Certificate)
			signers = append(signers, certify(keys, cert)...)
		}
	}
	return signers
}

// certify is empty unless there is a certificate, and it is for one of the keys.
func certify(keys []ssh.Signer, cert *ssh.Certificate) []ssh.Signer {
	for i := 0; i < len(keys) && cert != nil; i++ {
		if signer, err := ssh.NewCertSigner(cert, keys[i]); err == nil {
			return []ssh.Signer{signer}
		}
	}
	return nil
}

func (k *keyring) file(name string) (identity, error) {
	return k.loaded.get(name, func() (identity, error) {
		if strings.Contains(name, "PRIVATE KEY") {
			return identity{}, errors.New("a key was given where its path belongs; key material goes in ssh.private_key")
		}
		path, err := home.Expand(name)
		if err != nil {
			return identity{}, err
		}
		data, err := readKeyFile(path)
		if err != nil {
			return identity{}, fmt.Errorf("reading the key: %w", err)
		}
		id, err := k.parse(name, data)
		if id.signer == nil && id.public == nil {
			// Hardware keys and encrypted PEM show their public half only here.
			if id.public = readPublicKey(path + ".pub"); id.public != nil && !errors.Is(err, x509.IncorrectPasswordError) {
				err = nil
			}
		}
		if cert, ok := readPublicKey(strings.TrimSuffix(path, ".pub") + "-cert.pub").(*ssh.Certificate); ok && id.public != nil &&
			hasKey([]ssh.PublicKey{id.public}, cert.Key) {
			id.cert = cert
		}
		return id, err
	})
}

func (k *keyring) parse(name string, data []byte) (identity, error) {
	given := data
	data = tidyKey(data)
	id := identity{name: name, tidied: !bytes.Equal(given, data)}
	if what := notAKey(data); what != "" {
		return id, fmt.Errorf("%s is not a usable private key: %s", name, what)
	}
	if public, _, _, _, err := ssh.ParseAuthorizedKey(data); err == nil {
		id.public = plainKey(public)
		return id, nil
	}
	private, err := ssh.ParseRawPrivateKey(data)
	if locked, ok := errors.AsType[*ssh.PassphraseMissingError](err); ok {
		if k.passphrase == "" {
			id.public = locked.PublicKey
			return id, nil
		}
		private, err = ssh.ParseRawPrivateKeyWithPassphrase(data, []byte(k.passphrase))
		if errors.Is(err, x509.IncorrectPasswordError) {
			return id, fmt.Errorf("ssh.passphrase does not unlock %s: %w", name, err)
		}
	}
	if err == nil {
		id.signer, err = ssh.NewSignerFromKey(private)
	}
	if err != nil {
		return id, fmt.Errorf("%s is not a usable private key: %w", name, err)
	}
	id.private, id.public = private, id.signer.PublicKey()
	return id, nil
}

// readPublicKey returns nil for a file that is absent or holds none.
func readPublicKey(path string) ssh.PublicKey {
	data, _ := readKeyFile(path)
	key, _, _, _, _ := ssh.ParseAuthorizedKey(bom.Decode(data))
	return key
}
