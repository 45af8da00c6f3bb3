//go:build unix

package remote

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/agent"

	"terraform-provider-cargoship/internal/sshconfig"
)

func (o *operator) follows() Options { return Options{Config: sshconfig.Open("")} }

func (s *server) entry(alias string) string {
	return fmt.Sprintf("Host %s\nHostName 127.0.0.1\nPort %d\n", alias, s.port)
}

func TestAliasesLeadThroughTheirJumpHostsOnEitherTransport(t *testing.T) {
	overSSH(t, func(o *operator) {
		outer, inner, host := o.serve(&server{}), o.serve(&server{}), o.serve(&server{})
		o.file("known_hosts", outer.name()+" "+keyText(outer.hostKeys[0].PublicKey())+"\n"+inner.name()+" "+keyText(inner.hostKeys[0].PublicKey())+"\n")
		o.config(host.entry("c1") + "User ops\nProxyJump first@outer,inner\n" + outer.entry("outer") + inner.entry("inner") + "User second\n")
		c := o.connect(o.follows(), Target{Endpoint: Endpoint{Address: "c1"}, Transport: o.transport})
		o.wantOutput(c, "echo here", "here\n")
		if got := fmt.Sprint(outer.users, inner.users, host.users, c.BastionKey()); got != "[first] [second] [ops]" {
			o.Errorf("logins and the bastion's key: %s", got)
		}
	})
}

func TestHostsShareTheirJumpHostWhoseKeyIsChecked(t *testing.T) {
	o := newOperator(t, Native)
	gate, one, two := o.serve(&server{}), o.serve(&server{}), o.serve(&server{})
	o.config(one.entry("c1") + two.entry("c2") + gate.entry("gate") + "Host c?\nProxyJump gate\n")
	d := o.dialer(o.follows())
	for _, alias := range []string{"c1", "c2"} {
		must(d.Dial(t.Context(), Target{Endpoint: Endpoint{Address: alias}}))
	}
	if n := gate.logins.Load(); n != 1 {
		t.Errorf("%d logins to the jump host", n)
	}
	o.file("known_hosts", gate.name()+" "+newKey().text()+"\n")
	o.file("config", one.entry("c1")+"ProxyJump gate\n"+gate.entry("gate")+"StrictHostKeyChecking no\nUserKnownHostsFile /dev/null\n")
	if _, err := o.dialer(o.follows()).Dial(t.Context(), Target{Endpoint: Endpoint{Address: "c1"}}); !errors.Is(err, ErrHostKey) {
		t.Errorf("with another key in known_hosts: %v", err)
	}
}

func TestSSHConfigNamesKeysCertificatesAndKnownHosts(t *testing.T) {
	o := newOperator(t, Native)
	authority, certified := newKey(), newKey()
	s := o.serve(&server{userCA: authority.PublicKey()})
	o.file("c1.key", certified.pem())
	o.file("signed", keyText(authority.certify(t, certified, ssh.UserCert, "ops")))
	o.file("lab_hosts", "named "+keyText(s.hostKeys[0].PublicKey()))
	const rest = "User ops\nIdentityFile ~/.ssh/%n.key\nUserKnownHostsFile ~/.ssh/none ~/.ssh/lab_hosts\nHostKeyAlias named\n"
	for more, want := range map[string]string{
		"CertificateFile %d/.ssh/signed": "<nil>",
		"IdentityAgent ~/other":          `accepted no key for user "ops"; check user, and key_path, private_key or the agent's keys; ssh_config has IdentityAgent`,
	} {
		o.file("config", s.entry("c1")+rest+more)
		_, err := o.dialer(Options{Config: sshconfig.Open(""), Policy: Strict}).Dial(t.Context(), Target{Endpoint: Endpoint{Address: "c1"}})
		if !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s: %v", more, err)
		}
	}
}

func TestIdentitiesOnlyKeepsTheAgentsKeysBack(t *testing.T) {
	o := newOperator(t, Native)
	s, held, socket := o.serve(&server{}), agent.NewKeyring(), filepath.Join(must(privateDir()), "agent")
	defer func() { _ = os.RemoveAll(filepath.Dir(socket)) }()
	must(0, held.Add(agent.AddedKey{PrivateKey: o.key.private}))
	defer must(serveAgent(socket, held))()
	t.Setenv("SSH_AUTH_SOCK", socket)
	o.file("other", newKey().pem())
	for only, refused := range map[string]bool{"no": false, "yes": true} {
		o.file("config", s.entry("c1")+"IdentityFile ~/.ssh/other\nIdentitiesOnly "+only)
		if _, err := o.dialer(o.follows()).Dial(t.Context(), Target{Endpoint: Endpoint{Address: "c1"}}); errors.Is(err, ErrAuth) != refused || !refused && err != nil {
			t.Errorf("IdentitiesOnly %s: %v", only, err)
		}
	}
}
