package remote

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"net"
	"os"
	"os/user"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/agent"

	"terraform-provider-cargoship/internal/home"
)

//go:embed shownkey.sh
var shownKeyScript string

// destinationArgs end a command line, and leave what is unset to ssh_config.
func destinationArgs(e Endpoint, configFile string) []string {
	var args []string
	// ssh takes the home directory from the password database, while every
	// other path here follows $HOME.
	if configFile != "" {
		args = append(args, "-F", configFile)
	} else if dir, err := os.UserHomeDir(); err == nil {
		config := filepath.Join(dir, ".ssh", "config")
		if _, err := os.Stat(config); err == nil {
			if account, err := user.Current(); err != nil || filepath.Clean(account.HomeDir) != filepath.Clean(dir) {
				args = append(args, "-F", config)
			}
		}
	}
	if e.Port != 0 {
		args = append(args, "-p", strconv.Itoa(e.Port))
	}
	if e.User != "" {
		args = append(args, "-l", e.User)
	}
	return append(args, "--", e.Address)
}

// sshConfig is what ssh_config makes of a destination.
type sshConfig struct {
	host, port, user, alias string
	knownHostsFiles         []string
	forks                   bool
	// jumps is whether each connection logs in to a jump host first.
	jumps bool
}

// ssh -G separates paths by spaces, and does not quote the spaces in them.
var nextPath = regexp.MustCompile(` ([/~])`)

var runsSSH = regexp.MustCompile(`(^|[\s/"'])ssh\s`)

func resolveConfig(ctx context.Context, destination []string) (sshConfig, error) {
	cmd := command(ctx, "ssh", append([]string{"-G"}, destination...)...)
	var stderr tail
	cmd.Stderr, cmd.WaitDelay = &stderr, 5*time.Second
	out, err := cmd.Output()
	if err != nil {
		return sshConfig{}, fmt.Errorf("reading ssh_config: %w: %s", err, strings.TrimSpace(stderr.String()))
	}
	var c sshConfig
	for line := range strings.Lines(string(out)) {
		switch name, value, _ := strings.Cut(strings.TrimSpace(line), " "); name {
		case "hostname":
			c.host = value
		case "port":
			c.port = value
		case "user":
			c.user = value
		case "forkafterauthentication":
			c.forks = value == "yes"
		case "proxyjump":
			c.jumps = value != "none"
		case "proxycommand":
			c.jumps = runsSSH.MatchString(value)
		case "hostkeyalias":
			c.alias = value
		case "userknownhostsfile", "globalknownhostsfile":
			c.knownHostsFiles = append(c.knownHostsFiles, strings.Split(nextPath.ReplaceAllString(value, "\n$1"), "\n")...)
		}
	}
	return c, nil
}

func sshOptions(settings ...string) []string {
	var args []string
	for _, setting := range settings {
		args = append(args, "-o", setting)
	}
	return args
}

// masterArgs override whatever in ssh_config could prompt, detach the master
// or expose the operator's machine to the host.
func (d *Dialer) masterArgs(config sshConfig) []string {
	args := sshOptions(
		"BatchMode=yes", "ControlPersist=no", "LogLevel=INFO",
		"ClearAllForwardings=yes", "ForwardAgent=no", "ForwardX11=no", "Tunnel=no",
		"PermitLocalCommand=no", "RemoteCommand=none", "RequestTTY=no", "AddKeysToAgent=no",
		fmt.Sprintf("ServerAliveInterval=%d", max(1, d.keepalive/time.Second)),
		fmt.Sprintf("ServerAliveCountMax=%d", keepaliveMisses),
	)
	// Only when needed, since the oldest supported ssh lacks the option.
	if config.forks {
		args = append(args, "-o", "ForkAfterAuthentication=no")
	}
	return args
}

