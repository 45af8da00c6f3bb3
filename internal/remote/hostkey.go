package remote

import (
	"bytes"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/crypto/ssh"
)

// A pin is the one key a host may show. Its key is nil if only the
// fingerprint is known.
type pin struct {
	key         ssh.PublicKey
	fingerprint string
}

func parsePin(text string) (pin, error) {
	text = strings.TrimSpace(text)
	if encoded, ok := strings.CutPrefix(text, "SHA256:"); ok {
		sum, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(encoded, "="))
		if err != nil || len(sum) != sha256.Size {
			return pin{}, errors.New("not a host key fingerprint: SHA256: must be followed by 43 base64 characters, as ssh-keygen -l prints")
		}
		return pin{fingerprint: "SHA256:" + base64.RawStdEncoding.EncodeToString(sum)}, nil
	}
	// The text is never quoted back: it may be a private key, pasted by mistake.
	key, _, _, _, err := ssh.ParseAuthorizedKey([]byte(text))
	if err != nil || strings.Contains(text, "\n") {
		return pin{}, errors.New(`not a host key: give one public key, such as "ssh-ed25519 AAAA...", or its "SHA256:..." fingerprint`)
	}
	key = plainKey(key)
	return pin{key, ssh.FingerprintSHA256(key)}, nil
}

// trust decides which keys one host may show. A pin outranks known_hosts,
// except for its revocations.
type trust struct {
	pin
	mismatch string // what to say when the pin is not met
	setting  string // the attribute that states a pin
	strict   bool
	// fallback is the one key to trust if known_hosts lists none.
	fallback ssh.PublicKey

	host                       string
	keys, authorities, revoked []ssh.PublicKey
	// portless are the keys listed for the host without its port. As in ssh, they count only if it has no
	// others, and only in its favour: they may be those of another server, on port 22.
	portless []ssh.PublicKey
}

// expectation is the trust that follows from the configuration alone.
func (d *Dialer) expectation(t Target, sameKey, setting string) (trust, error) {
	want := trust{setting: setting, strict: d.opts.Policy == Strict}
	var pinned string
	switch {
	case sameKey != "":
		pinned, want.mismatch = sameKey, "the host's key changed during this run; find out why before running again"
	case t.HostKey != "":
		pinned, want.mismatch = t.HostKey, "the host's key does not match "+setting+"; if the machine was replaced, update "+setting
	case t.SeenKey != "" && !want.strict:
		pinned, want.mismatch = t.SeenKey, "the host's key has changed since it was first seen; "+
			"if the machine was replaced, change instance_id, and if only its key was, set host_key"
	default:
		return want, nil
	}
	var err error
	want.pin, err = recordedPin(pinned)
	want.recall(t.SeenKey)
	return want, err
}

// recognise completes a pin that is only a fingerprint, which spares negotiate its search.
func (p *pin) recognise(key ssh.PublicKey) {
	if p.key == nil && p.fingerprint != "" && key != nil && ssh.FingerprintSHA256(plainKey(key)) == p.fingerprint {
		p.key = plainKey(key)
	}
}

// recall is recognise for a recorded key. One that does not parse is no help, and no harm.
func (p *pin) recall(text string) {
	seen, _ := parsePin(text)
	p.recognise(seen.key)
}

func recordedPin(text string) (pin, error) {
	p, err := parsePin(text)
	if err != nil {
		return p, fmt.Errorf("%w: the recorded key is %w", ErrHostKey, err)
	}
	return p, nil
}

// consult adds what known_hosts says under name. A certificate must be valid for host.
func (t *trust) consult(known knownHosts, host, name string) {
	t.host = strings.ToLower(host)
	for _, entry := range known {
		switch {
		case entry.marker == "revoked":
			t.revoked = append(t.revoked, plainKey(entry.key))
		case t.pinned():
			t.recognise(entry.key)
		case entry.marker == "" && entry.matches(name):
			t.keys = append(t.keys, entry.key)
		case entry.marker == "" && entry.matches(host):
			t.portless = append(t.portless, entry.key)
		// As in ssh, a host's authority also vouches for it on other ports.
		case entry.marker == "cert-authority" && (entry.matches(name) || entry.matches(host)):
			t.authorities = append(t.authorities, entry.key)
		}
	}
	switch {
	case t.key != nil:
		t.keys = []ssh.PublicKey{t.key}
	case len(t.keys) > 0:
		t.fallback = nil
	case t.fallback != nil:
		t.keys = []ssh.PublicKey{t.fallback}
	}
	if len(t.keys) > 0 {
		t.portless = nil
	}
}

