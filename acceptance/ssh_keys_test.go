//go:build lab

package acceptance

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

const noKeyAccepted = `SSH authentication failed: the host accepted no key`

func (s *site) keygen(t *testing.T, args ...string) {
	t.Helper()
	s.runHere(t, append([]string{"ssh-keygen", "-q"}, args...)...)
}

func (s *site) newKey(t *testing.T, passphrase string) (path string) {
	t.Helper()
	path = filepath.Join(t.TempDir(), "key")
	s.keygen(t, "-t", "ed25519", "-a", "1", "-N", passphrase, "-f", path)
	return path
}

// authorizedKey is a new key that both hosts accept for ops.
func (a *access) authorizedKey(t *testing.T, passphrase string) (path string) {
	t.Helper()
	path = a.newKey(t, passphrase)
	for _, host := range []string{"c1", "w1"} {
		a.sh(t, host, `echo "$1" >>/etc/ssh/authorized_keys/ops`, readFile(t, path+".pub"))
	}
	return path
}

// withAgent is the workspace with a real ssh-agent that holds the key, and its certificate if it has one.
func (a *access) withAgent(t *testing.T, key string) *workspace {
	t.Helper()
	socket := filepath.Join(t.TempDir(), "agent")
	agent := exec.CommandContext(a.ctx, "ssh-agent", "-D", "-a", socket)
	must(t, agent.Start())
	t.Cleanup(func() {
		must(t, agent.Process.Kill())
		_ = agent.Wait() // it was killed
	})
	a.eventually(t, func() error {
		add := exec.CommandContext(a.ctx, "ssh-add", key)
		add.Env = append(os.Environ(), "SSH_AUTH_SOCK="+socket)
		return add.Run()
	})
	return a.ws.withEnvironment(t, "SSH_AUTH_SOCK="+socket)
}

func (a *access) agent(t *testing.T) {
	key := a.authorizedKey(t, "")
	ws := a.withAgent(t, key)
	ws.logIn(t, sshBlock{User: "ops"}, a.directAndBehind()).mustReachAll(t)

	// Once the file is encrypted, only the agent can sign.
	a.keygen(t, "-p", "-a", "1", "-P", "", "-N", secret, "-f", key)
	ws.logIn(t, sshBlock{User: "ops", KeyPath: key}, a.direct()).mustReachAll(t)
	a.ws.logIn(t, sshBlock{User: "ops", KeyPath: key}, a.direct()).mustReachNone(t, `SSH authentication failed: .*passphrase`)
}

func (a *access) encryptedKey(t *testing.T) {
	ssh := sshBlock{User: "ops", KeyPath: a.authorizedKey(t, secret), Passphrase: "${var.secret}"}
	a.ws.logIn(t, ssh, a.directAndBehind()).mustReachAll(t)
	ssh.Passphrase = "wrong"
	a.ws.logIn(t, ssh, a.direct()).mustReachNone(t, `SSH authentication failed: ssh.passphrase does not unlock`)
}

func (a *access) ephemeralKey(t *testing.T) {
	key := readFile(t, a.authorizedKey(t, ""))
	r := a.ws.withEnvironment(t, "TF_VAR_secret="+key).logIn(t, sshBlock{User: "ops", PrivateKey: "${var.secret}"}, a.directAndBehind())
	r.mustReachAll(t)
	written := r.String() + a.ws.run("show", "-json", planFile).mustSucceed(t).stdout + readFile(t, filepath.Join(a.ws.dir, "trace.log"))
	equal(t, "the key is in the output, plan or log", strings.Contains(written, strings.Split(key, "\n")[4]), false)
}

func (a *access) userCertificate(t *testing.T) {
	authority, key := a.newKey(t, ""), a.newKey(t, "")
	a.sh(t, "w1", `echo "$1" >/etc/ssh/user_ca.pub`, readFile(t, authority+".pub"))
	a.configureSSHD(t, "w1", "TrustedUserCAKeys /etc/ssh/user_ca.pub")
	ssh := sshBlock{User: "ops", KeyPath: key}
	a.ws.logIn(t, ssh, a.direct()).mustReachNone(t, noKeyAccepted)

	a.keygen(t, "-s", authority, "-I", "operator", "-n", "ops", key+".pub")
	a.ws.logIn(t, ssh, a.direct()).mustReachAll(t)
	a.withAgent(t, key).logIn(t, sshBlock{User: "ops"}, a.direct()).mustReachAll(t)

	a.keygen(t, "-p", "-a", "1", "-P", "", "-N", secret, "-f", key)
	ssh.Passphrase = "${var.secret}"
	a.ws.logIn(t, ssh, a.direct()).mustReachAll(t)
}

func (a *access) passwordLogin(t *testing.T) {
	a.sh(t, "w1", `useradd --create-home --shell /bin/sh newcomer; echo "newcomer:$1" | chpasswd; echo 'newcomer ALL=(ALL) NOPASSWD: ALL' >/etc/sudoers.d/newcomer
		useradd --create-home --shell /bin/sh prompted; echo "prompted:$1" | chpasswd; echo 'prompted ALL=(ALL) NOPASSWD: ALL' >/etc/sudoers.d/prompted
		printf '%s\n' 'Match User newcomer' 'PasswordAuthentication yes' 'Match User prompted' 'PasswordAuthentication no' 'KbdInteractiveAuthentication yes' >>/etc/ssh/sshd_config
		systemctl reset-failed ssh; systemctl restart ssh`, secret)
	atBastion := a.counter(t, "c1", "^(Failed|Accepted) (password|keyboard)")
	hosts := logins{"newcomer": {Address: a.target, User: "newcomer"}, "prompted": {Address: a.target, User: "prompted", Bastion: &login{Address: a.bastion, User: "ops"}}}
	in := a.ws.logIn(t, sshBlock{KeyPath: a.lab.KeyPath, Password: "${var.secret}"}, hosts)
	in.mustReachAll(t)
	equal(t, "the password shows", strings.Contains(in.String()+readFile(t, filepath.Join(a.ws.dir, "trace.log")), secret), false)
	a.ws.logIn(t, sshBlock{Password: "wrong"}, logins{"newcomer": hosts["newcomer"]}).mustReachNone(t, "SSH authentication failed: the host accepted neither a key nor the password")
	hosts["prompted"].Bastion.User = "nobody"
	a.ws.logIn(t, sshBlock{KeyPath: a.lab.KeyPath, Password: "${var.secret}"}, logins{"prompted": hosts["prompted"]}).mustReachNone(t, "bastion .*accepted no key")
	equal(t, "passwords that the bastion was given", atBastion(), 0)
}
