package remote

import (
	"context"
	"crypto/rand"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"strings"

	"golang.org/x/crypto/ssh"
)

// bootstrap is the only text a login shell sees. It means the same to sh, csh and fish, and runs nothing unless
// the line arrived whole. What never varies is in its arguments, since read costs a system call for each byte.
var bootstrap = `exec /bin/sh -c 'IFS= read -r line && eval "$line"' sh ` + Quote(oneLine(elevateScript)) + " " + Quote(oneLine(launchScript))

var (
	//go:embed elevate.sh
	elevateScript string
	//go:embed launch.sh
	launchScript string
)

// A link is one way of starting bootstrap on a host, such as an SSH connection.
type link interface {
	// exec runs bootstrap until it has exited and its output is drained.
	exec(ctx context.Context, x *exchange) (status int, err error)
	hostKey() string
	// viaKey is the host key of the bastion that the link goes through, if any.
	viaKey() string
	alive() bool
	close()
}

// A login is what the links over SSH have in common.
type login struct {
	key   ssh.PublicKey
	via   string
	ended chan struct{}
}

func (l *login) hostKey() string { return keyText(l.key) }
func (l *login) viaKey() string  { return l.via }
func (l *login) alive() bool     { return !isClosed(l.ended) }

// An exchange is one command's traffic. Markers tell how far the host got, and
// separate the script's output from that of start-up files and sudo.
type exchange struct {
	ctx      context.Context
	abort    context.CancelCauseFunc
	cmd      Command
	password string
	mark     string

	stdout, stderr *markedStream
	before, after  tail // standard error, either side of the script's start
	in, out        *gate
	started        chan struct{}
	asked          chan struct{}
	prompted       bool
}

// run executes cmd over l.
func run(ctx context.Context, l link, cmd Command, password string) error {
	ctx, abort := context.WithCancelCause(ctx)
	defer abort(nil)
	x := &exchange{
		ctx: ctx, abort: abort, cmd: cmd, password: password, mark: rand.Text(),
		in: newGate(), out: newGate(), started: make(chan struct{}), asked: make(chan struct{}),
	}
	marker := []byte(x.mark + ":go")
	x.stdout = &markedStream{marker: marker, before: io.Discard, after: writerFunc(x.deliver), found: func() { close(x.started) }}
	x.stderr = &markedStream{marker: marker, before: writerFunc(x.watchSudo), after: &x.after, found: func() {}}
	defer x.in.shut()
	defer x.out.shut()

	done := make(chan error, 1)
	go func() { done <- x.outcome(l.exec(ctx, x)) }()
	select {
	case err := <-done:
		if ctx.Err() == nil {
			return err
		}
	case <-ctx.Done():
	}
	return context.Cause(ctx)
}

// firstLine is what bootstrap reads. The system's ssh also exits 255 when it loses
// the connection, so for it a shell stays behind to mark a 255 that is the script's.
func (x *exchange) firstLine(size int, systemSSH bool) string {
	ask, elevate := "", `eval "$1"`
	if x.password != "" {
		ask = "1"
	}
	if systemSSH {
		elevate = "(" + elevate + `); status=$?; [ $status != 255 ] || printf %s "$mark:255" >&2; exit $status`
	}
	return fmt.Sprintf("mark=%s size=%d ask=%s launch=$2; %s\n", x.mark, size, ask, elevate)
}

// feed writes the host's standard input and closes it. The system's ssh takes input before it has a session,
// so it gets the command's own only once the script has started. A failed write is not an error: a script need not read its input.
func (x *exchange) feed(stdin io.WriteCloser, systemSSH bool) {
	defer func() { _ = stdin.Close() }()
	script := x.cmd.Script + "."
	text := x.firstLine(len(script), systemSSH)
	if x.password != "" {
		// Anything sent early, sudo would take for further guesses.
		_, _ = io.WriteString(stdin, text)
		text = ""
		select {
		case <-x.asked:
			_, _ = io.WriteString(stdin, x.password+"\n")
		case <-x.started:
		case <-x.ctx.Done():
		}
		if !x.awaitStart() {
			return
		}
	}
	if _, err := io.WriteString(stdin, text+script); err != nil || x.cmd.Stdin == nil || systemSSH && !x.awaitStart() {
		return
	}
	buf := make([]byte, 256<<10)
	for {
		n, err := x.in.pass(x.cmd.Stdin.Read, buf)
		if n > 0 {
			if _, err := stdin.Write(buf[:n]); err != nil {
				return
			}
		}
		if err != nil {
			if err != io.EOF { //nolint:errorlint // a wrapped EOF is a reader's failure
				x.abort(fmt.Errorf("reading the command's input: %w", err))
			}
			return
		}
	}
}