// trustArgs give ssh a known_hosts of its own that holds just what want
// trusts, so that it checks the host by our rules and cannot write to the
// operator's file.
func trustArgs(dir string, want *trust, algorithms []string) ([]string, error) {
	var lines strings.Builder
	add := func(prefix string, keys []ssh.PublicKey) {
		for _, key := range keys {
			lines.WriteString(prefix + keyText(key) + "\n")
		}
	}
	add("@revoked * ", want.revoked)
	add("@cert-authority * ", want.authorities)
	add("* ", want.keys)
	add(want.host+" ", want.portless)
	knownHosts, script := filepath.Join(dir, "known_hosts"), filepath.Join(dir, "shownkey.sh")
	if err := errors.Join(
		os.WriteFile(knownHosts, []byte(lines.String()), 0o600),
		os.WriteFile(script, []byte(shownKeyScript), 0o600),
		os.WriteFile(filepath.Join(dir, "shown"), nil, 0o600),
	); err != nil {
		return nil, fmt.Errorf("preparing known hosts for ssh: %w", err)
	}
	checking := "yes"
	if want.firstUse() {
		checking = "accept-new"
	}
	args := sshOptions(
		"StrictHostKeyChecking="+checking, "UserKnownHostsFile="+knownHosts, "GlobalKnownHostsFile="+os.DevNull,
		"KnownHostsCommand=/bin/sh "+script+" %I %t %K %f "+cmp.Or(want.fingerprint, "unpinned"),
		"FingerprintHash=sha256", "UpdateHostKeys=no", "CheckHostIP=no", "VerifyHostKeyDNS=no",
		"NoHostAuthenticationForLocalhost=no",
	)
	if want.pinned() {
		args = append(args, "-o", "HostKeyAlgorithms="+strings.Join(algorithms, ","))
	}
	return args, nil
}

// identityArgs tell ssh which keys to use. Those it could not read itself are
// served by an agent in dir until stop is called, so that none is written to disk.
func (k *keyring) identityArgs(dir, keyPath string) (args []string, stop func(), err error) {
	ids, err := k.configured(keyPath)
	if err != nil || len(ids) == 0 {
		return nil, func() {}, err
	}
	args = sshOptions("IdentitiesOnly=yes")
	held, serve := agent.NewKeyring(), false
	for i, id := range ids {
		if id.name == keyPath && (id.private == nil || k.passphrase == "" && !id.tidied) {
			path, err := home.Expand(keyPath)
			if err != nil {
				return nil, nil, err
			}
			args = append(args, "-i", path)
			continue
		}
		if id.private == nil {
			return nil, nil, fmt.Errorf("%w: %s is encrypted or only a public key; set ssh.passphrase, or give the private key", ErrAuth, id.name)
		}
		serve = true
		public := filepath.Join(dir, fmt.Sprintf("id%d.pub", i))
		err = errors.Join(held.Add(agent.AddedKey{PrivateKey: id.private}), os.WriteFile(public, ssh.MarshalAuthorizedKey(id.public), 0o600))
		args = append(args, "-i", public)
		if id.cert != nil {
			cert := filepath.Join(dir, fmt.Sprintf("id%d-cert.pub", i))
			err = errors.Join(err, held.Add(agent.AddedKey{PrivateKey: id.private, Certificate: id.cert}),
				os.WriteFile(cert, ssh.MarshalAuthorizedKey(id.cert), 0o600))
			args = append(args, "-o", "CertificateFile="+cert)
		}
		if err != nil {
			return nil, nil, fmt.Errorf("%w: handing %s to ssh: %w", ErrAuth, id.name, err)
		}
	}
	if !serve {
		return args, func() {}, nil
	}
	socket := filepath.Join(dir, "agent")
	stop, err = serveAgent(socket, held)
	return append(args, "-o", "IdentityAgent="+socket), stop, err
}

func serveAgent(socket string, keys agent.Agent) (stop func(), err error) {
	listener, err := net.Listen("unix", socket)
	if err != nil {
		return nil, fmt.Errorf("starting an agent for ssh: %w", err)
	}
	ctx, cancel := context.WithCancel(context.Background())
	var wg sync.WaitGroup
	wg.Go(func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			context.AfterFunc(ctx, func() { _ = client.Close() })
			wg.Go(func() { _ = agent.ServeAgent(keys, client) })
		}
	})
	return func() {
		_ = listener.Close()
		cancel()
		wg.Wait()
	}, nil
}
