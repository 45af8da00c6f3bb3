//go:build unix

package remote

import (
	"context"
	"fmt"
	"net"
	"os"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"golang.org/x/crypto/ssh"
)

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(30 * time.Second); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

func closedPort() Endpoint {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	_ = listener.Close()
	return Endpoint{Address: "127.0.0.1", Port: listener.Addr().(*net.TCPAddr).Port}
}

func TestRefusedConnectionIsUnreachableAndNamesNoAddress(t *testing.T) {
	overSSH(t, func(o *operator) {
		_, err := o.dialer(Options{}).Dial(o.Context(), Target{Endpoint: closedPort(), Transport: o.transport})
		wantError(o.T, err, ErrUnreachable, "refused")
		if strings.Contains(err.Error(), "127.0.0.1") {
			o.Fatal(err)
		}
	})
}

func TestSilentHostEndsByTimeoutOrCancellation(t *testing.T) {
	overSSH(t, func(o *operator) {
		silent := o.serve(&server{})
		silent.frozen.Store(true)
		for _, via := range []Endpoint{{}, o.serve(&server{}).endpoint()} {
			target := o.target(silent)
			target.Bastion = via
			_, err := o.dialer(Options{ConnectTimeout: 200 * time.Millisecond}).Dial(o.Context(), target)
			wantError(o.T, err, ErrUnreachable, "connect_timeout")
		}
		ctx, cancel := context.WithCancel(o.Context())
		time.AfterFunc(50*time.Millisecond, cancel)
		_, err := o.dialer(Options{ConnectTimeout: time.Hour}).Dial(ctx, o.target(silent))
		wantError(o.T, err, context.Canceled, "")
	})
}

func TestKeepalivesDetectADeadPeer(t *testing.T) {
	o := newOperator(t, Native)
	s, d := o.serve(&server{}), o.dialer(Options{})
	d.keepalive = 150 * time.Millisecond
	result, _ := background(t.Context(), o, must(d.Dial(t.Context(), o.target(s))))
	s.frozen.Store(true)
	wantError(t, <-result, ErrUnreachable, "lost")
}

func TestDroppedConnectionIsRedialledOnlyToTheSameKey(t *testing.T) {
	overSSH(t, func(o *operator) {
		s := o.serve(&server{})
		c := o.connect(Options{}, o.target(s))
		cut := func() {
			result, _ := background(o.Context(), o, c)
			s.drop()
			wantError(o.T, <-result, ErrUnreachable, "lost")
		}
		cut()
		o.wantOutput(c, "echo back", "back\n")
		s.locked(func() { s.hostKeys = []ssh.Signer{newKey()} })
		cut()
		wantError(o.T, c.Run(o.Context(), Command{Script: "true"}), ErrHostKey, "changed during this run")
	})
}

func TestConcurrentRunsCopeWithOneSessionPerConnection(t *testing.T) {
	overSSH(t, func(o *operator) {
		s := o.serve(&server{maxSessions: 1})
		c := o.connect(Options{}, o.target(s))
		result, finish := background(o.Context(), o, c)
		for range 3 {
			if out, err := Output(o.Context(), c, "cat", strings.NewReader("beat")); err != nil || string(out) != "beat" {
				o.Fatalf("got %q, %v", out, err)
			}
		}
		finish()
		if err := <-result; err != nil || s.logins.Load() != 2 {
			o.Fatalf("got %v after %d logins; want 2", err, s.logins.Load())
		}
	})
}

func TestHostsShareOneBastionConnectionAndCloseLeavesNothing(t *testing.T) {
	overSSH(t, func(o *operator) {
		tmp := must(os.MkdirTemp("/tmp", "remote"))
		o.Cleanup(func() { _ = os.RemoveAll(tmp) })
		o.Setenv("TMPDIR", tmp)
		jump, s, d := o.serve(&server{}), o.serve(&server{}), o.dialer(Options{ConnectTimeout: time.Minute})
		goroutines := runtime.NumGoroutine()
		target := o.target(s)
		target.Bastion = jump.endpoint()
		var wg sync.WaitGroup
		for range map[Transport]int{Native: 50, OpenSSH: 5}[o.transport] {
			wg.Go(func() {
				c, err := d.Dial(o.Context(), target)
				if err == nil {
					err = c.Run(o.Context(), Command{Script: "true"})
				}
				if err != nil {
					o.Error(err)
				}
			})
		}
		wg.Wait()
		if err := d.Close(); err != nil || jump.logins.Load() != 1 {
			o.Fatalf("got %v after %d logins to the bastion", err, jump.logins.Load())
		}
		eventually(o.T, "all is closed", func() bool { return jump.open.Load()+s.open.Load() == 0 && runtime.NumGoroutine() <= goroutines })
		if left := must(os.ReadDir(tmp)); len(left) > 0 {
			o.Fatalf("left behind: %v", left)
		}
		_, err := d.Dial(o.Context(), target)
		wantError(o.T, err, errClosed, "")
	})
}

func TestCloseEndsARun(t *testing.T) {
	overAll(t, func(o *operator) {
		c := o.connect(Options{}, o.target(o.serve(&server{})))
		result, finish := background(o.Context(), o, c)
		defer finish()
		if err := c.Close(); err != nil {
			o.Fatal(err)
		}
		wantError(o.T, <-result, errClosed, "")
	})
}

func TestBastionFailuresNameTheBastion(t *testing.T) {
	overSSH(t, func(o *operator) {
		dial := func(host, via Endpoint) error {
			_, err := o.dialer(Options{}).Dial(o.Context(), Target{Endpoint: host, Bastion: via, Transport: o.transport})
			return err
		}
		host := o.serve(&server{}).endpoint()
		wantError(o.T, dial(host, closedPort()), ErrUnreachable, "bastion 127.0.0.1")
		wantError(o.T, dial(closedPort(), host), ErrUnreachable, "the bastion cannot connect")
		pinned := host
		pinned.HostKey = newKey().text()
		wantError(o.T, dial(host, pinned), ErrHostKey, "bastion 127.0.0.1")
		if err := dial(host, o.serve(&server{noForward: true}).endpoint()); err == nil || !strings.Contains(err.Error(), "forwarding") {
			o.Fatalf("got %v", err)
		}
	})
}

func TestOpenSSHFollowsSSHConfigButKeepsCheckingKeys(t *testing.T) {
	o := newOperator(t, OpenSSH)
	jump, s := o.serve(&server{}), o.serve(&server{})
	o.config(fmt.Sprintf("Host localhost\nHostName 127.0.0.1\nPort %d\nUser deploy\nProxyJump 127.0.0.1:%d\n"+
		"StrictHostKeyChecking no\nForkAfterAuthentication yes\nRequestTTY force\nRemoteCommand false", s.port, jump.port))
	jumpLine := jump.name() + " " + keyText(jump.hostKeys[0].PublicKey()) + "\n"
	o.file("known_hosts", jumpLine)
	target := Target{Endpoint: Endpoint{Address: "localhost"}, Transport: OpenSSH}
	o.wantOutput(o.connect(Options{}, target), "echo ok", "ok\n")
	s.locked(func() {
		if s.users[0] != "deploy" || jump.logins.Load() != 1 {
			t.Errorf("logged in as %q, with %d jumps", s.users, jump.logins.Load())
		}
	})
	o.file("known_hosts", jumpLine+s.name()+" "+newKey().text())
	_, err := o.dialer(Options{}).Dial(t.Context(), target)
	wantError(t, err, ErrHostKey, "differs")
}