func (x *exchange) awaitStart() bool {
	select {
	case <-x.started:
		return true
	case <-x.ctx.Done():
		return false
	}
}

func (x *exchange) hasStarted() bool { return isClosed(x.started) }

func (x *exchange) deliver(p []byte) (int, error) {
	if x.cmd.Stdout == nil {
		return len(p), nil
	}
	n, err := x.out.pass(x.cmd.Stdout.Write, p)
	if err == nil && n < len(p) {
		err = io.ErrShortWrite
	}
	if err != nil {
		x.abort(fmt.Errorf("taking the command's output: %w", err))
	}
	return n, err
}

// watchSudo answers sudo's first prompt, and gives up at its second.
func (x *exchange) watchSudo(p []byte) (int, error) {
	_, _ = x.before.Write(p)
	prompts := strings.Count(x.before.String(), x.mark+":ask")
	if prompts > 0 && !x.prompted {
		x.prompted = true
		close(x.asked)
	}
	if prompts > 1 {
		x.abort(errSudoPassword)
	}
	return len(p), nil
}

// exited255 reports whether a status of 255 was the script's own.
func (x *exchange) exited255() bool {
	return strings.Contains(x.after.String(), x.mark+":255")
}

func (x *exchange) outcome(status int, err error) error {
	switch {
	case err != nil:
		return err
	case x.hasStarted() && status == 0:
		return nil
	case x.hasStarted():
		return &ExitError{Status: status, Stderr: strings.Replace(x.after.String(), x.mark+":255", "", 1)}
	}
	before := x.before.String()
	if _, said, ok := strings.Cut(before, x.mark+":sudo"); ok {
		return sudoError(status, strings.ReplaceAll(said, x.mark+":ask", ""))
	}
	said := lastLine(before)
	if said == "" {
		said = lastLine(string(x.stdout.recent))
	}
	return fmt.Errorf("%w: the login ran no shell (exit status %d, %q); check the user's shell, password expiry and any forced command", ErrAuth, status, said)
}

var errSudoPassword = fmt.Errorf("%w: sudo refused the password; check ssh.sudo_password", ErrSudo)

func sudoError(status int, said string) error {
	var cause string
	switch {
	case status == 127:
		cause = "sudo is not installed; install it, or log in as root"
	case containsAny(said, "must have a tty"):
		cause = "sudo wants a terminal; turn off requiretty for this user in sudoers"
	case containsAny(said, "password is required", "authentication is required"):
		cause = "sudo wants a password; set ssh.sudo_password, or give this user NOPASSWD in sudoers"
	case containsAny(said, "incorrect password"):
		return errSudoPassword
	case containsAny(said, "not in the sudoers", "not allowed to", "may not run", "can't do that"):
		cause = "sudoers does not let this user run /bin/sh as root; allow it, or log in as root"
	default:
		cause = fmt.Sprintf("sudo failed with exit status %d: %s", status, lastLine(said))
	}
	return fmt.Errorf("%w: %s", ErrSudo, cause)
}

func (c Command) validate() error {
	if strings.ContainsRune(c.Script, 0) {
		return errors.New("the script holds a NUL byte, which sh cannot carry")
	}
	return nil
}

// oneLine joins a script's statements and drops its comment lines.
func oneLine(script string) string {
	var b strings.Builder
	for line := range strings.Lines(script) {
		line = strings.TrimSpace(line)
		switch {
		case line == "" || line[0] == '#':
		case line == "else" || strings.HasSuffix(line, "; then") || strings.HasSuffix(line, "; do"):
			b.WriteString(line + " ")
		default:
			b.WriteString(line + ";")
		}
	}
	return b.String()
}
