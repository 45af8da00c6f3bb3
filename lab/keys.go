package lab

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rand"
	"encoding/pem"
	"fmt"
	"os"

	"golang.org/x/crypto/ssh"
)

func writeEd25519Key(path string) error {
	_, key, err := ed25519.GenerateKey(rand.Reader)
	if err != nil {
		return fmt.Errorf("generating %s: %w", path, err)
	}
	return writeKeyPair(path, key)
}

func writeECDSAKey(path string) error {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return fmt.Errorf("generating %s: %w", path, err)
	}
	return writeKeyPair(path, key)
}

// writeKeyPair writes path and path.pub, as ssh-keygen does.
func writeKeyPair(path string, key crypto.Signer) error {
	private, err := ssh.MarshalPrivateKey(key, "")
	if err != nil {
		return fmt.Errorf("encoding %s: %w", path, err)
	}
	public, err := ssh.NewPublicKey(key.Public())
	if err != nil {
		return fmt.Errorf("encoding %s.pub: %w", path, err)
	}
	if err := os.WriteFile(path, pem.EncodeToMemory(private), 0o600); err != nil {
		return err
	}
	return os.WriteFile(path+".pub", ssh.MarshalAuthorizedKey(public), 0o644)
}
