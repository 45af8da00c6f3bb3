//go:build unix

package remote

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"io"
	"os"
	"os/exec"
	"os/user"
	"strings"
	"testing"
	"testing/iotest"
)

func wantError(t *testing.T, err, kind error, phrase string) {
	t.Helper()
	if !errors.Is(err, kind) || !strings.Contains(err.Error(), phrase) {
		t.Fatalf("got %v; want %q mentioning %q", err, kind, phrase)
	}
}

// background starts a script that runs until finish is called, and waits for
// it to be under way.
func background(ctx context.Context, o *operator, c Conn) (result <-chan error, finish func()) {
	in, hold := io.Pipe()
	o.Cleanup(func() { _ = hold.Close() })
	running, done := make(chan struct{}), make(chan error, 1)
	go func() {
		done <- c.Run(ctx, Command{Script: "printf .; cat", Stdin: in, Stdout: writerFunc(func(p []byte) (int, error) {
			close(running)
			return len(p), nil
		})})
	}()
	select {
	case <-running:
	case err := <-done:
		o.Fatalf("the script ended early: %v", err)
	}
	return done, func() { _ = hold.Close() }
}

func TestScriptAndStdinArriveIntact(t *testing.T) {
	overAll(t, func(o *operator) {
		c := o.connect(Options{}, o.target(o.serve(&server{})))
		text := strings.Repeat("é'\"\\ $x `y` !\xff\n", 10000)
		data := make([]byte, 3<<20)
		_, _ = rand.Read(data)
		out, err := Output(o.Context(), c, "printf %s "+Quote(text)+"\ncat\n\n", bytes.NewReader(data))
		if err != nil || string(out) != text+string(data) {
			o.Fatalf("got %d bytes, %v; want the %d sent", len(out), err, len(text)+len(data))
		}
		o.wantOutput(c, "", "")
	})
}

func TestEachRunIsOneExecThatHoldsNoScript(t *testing.T) {
	overSSH(t, func(o *operator) {
		s := o.serve(&server{})
		c := o.connect(Options{}, o.target(s))
		out, err := Output(o.Context(), c, "cat /proc/$$/cmdline /proc/$$/environ 2>/dev/null; env # s3cret", nil)
		if err != nil || bytes.Contains(out, []byte("s3cret")) {
			o.Fatalf("got %q, %v", out, err)
		}
		s.locked(func() {
			if len(s.commands) != 1 || s.commands[0] != bootstrap || s.logins.Load() != 1 {
				o.Errorf("%d logins ran %q", s.logins.Load(), s.commands)
			}
		})
	})
}

// Between single quotes, fish reads a backslash and csh an exclamation mark or a newline. Old ones limit a word's length.
func TestBootstrapMeansTheSameToEveryLoginShell(t *testing.T) {
	for _, word := range strings.Split(bootstrap, "'") {
		if strings.ContainsAny(word, "\\!\n") || len(word) > 1000 {
			t.Errorf("%q", word)
		}
	}
}

func TestEnvironmentIsTheSameWhateverTheLogin(t *testing.T) {
	overSSH(t, func(o *operator) {
		c := o.connect(Options{}, o.target(o.serve(&server{startup: "printf hello; echo noise >&2; umask 077; export LC_ALL=C.UTF-8 PATH=" + o.home + "/bin"})))
		o.wantOutput(c, `echo "$LC_ALL $(umask) $HOME $PWD $#"`, "C 0022 "+must(user.Lookup("root")).HomeDir+" / 0\n")
		o.wantOutput(c, `echo "${PATH%%/opt/bin*}"`, "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin:\n")
		err := c.Run(o.Context(), Command{Script: "echo mine >&2; exit 3"})
		if exit, ok := errors.AsType[*ExitError](err); !ok || *exit != (ExitError{3, "mine\n"}) {
			o.Fatalf("got %v", err)
		}
	})
}

func TestFailureCarriesStatusAndTheEndOfStderr(t *testing.T) {
	overAll(t, func(o *operator) {
		c := o.connect(Options{}, o.target(o.serve(&server{})))
		err := c.Run(o.Context(), Command{Script: "seq 20000 >&2; exit 255"})
		exit, ok := errors.AsType[*ExitError](err)
		if !ok || exit.Status != 255 || len(exit.Stderr) > tailSize || !strings.HasSuffix(exit.Stderr, "\n20000\n") {
			o.Fatalf("got %.200v", err)
		}
	})
}

func TestTruncatedScriptDoesNotRun(t *testing.T) {
	o := newOperator(t, Local)
	var sent bytes.Buffer
	x := &exchange{mark: "M", cmd: Command{Script: "echo ran\n# the end"}}
	x.feed(nopCloser{&sent}, false)
	for _, cut := range []int{0, 1, 2, len(x.cmd.Script) + 1, len(x.cmd.Script) + 2} {
		cmd := exec.Command("/bin/sh", "-c", bootstrap)
		cmd.Stdin = bytes.NewReader(sent.Bytes()[:sent.Len()-cut])
		out, err := cmd.Output()
		if whole := cut == 0; bytes.Contains(out, []byte("ran")) != whole || (err == nil) != whole {
			o.Errorf("%d bytes short: got %q, %v", cut, out, err)
		}
	}
}

