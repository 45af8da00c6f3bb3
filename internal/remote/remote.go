// Package remote runs shell scripts as root on hosts: through a built-in SSH
// client, through the system's ssh, or on this machine. It owns host-key
// policy, authentication, bastions, sudo, timeouts and shell quoting.
package remote

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"strings"
	"time"

	"terraform-provider-cargoship/internal/sshconfig"
)

// Transport is the way a host is reached. The zero value means Native.
type Transport string

// The transports.
const (
	Native  Transport = "native"
	OpenSSH Transport = "openssh"
	Local   Transport = "local"
)

// Policy says what to do with a host whose key is not yet trusted. The zero
// value means AcceptNew.
type Policy string

// The host-key policies.
const (
	AcceptNew Policy = "accept-new"
	Strict    Policy = "strict"
)

// Endpoint is an SSH server and the way to log in to it. It holds no secret.
// A zero Port or User means what ssh_config says, and else 22 and, for Native, root.
type Endpoint struct {
	Address string
	Port    int
	User    string
	KeyPath string
	// HostKey is a pin, in authorized_keys form or as a SHA256: fingerprint.
	HostKey string
}

// Target is everything that identifies a connection to one host.
type Target struct {
	Endpoint
	Transport Transport
	// Bastion is the jump host; the zero value means none. It inherits
	// nothing from Endpoint.
	Bastion Endpoint
	// SeenKey is the key recorded at first use. Under AcceptNew, and without
	// a HostKey, any other key is refused.
	SeenKey string
	// SeenBastionKey is the same for the bastion. It counts only if it fits
	// Bastion, and known_hosts does not vouch for that.
	SeenBastionKey BastionKey
	// Guessed is set for an address that nobody has stated. Whatever answers there gets no password unless its key is known.
	Guessed bool

	// passage is set for a server that only leads to others, and hop too if ssh_config names it.
	passage bool
	hop     *sshconfig.Route
}

// Options are the settings that all of a Dialer's connections share.
type Options struct {
	KnownHostsFile string
	Policy         Policy
	PrivateKey     string
	Passphrase     string
	// Password logs in to hosts that accept no key. No bastion or jump host is given it.
	Password     string
	SudoPassword string
	// Config is the operator's ssh_config.
	Config *sshconfig.File
	// ConnectTimeout bounds a whole login, bastion included. Zero means 15s.
	ConnectTimeout time.Duration
}

// Secrets are the texts that no message may hold.
func (o Options) Secrets() []string {
	return []string{o.PrivateKey, o.Passphrase, o.Password, o.SudoPassword}
}

// Conn is a connection to one host. It is safe for concurrent use.
type Conn interface {
	// Run executes the command with sh, as root, in /. A script that fails
	// gives an *ExitError. When ctx ends, Run returns at once and the script
	// loses its streams, but it may go on running.
	Run(ctx context.Context, cmd Command) error
	// HostKey is the host's key in authorized_keys form; empty for Local.
	HostKey() string
	// BastionKey is the key of the target's bastion; empty if it has none.
	BastionKey() BastionKey
	// Close ends the connection and any Run on it.
	Close() error
}

// Command is a script with its streams, either of which may be nil. Run starts
// no Read or Write after it returns, but cannot interrupt one that blocks.
type Command struct {
	Script string
	Stdin  io.Reader
	Stdout io.Writer
}

const maxOutput = 64 << 20

// Output runs script and returns what it printed, also when it fails. More
// than 64 MiB is an error.
func Output(ctx context.Context, c Conn, script string, stdin io.Reader) ([]byte, error) {
	var out boundedBuffer
	err := c.Run(ctx, Command{Script: script, Stdin: stdin, Stdout: &out})
	return out.buf.Bytes(), err
}

type boundedBuffer struct{ buf bytes.Buffer }

func (b *boundedBuffer) Write(p []byte) (int, error) {
	if b.buf.Len()+len(p) > maxOutput {
		return 0, fmt.Errorf("the host printed more than %d MiB", maxOutput>>20)
	}
	return b.buf.Write(p)
}

// Quote returns s as one word of POSIX sh. It always quotes, since a bare word
// can be a keyword or an assignment.
func Quote(s string) string {
	return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'"
}
