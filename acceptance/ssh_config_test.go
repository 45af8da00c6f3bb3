//go:build lab

package acceptance

import (
	"fmt"
	"path/filepath"
	"regexp"
	"testing"

	"terraform-provider-cargoship/internal/remote"
)

// proxied writes an ssh_config, after the given lines, with two aliases for w1 that lead through c1.
func (a *access) proxied(t *testing.T, first string) logins {
	t.Helper()
	a.sshConfig(t, fmt.Sprintf(`%s
Host gate
HostName %s
Host jumped
ProxyJump gate
Host commanded
ProxyCommand ssh -F %q -W %%h:%%p gate
Host jumped commanded
HostName %s
Port 2222
Host *
User ops
IdentityFile %q`, first, a.bastion, a.path("home", ".ssh", "config"), a.target, a.lab.KeyPath))
	return logins{"jumped": {Address: "jumped", Transport: "openssh"}, "commanded": {Address: "commanded", Transport: "openssh"}}
}

func (a *access) configuredProxies(t *testing.T) {
	a.knownHosts(t, a.knownBastion(t), "["+a.target+"]:2222 "+a.hostKey(t, "w1", "rsa"))
	through := a.counter(t, "w1", "^Accepted publickey for ops from "+a.bastion+" ")
	a.ws.logIn(t, sshBlock{HostKeyPolicy: "strict"}, a.proxied(t, "RequestTTY force\nControlMaster auto\nControlPersist 1")).mustReachAll(t)
	equal(t, "logins through the proxy", through(), 2)
}

func (a *access) checksStayOn(t *testing.T) {
	hosts := a.proxied(t, "StrictHostKeyChecking no")
	accepted := a.counter(t, "w1", "^Accepted ")
	a.knownHosts(t, a.knownBastion(t), "["+a.target+"]:2222 "+a.hostKey(t, "c1", "ed25519"))
	a.ws.logIn(t, sshBlock{}, hosts).mustReachNone(t, "host key not trusted: the host's key differs")
	a.knownHosts(t, a.knownBastion(t))
	a.ws.logIn(t, sshBlock{HostKeyPolicy: "strict"}, hosts).mustReachNone(t, "host key not trusted: the host is not in known_hosts")
	equal(t, "logins", accepted(), 0)
}

// The CLI gets both means that ssh has to ask: a terminal, from script, and an askpass program.
func (a *access) noPrompts(t *testing.T) {
	dir := t.TempDir()
	asked := writeFile(t, filepath.Join(dir, "asked"), "", 0o600)
	askpass := writeFile(t, filepath.Join(dir, "askpass"), "#!/bin/sh\necho \"$1\" >>"+remote.Quote(asked)+"\nexit 1\n", 0o755)
	ws := a.ws.withEnvironment(t, "SSH_ASKPASS="+askpass, "SSH_ASKPASS_REQUIRE=force")
	ws.cli = writeFile(t, filepath.Join(dir, "terminal"), "#!/bin/sh\nSHELL=/bin/sh CLI="+remote.Quote(ws.cli)+` exec script -qec "\"\$CLI\" $*" /dev/null`+"\n", 0o755)
	refused := func(first, cause string) {
		t.Helper()
		r := ws.logIn(t, sshBlock{}, a.proxied(t, first))
		r.mustReachNone(t, cause)
		equal(t, "prompt on the terminal", regexp.MustCompile(`yes/no|'s password:`).FindString(r.stdout), "")
		equal(t, "prompt through askpass", readFile(t, asked), "")
	}
	refused("StrictHostKeyChecking ask", "host key not trusted: .*jump host")
	a.knownHosts(t, a.knownBastion(t))
	guesses := a.counter(t, "w1", "^Failed (password|none) ")
	refused("Host jumped commanded\nBatchMode no\nPubkeyAuthentication no", noKeyAccepted)
	equal(t, "passwords tried at the host", guesses(), 0)

	const atJumpHost = "SSH authentication failed: a jump host in ssh_config accepted no key"
	refused("Host gate\nPubkeyAuthentication no\nNumberOfPasswordPrompts 1", atJumpHost)
	guesses = a.counter(t, "c1", "^Failed (password|none) ")
	refused("Host gate\nPubkeyAuthentication no\nBatchMode yes", atJumpHost)
	equal(t, "passwords tried at a jump host in batch mode", guesses(), 0)
}
