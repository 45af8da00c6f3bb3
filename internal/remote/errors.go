package remote

import (
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"slices"
	"strings"
)

// The kinds of failure, for errors.Is. Messages leave out the host's address,
// so that one cause on many hosts reads the same and can be reported once.
var (
	// ErrUnreachable is no answer, or a lost connection: retrying may help.
	ErrUnreachable = errors.New("host unreachable")
	// ErrAuth is a refused login, or a key that cannot be loaded.
	ErrAuth = errors.New("SSH authentication failed")
	// ErrHostKey is a host that did not prove its identity.
	ErrHostKey = errors.New("host key not trusted")
	// ErrSudo is a user who cannot become root.
	ErrSudo = errors.New("cannot become root")
)

var (
	errClosed = errors.New("the connection is closed")
	errLost   = fmt.Errorf("%w: the connection was lost while a command ran", ErrUnreachable)
	// errNoSession promises that the command did not start, so that it is
	// safe to try on another connection.
	errNoSession = fmt.Errorf("%w: the host logged the user in but opened no session; check MaxSessions in its sshd_config", ErrUnreachable)
	errHungUp    = fmt.Errorf("%w: the connection was closed during the SSH handshake; sshd may be starting, or over its MaxStartups", ErrUnreachable)
	// errDropped is a hang-up before the host has shown its key.
	errDropped   = fmt.Errorf("%w", errHungUp)
	errRefused   = fmt.Errorf("%w: connection refused; check the port, and that sshd is running", ErrUnreachable)
	errNoName    = fmt.Errorf("%w: its name does not resolve; check the address", ErrUnreachable)
	errNoForward = fmt.Errorf("%w: the bastion cannot connect to it; check the address and port, and that sshd is running", ErrUnreachable)
	errForbidden = fmt.Errorf("%w: the bastion forbids forwarding to this host; check AllowTcpForwarding and PermitOpen in its sshd_config", ErrAuth)
)

// ExitError is a script that ran and failed.
type ExitError struct {
	// Status is the exit status, or 128 plus the number of a fatal signal.
	Status int
	// Stderr is the last 8 kB of the script's standard error.
	Stderr string
}

func (e *ExitError) Error() string {
	if text := strings.TrimSpace(e.Stderr); text != "" {
		return fmt.Sprintf("exit status %d: %s", e.Status, text)
	}
	return fmt.Sprintf("exit status %d", e.Status)
}

func loginRefused(user string) error {
	return fmt.Errorf("%w: the host accepted no key for user %q; check user, and key_path, private_key or the agent's keys", ErrAuth, user)
}

// unreachable words a network failure without the addresses that net adds.
func unreachable(err error) error {
	var (
		dns *net.DNSError
		sys *os.SyscallError
		op  *net.OpError
	)
	switch {
	case errors.As(err, &dns):
		return errNoName
	case errors.As(err, &op) && op.Op != "dial", errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, io.ErrClosedPipe):
		return errHungUp
	case errors.As(err, &sys):
		if strings.Contains(sys.Err.Error(), "refused") {
			return errRefused
		}
		err = sys.Err
	}
	return fmt.Errorf("%w: %w", ErrUnreachable, err)
}

func lastLine(text string) string {
	text = strings.TrimSpace(text)
	return text[strings.LastIndexByte(text, '\n')+1:]
}

func containsAny(text string, phrases ...string) bool {
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(text, phrase) })
}