type nopCloser struct{ io.Writer }

func (nopCloser) Close() error { return nil }

func TestStreamErrorsEndTheCommand(t *testing.T) {
	overAll(t, func(o *operator) {
		c := o.connect(Options{}, o.target(o.serve(&server{})))
		broken := errors.New("broken")
		err := c.Run(o.Context(), Command{Script: "yes", Stdout: writerFunc(func([]byte) (int, error) { return 0, broken })})
		wantError(o.T, err, broken, "output")
		wantError(o.T, c.Run(o.Context(), Command{Script: "cat", Stdin: iotest.ErrReader(broken)}), broken, "input")
		if err := c.Run(o.Context(), Command{Script: "true", Stdin: rand.Reader}); err != nil {
			o.Fatalf("unread input: %v", err)
		}
	})
}

func TestOutputIsBounded(t *testing.T) {
	o := newOperator(t, Local)
	_, err := Output(t.Context(), o.connect(Options{}, Target{Transport: Local}), "cat /dev/zero", nil)
	if err == nil || !strings.Contains(err.Error(), "64 MiB") {
		t.Fatalf("got %v", err)
	}
}

func TestCancellingARunLeavesTheConnectionUsable(t *testing.T) {
	overAll(t, func(o *operator) {
		c := o.connect(Options{}, o.target(o.serve(&server{})))
		ctx, cancel := context.WithCancel(o.Context())
		result, _ := background(ctx, o, c)
		cancel()
		wantError(o.T, <-result, context.Canceled, "")
		o.wantOutput(c, "echo ok", "ok\n")
	})
}

func TestSudoFailuresNameTheirFix(t *testing.T) {
	overAll(t, func(o *operator) {
		c := o.connect(Options{}, o.target(o.serve(&server{})))
		for mode, phrase := range map[string]string{"missing": "not installed", "tty": "requiretty", "denied": "sudoers does not",
			"password": "set ssh.sudo_password"} {
			o.Setenv("SUDO_MODE", mode)
			wantError(o.T, c.Run(o.Context(), Command{Script: "true"}), ErrSudo, phrase)
		}
		o.Setenv("FAKE_UID", "0")
		if os.Getuid() != 0 { // which owns /, and so may have any name
			o.Setenv("USER", "root")
		}
		o.wantOutput(c, "echo root needs no sudo", "root needs no sudo\n")
	})
}

func TestSudoPasswordIsSentOnlyWhenAsked(t *testing.T) {
	overAll(t, func(o *operator) {
		o.Setenv("SUDO_LOG", os.DevNull)
		c := o.connect(Options{SudoPassword: "open sesame\n"}, o.target(o.serve(&server{})))
		for _, mode := range []string{"password", "nopasswd"} {
			o.Setenv("SUDO_MODE", mode)
			if out, err := Output(o.Context(), c, "cat", strings.NewReader("input")); err != nil || string(out) != "input" {
				o.Fatalf("%s: got %q, %v", mode, out, err)
			}
		}
	})
}

func TestWrongSudoPasswordIsTriedOnce(t *testing.T) {
	overAll(t, func(o *operator) {
		o.Setenv("SUDO_LOG", o.home+"/guesses")
		o.Setenv("SUDO_MODE", "password")
		c := o.connect(Options{SudoPassword: "wrong"}, o.target(o.serve(&server{})))
		for range 2 {
			wantError(o.T, c.Run(o.Context(), Command{Script: "true\ntrue\n"}), ErrSudo, "refused the password")
		}
		if guesses := string(must(os.ReadFile(o.home + "/guesses"))); guesses != "wrong\n" {
			o.Fatalf("sudo read %q", guesses)
		}
	})
}

func TestLoginWithoutAShellIsNotSuccess(t *testing.T) {
	overSSH(t, func(o *operator) {
		c := o.connect(Options{}, o.target(o.serve(&server{startup: "echo Please login as ubuntu; exit 0"})))
		wantError(o.T, c.Run(o.Context(), Command{Script: "true"}), ErrAuth, "Please login as ubuntu")
	})
}

func TestMarkerIsFoundAcrossWrites(t *testing.T) {
	var after bytes.Buffer
	s := &markedStream{marker: []byte("M:go"), before: io.Discard, after: &after, found: func() {}}
	must(io.Copy(s, iotest.OneByteReader(strings.NewReader(strings.Repeat("M:g", 400)+"M:gooutput M:go"))))
	if after.String() != "output M:go" {
		t.Fatalf("got %q", after.String())
	}
}
