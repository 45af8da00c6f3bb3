package remote

import (
	"errors"
	"fmt"
	"strings"

	"golang.org/x/crypto/ssh"

	"terraform-provider-cargoship/internal/collection"
	"terraform-provider-cargoship/internal/sshconfig"
)

// keysBeforePassword leaves a password its turn under sshd's default MaxAuthTries, which is 6.
const keysBeforePassword = 4

var (
	errMoreAsked     = errors.New("the host asks for more than a password, such as a one-time code or a new password")
	errPasswordTried = errors.New("the password has been tried")
)

// credentials are what one server is offered, in this order.
type credentials struct {
	signers  []ssh.Signer
	password string
}

// credentialsFor takes the keys of the configuration, or else those that ssh would. A jump host is
// offered both, since ssh_config may have a key of its own for it.
func (d *Dialer) credentialsFor(t Target, route *sshconfig.Route, mayHavePassword bool) (c credentials, _ error) {
	ids, err := d.keys.configured(t.KeyPath)
	if err != nil {
		return c, err
	}
	for _, id := range ids {
		more, err := d.keys.signersOf(id, route.CertificateFiles)
		if err != nil {
			return c, fmt.Errorf("%w: %w", ErrAuth, err)
		}
		c.signers = append(c.signers, more...)
	}
	var whyNone error
	if len(ids) == 0 || t.hop != nil {
		var usual []ssh.Signer
		usual, whyNone = d.keys.usual(route)
		c.signers = append(usual, c.signers...)
	}
	if c.signers = distinct(c.signers); mayHavePassword && d.opts.Password != "" {
		c.signers, c.password = c.signers[:min(len(c.signers), keysBeforePassword)], d.opts.Password
	}
	if len(c.signers) == 0 && c.password == "" {
		return c, fmt.Errorf("%w: %w", ErrAuth, whyNone)
	}
	return c, nil
}

// distinct has each key once, since every offer counts against the host's MaxAuthTries.
func distinct(signers []ssh.Signer) (out []ssh.Signer) {
	for _, s := range signers {
		if !hasKey(collection.Map(out, ssh.Signer.PublicKey), s.PublicKey()) {
			out = append(out, s)
		}
	}
	return out
}

func (c credentials) methods() []ssh.AuthMethod {
	methods := []ssh.AuthMethod{ssh.PublicKeys(c.signers...)}
	if c.password == "" {
		return methods
	}
	// It is sent once, in whichever way the host asks first, since a few failures may lock the account.
	sent, answered := false, false
	plainly := ssh.PasswordCallback(func() (string, error) {
		sent = true
		return c.password, nil
	})
	return append(methods, plainly, ssh.KeyboardInteractive(func(_, _ string, questions []string, echoed []bool) ([]string, error) {
		switch {
		case len(questions) == 0:
			return nil, nil
		case len(questions) > 1 || echoed[0] || answered || !strings.Contains(strings.ToLower(questions[0]), "password"):
			return nil, errMoreAsked
		case sent:
			return nil, errPasswordTried
		}
		answered = true
		return []string{c.password}, nil
	}))
}
