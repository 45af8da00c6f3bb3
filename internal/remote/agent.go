package remote

import (
	"github.com/k0sproject/rig"
	rigagent "github.com/k0sproject/rig/pkg/ssh/agent"
	"golang.org/x/crypto/ssh"
)

// rig's own logger writes to standard output, where the subcommands put their results.
func init() { rig.SetLogger(unlogged{}) }

type unlogged struct{}

func (unlogged) Tracef(string, ...any) {}
func (unlogged) Debugf(string, ...any) {}
func (unlogged) Infof(string, ...any)  {}
func (unlogged) Warnf(string, ...any)  {}
func (unlogged) Errorf(string, ...any) {}

// agentSigners lists the keys of the agent: that of SSH_AUTH_SOCK, or on Windows Pageant or OpenSSH's. As for ssh, a dead agent is no agent.
func (k *keyring) agentSigners() []ssh.Signer {
	client, err := k.agent.get(struct{}{}, rigagent.NewClient)
	if err != nil {
		return nil
	}
	signers, _ := client.Signers()
	return signers
}
