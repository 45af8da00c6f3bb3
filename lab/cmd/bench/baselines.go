//go:build linux

package main

import (
	_ "embed"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"golang.org/x/crypto/ssh"
	"golang.org/x/sync/errgroup"

	"terraform-provider-cargoship/lab"
)

// sshOptions suit hosts that this run has just booted.
const sshOptions = "-F none -o BatchMode=yes -o StrictHostKeyChecking=no -o UserKnownHostsFile=/dev/null -o LogLevel=ERROR"

// floor logs in to every host at once, and runs a command that does nothing. With no key exchanges it takes the SSH library's.
func (b *bench) floor(user, command string, keyExchanges ...string) func() error {
	return func() error {
		pem, err := os.ReadFile(b.lab.KeyPath)
		if err != nil {
			return err
		}
		key, err := ssh.ParsePrivateKey(pem)
		if err != nil {
			return err
		}
		config := &ssh.ClientConfig{User: user, Auth: []ssh.AuthMethod{ssh.PublicKeys(key)}, HostKeyCallback: ssh.InsecureIgnoreHostKey()}
		config.KeyExchanges = keyExchanges
		var group errgroup.Group
		for _, host := range b.lab.Hosts {
			group.Go(func() error {
				client, err := ssh.Dial("tcp", net.JoinHostPort(host.Address, "22"), config)
				if err != nil {
					return err
				}
				defer client.Close()
				session, err := client.NewSession()
				if err != nil {
					return err
				}
				return session.Run(command)
			})
		}
		return group.Wait()
	}
}

// ansibleSetup gathers facts with Ansible. It is told where Python is, and keeps
// no connection open afterwards.
func (b *bench) ansibleSetup() (func() error, error) {
	if err := lab.Install(b.ctx, map[string]string{"ansible": "ansible-core", "ssh": "openssh-client"}); err != nil {
		return nil, err
	}
	var inventory strings.Builder
	for name, host := range b.lab.Hosts {
		fmt.Fprintf(&inventory, "%s ansible_host=%s ansible_python_interpreter=/usr/bin/python3\n", name, host.Address)
	}
	path := filepath.Join(b.dir, "inventory")
	return func() error {
		cmd := b.program("ansible", "all", "-m", "setup", "-f", "30", "-i", path, "-u", "root", "--private-key", b.lab.KeyPath)
		cmd.Env = append(cmd.Env, "ANSIBLE_SSH_ARGS="+sshOptions+" -o ControlMaster=auto -o ControlPersist=5s", "ANSIBLE_HOST_KEY_CHECKING=false",
			"ANSIBLE_HOME="+filepath.Join(b.dir, "ansible"), "ANSIBLE_SSH_CONTROL_PATH_DIR="+filepath.Join(b.dir, "cp"))
		return finish(cmd)
	}, os.WriteFile(path, []byte(inventory.String()), 0o600)
}

//go:embed hosts.sh
var hostsScript string

// script runs a baseline that is written in sh. Its first argument is the options for ssh.
func (b *bench) script(text string, args ...string) *exec.Cmd {
	return b.program("sh", append([]string{"-c", hostsScript + text, "sh", sshOptions + " -i " + b.lab.KeyPath}, args...)...)
}
