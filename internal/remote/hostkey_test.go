//go:build unix

package remote

import (
	"crypto/rand"
	"crypto/rsa"
	"os"
	"testing"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/knownhosts"
)

func TestHostKeyPolicy(t *testing.T) {
	const portless = "127.0.0.1 "
	ed, ec, other, ca := newKey(), newECDSAKey(), newKey(), newKey()
	rs := testKey{Signer: must(ssh.NewSignerFromKey(must(rsa.GenerateKey(rand.Reader, 2048))))}
	overSSH(t, func(o *operator) {
		certified := func(principal string) *server {
			return o.serve(&server{hostKeys: []ssh.Signer{ed, must(ssh.NewCertSigner(ca.certify(o.T, ed, ssh.HostCert, principal), ed))}})
		}
		plain, jump := o.serve(&server{hostKeys: []ssh.Signer{ed, ec, rs.Signer}}), o.serve(&server{hostKeys: []ssh.Signer{ed, ec}})
		name, authority := plain.name()+" ", "@cert-authority [127.0.0.?]:* "+ca.text()+"\n"
		for _, tc := range []struct {
			name, known, pin, seen string
			policy                 Policy
			server                 *server
			via                    Endpoint
			want                   testKey
			refusal                string
		}{
			{name: "first use is trusted", want: ed},
			{name: "strict refuses first use", policy: Strict, seen: ed.text(), refusal: "strict"},
			{name: "the known type is negotiated", policy: Strict, known: name + rs.text(), want: rs},
			{name: "also through a bastion", policy: Strict, known: name + ec.text() + "\n" + jump.name() + " " + ec.text(), via: jump.endpoint(), want: ec},
			{name: "hashed entry among junk", policy: Strict, known: "junk\n\n" + knownhosts.HashHostname(plain.name()) + " " + ec.text() + " a long comment",
				want: ec},
			{name: "negated pattern", policy: Strict, known: "*,!127.0.0.1,!" + name + ed.text(), refusal: "strict"},
			{name: "a line without the port", policy: Strict, known: portless + other.text() + "\n" + portless + ed.text(), want: ed},
			{name: "hashed without the port", policy: Strict, known: knownhosts.HashHostname("127.0.0.1") + " " + ed.text(), want: ed},
			{name: "negated only with the port", policy: Strict, known: "*,!" + name + ed.text(), want: ed},
			{name: "a line with the port outranks it", known: portless + ed.text() + "\n" + name + other.text(), refusal: "differs"},
			{name: "another key without the port is no mismatch", known: portless + other.text(), want: ed},
			{name: "nor does it vouch", policy: Strict, known: portless + other.text(), refusal: "strict"},
			{name: "nor choose the type", policy: Strict, known: portless + ec.text(), refusal: "strict"},
			{name: "a line with another port", policy: Strict, known: "[127.0.0.1]:1 " + ed.text(), refusal: "strict"},
			{name: "known_hosts mismatch", known: name + other.text(), refusal: "differs"},
			{name: "pin outranks the rest", known: name + other.text(), seen: other.text(), pin: ec.text() + " root@host", want: ec},
			{name: "wrong pin", known: name + ed.text(), pin: other.text(), refusal: "does not match host_key"},
			{name: "fingerprint of the last type", policy: Strict, pin: ssh.FingerprintSHA256(rs.PublicKey()), want: rs},
			{name: "wrong fingerprint", pin: ssh.FingerprintSHA256(other.PublicKey()), refusal: "does not match host_key"},
			{name: "a known key is not the fingerprint's", pin: ssh.FingerprintSHA256(other.PublicKey()), seen: ed.text(), known: name + ed.text(),
				refusal: "does not match host_key"},
			{name: "seen key is negotiated", seen: ec.text(), want: ec},
			{name: "changed key", known: name + ed.text(), seen: other.text(), refusal: "instance_id"},
			{name: "revocation outranks a pin", known: "@revoked * " + ed.text(), pin: ed.text(), refusal: "revoked"},
			{name: "certificate", policy: Strict, known: authority, server: certified("127.0.0.1"), want: ed},
			{name: "certificate for another host", policy: Strict, known: authority, server: certified("other"), refusal: "certificate"},
			{name: "revoked authority", known: authority + "@revoked * " + ca.text(), server: certified("127.0.0.1"), refusal: "revoked"},
		} {
			o.Run(tc.name, func(t *testing.T) {
				file, s := o.file("known_hosts", tc.known), plain
				if tc.server != nil {
					s = tc.server
				}
				target := o.target(s)
				target.HostKey, target.SeenKey, target.Bastion = tc.pin, tc.seen, tc.via
				c, err := o.dialer(Options{Policy: tc.policy}).Dial(t.Context(), target)
				if tc.refusal != "" {
					wantError(t, err, ErrHostKey, tc.refusal)
				} else if err != nil || c.HostKey() != tc.want.text() {
					t.Fatalf("got %v; want a connection showing %s", err, tc.want.text())
				}
				if after := string(must(os.ReadFile(file))); after != tc.known {
					t.Fatalf("known_hosts became %q", after)
				}
			})
		}
	})
}

func TestConfiguredKnownHostsFileIsUsedAndMustExist(t *testing.T) {
	overSSH(t, func(o *operator) {
		s := o.serve(&server{})
		opts := Options{Policy: Strict, KnownHostsFile: "~/.ssh/my hosts"}
		_, err := o.dialer(opts).Dial(o.Context(), o.target(s))
		wantError(o.T, err, ErrHostKey, "known_hosts_file")
		o.file("my hosts", s.name()+" "+keyText(s.hostKeys[0].PublicKey()))
		o.connect(opts, o.target(s))
	})
}

func TestAFingerprintWhoseKeyIsKnownCostsNoConnectionThatDoesNotLogIn(t *testing.T) {
	ed, ec := newKey(), newECDSAKey()
	overSSH(t, func(o *operator) {
		for name, tell := range map[string]func(target *Target){
			"from state": func(target *Target) {
				target.SeenKey, target.SeenBastionKey = ec.text(), bastionKeyOf(target.Bastion, ec.text())
			},
			"from known_hosts": func(*Target) { o.file("known_hosts", "another.name "+ec.text()) },
		} {
			o.file("known_hosts", "")
			s, jump := o.serve(&server{hostKeys: []ssh.Signer{ed, ec}}), o.serve(&server{hostKeys: []ssh.Signer{ed, ec}})
			target := o.target(s)
			target.Bastion = jump.endpoint()
			target.HostKey, target.Bastion.HostKey = ssh.FingerprintSHA256(ec.PublicKey()), ssh.FingerprintSHA256(ec.PublicKey())
			tell(&target)
			if o.connect(Options{Policy: Strict}, target); s.connections.Load() != 1 || jump.connections.Load() != 1 {
				o.Errorf("%s: %d connections to the host, and %d to the bastion", name, s.connections.Load(), jump.connections.Load())
			}
		}
	})
}
