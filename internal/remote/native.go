package remote

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/crypto/ssh"
)

// nativeLink is one connection of the built-in SSH client.
type nativeLink struct {
	login
	client  *ssh.Client
	socket  *watchedConn
	workers sync.WaitGroup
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

func isClosed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}
