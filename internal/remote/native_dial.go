package remote

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/crypto/ssh"
)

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
	l, dial := &nativeLink{login: login{ended: make(chan struct{})}}, dialTCP
	if t.Bastion != (Endpoint{}) {
		via, err := d.jump(ctx, bastionID{t.Bastion, Native, t.SeenBastionKey})
		if err != nil {
			return nil, err
		}
		l.via, dial = via.hostKey(), via.(*nativeLink).forward
	}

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
	if err = unreachable(err); l.key == nil && errors.Is(err, errHungUp) {
		return errDropped
	}
	return err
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
