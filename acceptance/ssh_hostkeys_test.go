//go:build lab

package acceptance

import (
	"path/filepath"
	"strings"
	"testing"
)

func (s *site) hostKey(t *testing.T, host, kind string) string {
	t.Helper()
	return s.sh(t, host, `cut -d' ' -f1,2 "/etc/ssh/ssh_host_$1_key.pub"`, kind)
}

func (a *access) knownBastion(t *testing.T) string {
	t.Helper()
	return a.bastion + " " + a.hostKey(t, "c1", "ecdsa")
}

func (a *access) strict() sshBlock {
	ssh := a.ops()
	ssh.HostKeyPolicy = "strict"
	return ssh
}

func (a *access) oneKnownKeyType(t *testing.T) {
	a.knownHosts(t, a.knownBastion(t))
	a.ws.logIn(t, a.strict(), a.directAndBehind()).mustReachNone(t, "host key not trusted: the host is not in known_hosts")

	for _, kind := range []string{"ed25519", "ecdsa", "rsa"} {
		path := a.knownHosts(t, a.knownBastion(t), a.target+" "+a.hostKey(t, "w1", kind))
		a.keygen(t, "-H", "-f", path)
		hashed := readFile(t, path)
		equal(t, "known_hosts shows the address", strings.Contains(hashed, a.target), false)
		a.ws.logIn(t, a.strict(), a.directAndBehind()).mustReachAll(t)
		equal(t, "known_hosts after a plan", readFile(t, path), hashed)
	}
}

func (a *access) hostCertificate(t *testing.T) {
	authority := a.newKey(t, "")
	dir := t.TempDir()
	a.keygen(t, "-s", authority, "-h", "-I", "w1", "-n", a.target, writeFile(t, filepath.Join(dir, "host.pub"), a.hostKey(t, "w1", "ed25519"), 0o644))
	a.sh(t, "w1", `echo "$1" >/etc/ssh/host-cert.pub`, readFile(t, filepath.Join(dir, "host-cert.pub")))
	a.configureSSHD(t, "w1", "HostCertificate /etc/ssh/host-cert.pub")
	public := strings.TrimSpace(readFile(t, authority+".pub"))

	a.knownHosts(t, a.knownBastion(t), "@cert-authority * "+public)
	hosts := a.directAndBehind()
	for key, entry := range (logins{"port": {Address: a.target, Port: 2222}}).onBoth() {
		hosts[key] = entry
	}
	a.ws.logIn(t, a.strict(), hosts).mustReachAll(t)

	a.sh(t, "c1", `echo "$1 uncertified.test" >>/etc/hosts`, a.target)
	a.ws.logIn(t, a.strict(), logins{"other": {Address: "uncertified.test", Bastion: &login{Address: a.bastion}}}.onBoth()).
		mustReachNone(t, "host key not trusted: the host's certificate has expired or is not for this address")

	a.knownHosts(t, a.knownBastion(t), "@cert-authority * "+public, "@revoked * "+public)
	a.ws.logIn(t, a.ops(), a.directAndBehind()).mustReachNone(t, "host key not trusted: the host's key is marked @revoked")
}

func (a *access) revokedKey(t *testing.T) {
	key := a.hostKey(t, "w1", "ed25519")
	a.knownHosts(t, a.target+" "+key, "@revoked * "+key)
	accepted := a.counter(t, "w1", "^Accepted ")
	a.ws.logIn(t, a.ops(), a.directAndBehind()).mustReachNone(t, "host key not trusted: the host's key is marked @revoked")
	equal(t, "logins", accepted(), 0)
}
