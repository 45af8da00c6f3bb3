package remote

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"golang.org/x/crypto/ssh"

	"terraform-provider-cargoship/internal/collection"
)

//go:embed master.sh
var masterScript string

// opensshLink is one control master of the system's ssh, with a private
// directory for its socket and its view of known_hosts.
type opensshLink struct {
	login
	dir  string
	stop context.CancelFunc
}

func findOpenSSH() error {
	if runtime.GOOS == "windows" {
		return errors.New(`transport "openssh" needs connection sharing, which ssh lacks on Windows; use "native"`)
	}
	if _, err := exec.LookPath("ssh"); err != nil {
		return fmt.Errorf(`transport "openssh" needs the ssh program; install it, or use "native": %w`, err)
	}
	return nil
}

func (d *Dialer) logInOpenSSH(ctx context.Context, t Target, want trust) (link, error) {
	if err := findOpenSSH(); err != nil {
		return nil, err
	}
	configFile, err := d.opts.Config.Stated()
	if err != nil {
		return nil, err
	}
	args := destinationArgs(t.Endpoint, configFile)
	config, err := inTime(ctx, d.opts.ConnectTimeout, func(ctx context.Context) (sshConfig, error) { return resolveConfig(ctx, args) })
	if err != nil {
		return nil, err
	}
	// A bastion takes the place of the jump host in ssh_config. The wait for a turn is not the host's fault, so it is not timed.
	if config.jumps && t.Bastion == (Endpoint{}) {
		end, err := d.turns.take(ctx)
		if err != nil {
			return nil, err
		}
		defer end()
	}
	l, err := d.persist(ctx, func(ctx context.Context) (link, error) { return d.dialOpenSSH(ctx, t, want, config, args) })
	if errors.Is(err, ErrAuth) && d.opts.Password != "" {
		err = fmt.Errorf(`%w; ssh.password needs transport = "native"`, err)
	}
	return l, err
}

func (d *Dialer) dialOpenSSH(ctx context.Context, t Target, want trust, config sshConfig, args []string) (_ link, err error) {
	known, err := d.knownHostsFor(config.knownHostsFiles)
	if err != nil {
		return nil, err
	}
	want.consult(known, cmp.Or(config.alias, config.host), cmp.Or(config.alias, knownName(config.host, config.port)))

	l := &opensshLink{}
	if l.dir, err = privateDir(); err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			l.close()
		}
	}()
	options, stopAgent, err := d.keys.identityArgs(l.dir, t.KeyPath)
	if err != nil {
		return nil, err
	}
	defer stopAgent()
	options = append(options, d.masterArgs(config)...)
	if t.Bastion != (Endpoint{}) {
		via, err := d.jump(ctx, bastionID{Endpoint: t.Bastion, transport: OpenSSH, seen: t.SeenBastionKey}, nil)
		if err != nil {
			return nil, err
		}
		l.via = via.hostKey()
		options = append(options, "-o", "ProxyCommand="+via.(*opensshLink).proxyCommand())
	}

	err = want.negotiate(func(algorithms []string) (ssh.PublicKey, error) {
		checks, err := trustArgs(l.dir, &want, algorithms)
		if err != nil {
			return nil, err
		}
		said, up, err := l.start(ctx, slices.Concat(checks, options, args))
		if err != nil {
			return nil, err
		}
		shown := readPublicKey(filepath.Join(l.dir, "shown"))
		if shown != nil {
			l.key = plainKey(shown)
			if err := want.verify(shown); err != nil {
				l.halt()
				return l.key, err
			}
		}
		switch {
		case !up:
			if err = opensshError(said, config.user); shown == nil && errors.Is(err, errHungUp) {
				err = errDropped
			}
			return nil, err
		case shown == nil:
			return nil, fmt.Errorf("%w: ssh logged in without checking a host key; turn off GSSAPIKeyExchange for this host", ErrHostKey)
		}
		return l.key, nil
	})
	if err != nil {
		return nil, err
	}
	return l, nil
}

