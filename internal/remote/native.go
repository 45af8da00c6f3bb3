package remote

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/crypto/ssh"
)

// nativeLink is one connection of the built-in SSH client.
type nativeLink struct {
	client  *ssh.Client
	socket  *watchedConn
	key     ssh.PublicKey
	ended   chan struct{}
	workers sync.WaitGroup
}

func (d *Dialer) dialNative(ctx context.Context, t Target, want trust) (link, error) {
	port := strconv.Itoa(cmp.Or(t.Port, 22))
	known, err := d.knownHostsFor([]string{"~/.ssh/known_hosts", "/etc/ssh/ssh_known_hosts"})
	if err != nil {
		return nil, err
	}
	want.consult(known, t.Address, knownName(t.Address, port))
	signers, err := await(ctx, func() ([]ssh.Signer, error) { return d.keys.signers(t.KeyPath) })
	if err != nil {
		return nil, err
	}
	dial := dialTCP
	if t.Bastion != (Endpoint{}) {
		via, err := d.jump(ctx, bastionID{t.Bastion, Native})
		if err != nil {
			return nil, err
		}
		dial = via.(*nativeLink).forward
	}

	l := &nativeLink{ended: make(chan struct{})}
	err = want.negotiate(func(algorithms []string) (ssh.PublicKey, error) {
		address := net.JoinHostPort(t.Address, port)
		socket, err := dial(ctx, address)
		if err != nil {
			return nil, err
		}
		l.socket = &watchedConn{Conn: socket}
		err = l.handshake(ctx, address, &want, &ssh.ClientConfig{
			Config: ssh.Config{Ciphers: []string{
				ssh.CipherAES128GCM, ssh.CipherAES256GCM, ssh.CipherChaCha20Poly1305,
				ssh.CipherAES128CTR, ssh.CipherAES192CTR, ssh.CipherAES256CTR,
			}},
			User:              cmp.Or(t.User, "root"),
			Auth:              []ssh.AuthMethod{ssh.PublicKeys(signers...)},
			HostKeyAlgorithms: algorithms,
		})
		return l.key, err
	})
	if err != nil {
		return nil, err
	}
	l.workers.Go(func() {
		_ = l.client.Wait()
		close(l.ended)
	})
	l.workers.Go(func() { l.keepAlive(d.keepalive) })
	return l, nil
}

func dialTCP(ctx context.Context, address string) (net.Conn, error) {
	socket, err := new(net.Dialer).DialContext(ctx, "tcp", address)
	if deadline, ok := ctx.Deadline(); err != nil && ok && !time.Now().Before(deadline) {
		// The socket's timer can fire just before the context's.
		<-ctx.Done()
	}
	if err != nil {
		return nil, unreachable(err)
	}
	return socket, nil
}

func (l *nativeLink) handshake(ctx context.Context, address string, want *trust, config *ssh.ClientConfig) error {
	var shown atomic.Pointer[ssh.PublicKey]
	config.HostKeyCallback = func(_ string, _ net.Addr, key ssh.PublicKey) error {
		if shown.CompareAndSwap(nil, &key) {
			return want.verify(key)
		}
		if !hasKey([]ssh.PublicKey{plainKey(*shown.Load())}, plainKey(key)) {
			return fmt.Errorf("%w: the host's key changed while connected", ErrHostKey)
		}
		return nil
	}
	socket := l.socket
	client, err := await(ctx, func() (*ssh.Client, error) {
		c, channels, requests, err := ssh.NewClientConn(socket, address, config)
		if err != nil {
			return nil, err
		}
		return ssh.NewClient(c, channels, requests), nil
	})
	l.client, l.key = client, nil
	if key := shown.Load(); key != nil {
		l.key = plainKey(*key)
	}
	if err == nil {
		return nil
	}
	_ = socket.Close()
	switch text := err.Error(); {
	case errors.Is(err, ErrHostKey):
		return cmp.Or(errors.Unwrap(err), err)
	case containsAny(strings.ToLower(text), "too many authentication failures"):
		return fmt.Errorf("%w: the host hung up after too many wrong keys; name the right one with key_path", ErrAuth)
	case containsAny(text, "unable to authenticate"):
		return loginRefused(config.User)
	case containsAny(text, "agent:", "no common algorithm"):
		return fmt.Errorf(`%w: %w; transport = "openssh" may work`, ErrAuth, err)
	}
	return unreachable(err)
}

