package remote

import (
	"bytes"
	"crypto"
	"crypto/x509"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"strings"
	"sync"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/agent"

	"terraform-provider-cargoship/internal/bom"
	"terraform-provider-cargoship/internal/collection"
	"terraform-provider-cargoship/internal/home"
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

	mu     sync.Mutex
	socket net.Conn
	agent  agent.Agent
	closed bool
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

// signers returns the configured keys, or else the agent's and the usual files'.
func (k *keyring) signers(keyPath string) ([]ssh.Signer, error) {
	ids, err := k.configured(keyPath)
	if err != nil {
		return nil, err
	}
	if len(ids) == 0 {
		return k.defaults()
	}
	var signers []ssh.Signer
	for _, id := range ids {
		more, err := k.signersOf(id)
		if err != nil {
			return nil, fmt.Errorf("%w: %w", ErrAuth, err)
		}
		signers = append(signers, more...)
	}
	return signers, nil
}

func (k *keyring) defaults() ([]ssh.Signer, error) {
	signers := k.agentSigners()
	offered := collection.Map(signers, ssh.Signer.PublicKey)
	problem := errors.New("there is no key to log in with; set key_path or ssh.private_key, or add a key to the agent")
	for _, name := range []string{"id_ed25519", "id_ecdsa", "id_rsa"} {
		var more []ssh.Signer
		id, err := k.file("~/.ssh/" + name)
		if err == nil {
			more, err = k.signersOf(id)
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			problem = err
		}
		for _, s := range more {
			// Every offer counts against the host's MaxAuthTries.
			if !hasKey(offered, s.PublicKey()) {
				signers = append(signers, s)
			}
		}
	}
	if len(signers) == 0 {
		return nil, fmt.Errorf("%w: %w", ErrAuth, problem)
	}
	return signers, nil
}

// signersOf returns the identity's certificate, if it has one, and its key.
func (k *keyring) signersOf(id identity) ([]ssh.Signer, error) {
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
	if id.cert == nil {
		return signers, nil
	}
	certified, err := ssh.NewCertSigner(id.cert, signers[0])
	if err != nil {
		return nil, fmt.Errorf("using the certificate of %s: %w", id.name, err)
	}
	return append([]ssh.Signer{certified}, signers...), nil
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

// agentSigners lists the agent's keys. As for ssh, a dead agent is no agent.
func (k *keyring) agentSigners() []ssh.Signer {
	k.mu.Lock()
	if path := os.Getenv("SSH_AUTH_SOCK"); k.agent == nil && !k.closed && path != "" {
		if socket, err := net.Dial("unix", path); err == nil {
			k.socket, k.agent = socket, agent.NewClient(socket)
		}
	}
	client := k.agent
	k.mu.Unlock()
	if client == nil {
		return nil
	}
	signers, _ := client.Signers()
	return signers
}

func (k *keyring) close() {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.closed = true
	if k.socket != nil {
		_ = k.socket.Close()
	}
}

// readPublicKey returns nil for a file that is absent or holds none.
func readPublicKey(path string) ssh.PublicKey {
	data, _ := readKeyFile(path)
	key, _, _, _, _ := ssh.ParseAuthorizedKey(bom.Decode(data))
	return key
}