// start runs the master until it has logged in, or has exited saying why not.
func (l *opensshLink) start(ctx context.Context, args []string) (said string, up bool, err error) {
	life, stop := context.WithCancel(context.WithoutCancel(ctx))
	cmd := command(life, "/bin/sh", append([]string{"-c", masterScript, "sh", "ssh", "-M", "-N", "-S", l.socket()}, args...)...)
	cmd.Env = append(os.Environ(), "SSH_ASKPASS_REQUIRE=never")
	var stderr tail
	cmd.Stderr = &stderr
	// A ProxyCommand may keep stderr open after ssh has gone.
	cmd.WaitDelay = 200 * time.Millisecond
	if _, err = cmd.StdinPipe(); err == nil {
		err = cmd.Start()
	}
	if err != nil {
		stop()
		return "", false, fmt.Errorf("starting ssh: %w", err)
	}
	ended := make(chan struct{})
	l.stop, l.ended = stop, ended
	go func() {
		_ = cmd.Wait()
		stop()
		close(ended)
	}()

	// The socket appears once ssh has logged in.
	poll := time.NewTicker(5 * time.Millisecond)
	defer poll.Stop()
	for {
		select {
		case <-ctx.Done():
			return "", false, context.Cause(ctx)
		case <-ended:
			return stderr.String(), false, nil
		case <-poll.C:
			if _, err := os.Stat(l.socket()); err == nil {
				return "", true, nil
			}
		}
	}
}

func (l *opensshLink) socket() string { return filepath.Join(l.dir, "c") }

// clientArgs address the master. When it refuses a session, ssh would make a
// connection of its own, unchecked; the ProxyCommand prevents that.
func (l *opensshLink) clientArgs() []string {
	return []string{"-F", os.DevNull, "-S", l.socket(), "-o", "ProxyCommand=false", "-o", "BatchMode=yes", "-T"}
}

// proxyCommand reaches another host through this one.
func (l *opensshLink) proxyCommand() string {
	return "ssh " + strings.Join(collection.Map(l.clientArgs(), Quote), " ") + " -W '[%h]:%p' bastion.invalid"
}

func (l *opensshLink) exec(ctx context.Context, x *exchange) (int, error) {
	status, err := runProcess(ctx, x, true, "ssh", append(l.clientArgs(), "host.invalid", bootstrap)...)
	switch {
	case err != nil:
		return 0, err
	case status >= 0 && status != 255, x.exited255():
		return status, nil
	case !x.hasStarted() && containsAny(x.before.String(), "Session open refused", "Control socket connect", "kex_exchange_identification",
		"UNKNOWN port 65535"):
		return 0, errNoSession
	}
	return 0, errLost
}

func (l *opensshLink) halt() {
	if l.stop != nil {
		l.stop()
		<-l.ended
	}
	_ = os.Remove(l.socket())
}

func (l *opensshLink) close() {
	l.halt()
	_ = os.RemoveAll(l.dir)
}

// privateDir makes a directory whose path suits a socket, which is limited to
// about 100 bytes, and needs no quoting in an ssh option.
func privateDir() (string, error) {
	base := os.TempDir()
	if len(base) > 56 || !filepath.IsAbs(base) || strings.ContainsAny(base, " \t\n\"'\\%$") {
		base = "/tmp"
	}
	dir, err := os.MkdirTemp(base, "cargoship-")
	if err != nil {
		return "", fmt.Errorf("making a directory for ssh: %w", err)
	}
	return dir, nil
}

func opensshError(said, user string) error {
	switch {
	case containsAny(strings.ToLower(said), "bad configuration option: knownhostscommand"):
		return errors.New(`transport "openssh" needs OpenSSH 8.5 or later; upgrade ssh, or use "native"`)
	case containsAny(said, "Host key verification failed"):
		return fmt.Errorf("%w: ssh refused the key of the host, or of a jump host in ssh_config; log in once with ssh to see why", ErrHostKey)
	case containsAny(said, "UNPROTECTED PRIVATE KEY"):
		return fmt.Errorf("%w: ssh ignores a key file that others can read; chmod 600 it", ErrAuth)
	case containsAny(said, "Permission denied (") && containsAny(said, "kex_exchange_identification", "closed by UNKNOWN"):
		// The host itself was never greeted.
		return fmt.Errorf("%w: a jump host in ssh_config accepted no key; it gets only the keys of that file and the agent, not key_path or private_key",
			ErrAuth)
	case containsAny(said, "Permission denied (", "Too many authentication failures"):
		return fmt.Errorf("%w (an encrypted key must be in the agent, or named by key_path with ssh.passphrase)", loginRefused(user))
	case containsAny(said, "Unable to negotiate"):
		return fmt.Errorf("%w: %s", ErrAuth, lastLine(said))
	case containsAny(said, "Stdio forwarding request failed"):
		return fmt.Errorf("%w, and that the bastion allows forwarding", errNoForward)
	case containsAny(said, "Connection refused"):
		return errRefused
	case containsAny(said, "Could not resolve hostname"):
		return errNoName
	case containsAny(said, "No route to host"):
		return fmt.Errorf("%w: no route to host", ErrUnreachable)
	case containsAny(said, "Connection closed by", "Connection reset"):
		return errHungUp
	}
	return fmt.Errorf("%w: ssh failed: %s", ErrUnreachable, lastLine(said))
}
