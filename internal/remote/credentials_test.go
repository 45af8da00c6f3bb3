//go:build unix

package remote

import (
	"errors"
	"strings"
	"testing"

	"golang.org/x/crypto/ssh"
)

func (s *server) askForPasswords(config *ssh.ServerConfig) {
	wrong := errors.New("wrong")
	if s.takesPasswords {
		config.PasswordCallback = func(ssh.ConnMetadata, []byte) (*ssh.Permissions, error) {
			s.passwords.Add(1)
			return nil, wrong
		}
	}
	if s.asks != "" {
		config.KeyboardInteractiveCallback = func(_ ssh.ConnMetadata, ask ssh.KeyboardInteractiveChallenge) (*ssh.Permissions, error) {
			answers, _ := ask("", "", []string{s.asks}, []bool{false})
			s.passwords.Add(int32(len(answers)))
			return nil, wrong
		}
	}
}

func TestAPasswordIsSentOnceAndOnlyWhereItBelongs(t *testing.T) {
	for name, c := range map[string]struct {
		server  *server
		guessed bool
		sent    int32
		want    string
	}{
		"asked for in both ways":  {&server{takesPasswords: true, asks: "Password: "}, false, 1, "neither a key nor the password"},
		"asked for by keyboard":   {&server{asks: "Password: "}, false, 1, "neither a key nor the password"},
		"a code is asked for":     {&server{asks: "Verification code: "}, false, 0, "one-time code"},
		"the address was guessed": {&server{takesPasswords: true}, true, 0, "no password until known_hosts has its key"},
	} {
		o := newOperator(t, Native)
		o.file("id_ed25519", newKey().pem())
		target := o.target(o.serve(c.server))
		target.Guessed = c.guessed
		_, err := o.dialer(Options{Password: "secret"}).Dial(t.Context(), target)
		if sent := c.server.passwords.Load(); !errors.Is(err, ErrAuth) || !strings.Contains(err.Error(), c.want) || sent != c.sent {
			t.Errorf("%s: sent %d times, and %v", name, sent, err)
		}
	}
}
