//go:build unix

package remote

import (
	"encoding/pem"
	"os"
	"testing"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/agent"
)

func TestWaysToLogIn(t *testing.T) {
	overSSH(t, func(o *operator) {
		ca, signed := newKey(), newKey()
		s := o.serve(&server{userCA: ca.PublicKey()})
		locked := string(pem.EncodeToMemory(must(ssh.MarshalPrivateKeyWithPassphrase(o.key.private, "", []byte("phrase")))))
		o.file("id_ed25519", newKey().pem())
		o.file("plain", o.key.pem())
		o.file("locked", locked)
		o.file("junk", "junk")
		o.file("signed", signed.pem())
		o.file("signed-cert.pub", keyText(ca.certify(o.T, signed, ssh.UserCert, "ops")))

		held, dir := agent.NewKeyring(), must(privateDir())
		o.Cleanup(func() { _ = os.RemoveAll(dir) })
		if err := held.Add(agent.AddedKey{PrivateKey: o.key.private}); err != nil {
			o.Fatal(err)
		}
		o.Cleanup(must(serveAgent(dir+"/agent", held)))

		for _, tc := range []struct {
			name, keyPath, refusal string
			opts                   Options
			agent                  bool
		}{
			{name: "key file", keyPath: "~/.ssh/plain"},
			{name: "key file with passphrase", keyPath: "~/.ssh/locked", opts: Options{Passphrase: "phrase"}},
			{name: "private key", opts: Options{PrivateKey: o.key.pem()}},
			{name: "private key with passphrase", opts: Options{PrivateKey: locked, Passphrase: "phrase"}},
			{name: "certificate", keyPath: "~/.ssh/signed"},
			{name: "certificate beside a passphrase", keyPath: "~/.ssh/signed", opts: Options{Passphrase: "phrase"}},
			{name: "agent", agent: true},
			{name: "encrypted key held by the agent", keyPath: "~/.ssh/locked", agent: true},
			{name: "wrong key", refusal: `no key for user "ops"`},
			{name: "missing file", keyPath: "~/.ssh/absent", agent: true, refusal: "check key_path"},
			{name: "not a key", keyPath: "~/.ssh/junk", refusal: "not a usable private key"},
			{name: "key as path", keyPath: o.key.pem(), refusal: "where its path belongs"},
			{name: "no passphrase", keyPath: "~/.ssh/locked", refusal: "ssh.passphrase"},
			{name: "wrong passphrase", keyPath: "~/.ssh/locked", opts: Options{Passphrase: "other"}, refusal: "does not unlock"},
		} {
			o.Run(tc.name, func(t *testing.T) {
				if tc.agent {
					t.Setenv("SSH_AUTH_SOCK", dir+"/agent")
				}
				target := o.target(s)
				target.KeyPath = tc.keyPath
				_, err := o.dialer(tc.opts).Dial(t.Context(), target)
				if tc.refusal != "" {
					wantError(t, err, ErrAuth, tc.refusal)
				} else if err != nil {
					t.Fatal(err)
				}
			})
		}
	})
}