func (t *trust) pinned() bool { return t.fingerprint != "" }

// firstUse reports whether any key that is not revoked will do.
func (t *trust) firstUse() bool { return !t.strict && !t.pinned() && len(t.keys) == 0 }

func (t *trust) verify(shown ssh.PublicKey) error {
	key := plainKey(shown)
	cert, isCert := shown.(*ssh.Certificate)
	var cause string
	switch {
	case hasKey(t.revoked, key), isCert && hasKey(t.revoked, cert.SignatureKey):
		cause = "the host's key is marked @revoked in known_hosts; give the host a new key"
	case t.pinned():
		if ssh.FingerprintSHA256(key) == t.fingerprint {
			return nil
		}
		cause = t.mismatch
	case hasKey(t.keys, key), hasKey(t.portless, key):
		return nil
	case isCert && hasKey(t.authorities, cert.SignatureKey):
		if cert.CertType == ssh.HostCert && new(ssh.CertChecker).CheckCert(t.host, cert) == nil {
			return nil
		}
		cause = "the host's certificate has expired or is not for this address; sign a new one, or set " + t.setting
	case t.firstUse():
		return nil
	case t.fallback != nil:
		cause = "its key has changed since it was first seen, and is now " + ssh.FingerprintSHA256(key) +
			"; if its administrator confirms that key, set " + t.setting + " to it, or add it to known_hosts"
	case len(t.keys) > 0:
		cause = "the host's key differs from the one in known_hosts; if the machine was replaced, remove the entry with ssh-keygen -R, or set " + t.setting
	default:
		cause = `the host is not in known_hosts and host_key_policy is "strict"; add it there, or set ` + t.setting
	}
	return fmt.Errorf("%w: %s", ErrHostKey, cause)
}

// algorithms lists the host-key algorithms to offer. Those of trusted keys
// come first, since a server proves only one of its keys.
func (t *trust) algorithms() []string {
	var certs, trusted, others []string
	if len(t.authorities) > 0 {
		certs = []string{
			ssh.CertAlgoED25519v01, ssh.CertAlgoECDSA256v01, ssh.CertAlgoECDSA384v01,
			ssh.CertAlgoECDSA521v01, ssh.CertAlgoRSASHA512v01, ssh.CertAlgoRSASHA256v01,
		}
	}
	for _, algorithm := range []string{
		ssh.KeyAlgoED25519, ssh.KeyAlgoECDSA256, ssh.KeyAlgoECDSA384,
		ssh.KeyAlgoECDSA521, ssh.KeyAlgoRSASHA512, ssh.KeyAlgoRSASHA256,
	} {
		if slices.ContainsFunc(t.keys, func(k ssh.PublicKey) bool { return k.Type() == keyType(algorithm) }) {
			trusted = append(trusted, algorithm)
		} else {
			others = append(others, algorithm)
		}
	}
	if t.fallback != nil { // an authority in known_hosts outranks it
		return slices.Concat(certs, trusted, others)
	}
	return slices.Concat(trusted, certs, others)
}

// negotiate calls handshake, which returns the key that the host showed. A
// fingerprint does not tell its key's type, so each type is then tried in turn.
// That is a last resort: sshd's PerSourcePenalties counts every miss against us.
func (t *trust) negotiate(handshake func(algorithms []string) (ssh.PublicKey, error)) error {
	algorithms := t.algorithms()
	var tried []string
	for {
		shown, err := handshake(algorithms)
		if !errors.Is(err, ErrHostKey) || shown == nil || !t.pinned() || t.key != nil {
			return err
		}
		if slices.Contains(tried, shown.Type()) {
			return err
		}
		tried = append(tried, shown.Type())
		// Tried types go last rather than away, so that the host always finds one.
		slices.SortStableFunc(algorithms, func(a, b string) int {
			return slices.Index(tried, keyType(a)) - slices.Index(tried, keyType(b))
		})
	}
}

func keyType(algorithm string) string {
	if strings.HasPrefix(algorithm, "rsa-sha2-") {
		return ssh.KeyAlgoRSA
	}
	return algorithm
}

func plainKey(key ssh.PublicKey) ssh.PublicKey {
	if cert, ok := key.(*ssh.Certificate); ok {
		return cert.Key
	}
	return key
}

func hasKey(keys []ssh.PublicKey, key ssh.PublicKey) bool {
	return slices.ContainsFunc(keys, func(k ssh.PublicKey) bool { return bytes.Equal(k.Marshal(), key.Marshal()) })
}

func keyText(key ssh.PublicKey) string {
	return strings.TrimSpace(string(ssh.MarshalAuthorizedKey(key)))
}
