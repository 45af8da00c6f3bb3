//go:build unix

package remote

import (
	"testing"

	"golang.org/x/crypto/ssh"
)

func TestBastionKeyPolicy(t *testing.T) {
	ed, ec, old, ca := newKey(), newECDSAKey(), newKey(), newKey()
	overSSH(t, func(o *operator) {
		host := o.serve(&server{})
		jump := o.serve(&server{hostKeys: []ssh.Signer{ed, ec, must(ssh.NewCertSigner(ca.certify(o.T, ed, ssh.HostCert, "127.0.0.1"), ed))}})
		line := func(key testKey) string { return jump.name() + " " + key.text() }
		changed := "changed since it was first seen, and is now " + ssh.FingerprintSHA256(ed.PublicKey())
		for _, tc := range []struct {
			name, known, pin, seen string
			policy                 Policy
			want                   testKey
			refusal                string
		}{
			{name: "first use is trusted", want: ed},
			{name: "seen key is negotiated", seen: line(ec), want: ec},
			{name: "changed key", seen: line(old), refusal: changed},
			{name: "another bastion's key", seen: "127.0.0.1 " + old.text(), want: ed},
			{name: "host_key outranks the seen key", seen: line(old), pin: ssh.FingerprintSHA256(ec.PublicKey()), want: ec},
			{name: "wrong host_key", seen: line(ed), pin: old.text(), refusal: "update bastion.host_key"},
			{name: "known_hosts outranks the seen key", seen: line(old), known: line(ec), want: ec},
			{name: "also to refuse", seen: line(ed), known: line(old), refusal: "differs"},
			{name: "an authority outranks the seen key", seen: line(old), known: "@cert-authority * " + ca.text(), want: ed},
			{name: "an authority that did not sign", seen: line(old), known: "@cert-authority * " + old.text(), refusal: changed},
			{name: "revocation", seen: line(ed), known: "@revoked * " + ed.text(), refusal: "revoked"},
			{name: "strict ignores the seen key", policy: Strict, seen: line(ed), refusal: "strict"},
			{name: "damaged state", seen: jump.name() + " junk", refusal: "recorded key"},
		} {
			o.Run(tc.name, func(t *testing.T) {
				o.file("known_hosts", tc.known)
				target := o.target(host)
				target.Bastion, target.SeenBastionKey = jump.endpoint(), BastionKey(tc.seen)
				target.Bastion.HostKey = tc.pin
				logins := jump.logins.Load()
				c, err := o.dialer(Options{Policy: tc.policy}).Dial(t.Context(), target)
				switch {
				case tc.refusal != "":
					if wantError(t, err, ErrHostKey, tc.refusal); jump.logins.Load() != logins {
						t.Error("logged in to a bastion that was refused")
					}
				case err != nil:
					t.Fatal(err)
				case string(c.BastionKey()) != line(tc.want):
					t.Fatalf("got %q, want %q", c.BastionKey(), line(tc.want))
				}
			})
		}
	})
}