// forward connects to address from this host.
func (l *nativeLink) forward(ctx context.Context, address string) (net.Conn, error) {
	channel, err := l.client.DialContext(ctx, "tcp", address)
	if refusal, ok := errors.AsType[*ssh.OpenChannelError](err); ok {
		if refusal.Reason == ssh.Prohibited {
			return nil, errForbidden
		}
		return nil, errNoForward
	}
	if err != nil {
		return nil, fmt.Errorf("%w: the connection to the bastion was lost", ErrUnreachable)
	}
	// Closing a channel unblocks its reader only once the bastion agrees. A
	// pipe closes at once, whatever the bastion does.
	near, far := net.Pipe()
	relay := func(to, from net.Conn) {
		_, _ = io.Copy(to, from)
		_ = to.Close()
	}
	go relay(channel, far)
	go relay(far, channel)
	return near, nil
}

// keepAlive closes the link once the peer has gone silent. Any traffic counts
// as an answer, since a reply can be stuck behind an upload.
func (l *nativeLink) keepAlive(interval time.Duration) {
	ticker := time.NewTicker(interval)
	defer ticker.Stop()
	var waiting atomic.Bool
	for misses := 0; misses < keepaliveMisses; {
		select {
		case <-l.ended:
			return
		case <-ticker.C:
		}
		if misses++; l.socket.heard.Swap(false) {
			misses = 0
		}
		if waiting.CompareAndSwap(false, true) {
			l.workers.Go(func() {
				_, _, _ = l.client.SendRequest("keepalive@openssh.com", true, nil)
				waiting.Store(false)
			})
		}
	}
	_ = l.socket.Close()
}

func (l *nativeLink) exec(ctx context.Context, x *exchange) (int, error) {
	channel, requests, err := l.client.OpenChannel("session", nil)
	if err != nil {
		return 0, errNoSession
	}
	defer func() { _ = channel.Close() }()
	defer context.AfterFunc(ctx, func() { _ = channel.Close() })()
	exit := make(chan int, 1)
	go func() { exit <- exitStatus(requests) }()

	accepted, err := channel.SendRequest("exec", true, ssh.Marshal(struct{ Command string }{bootstrap}))
	if err != nil {
		// No script has been sent, so nothing ran.
		return 0, errNoSession
	}
	if !accepted {
		return 0, fmt.Errorf("%w: the host does not let this user run commands", ErrAuth)
	}
	go x.feed(channelInput{channel}, false)
	x.drain(channel, channel.Stderr())
	if status := <-exit; status >= 0 {
		return status, nil
	}
	return 0, errLost
}

// exitStatus serves a session's requests until it closes. It returns -1 if the
// session ended without a status, as when the host is shutting down.
func exitStatus(requests <-chan *ssh.Request) int {
	status := -1
	for request := range requests {
		var exit struct{ Status uint32 }
		if request.Type == "exit-status" && ssh.Unmarshal(request.Payload, &exit) == nil {
			status = int(exit.Status)
		}
		_ = request.Reply(false, nil)
	}
	return status
}

func (l *nativeLink) hostKey() string { return keyText(l.key) }

func (l *nativeLink) alive() bool { return !isClosed(l.ended) }

func (l *nativeLink) close() {
	_ = l.socket.Close()
	l.workers.Wait()
}

type channelInput struct{ ssh.Channel }

func (c channelInput) Close() error { return c.CloseWrite() }

// watchedConn notes that the peer has sent something.
type watchedConn struct {
	net.Conn
	heard atomic.Bool
}

func (c *watchedConn) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	if n > 0 {
		c.heard.Store(true)
	}
	return n, err
}

// await stops waiting for call when ctx ends. It is for calls that can block
// on the agent, which only closing the Dialer interrupts.
func await[T any](ctx context.Context, call func() (T, error)) (T, error) {
	var (
		value, zero T
		err         error
	)
	done := make(chan struct{})
	go func() {
		defer close(done)
		value, err = call()
	}()
	select {
	case <-done:
		return value, err
	case <-ctx.Done():
		return zero, context.Cause(ctx)
	}
}

func isClosed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}
