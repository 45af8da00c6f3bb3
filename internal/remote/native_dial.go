package remote

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"terraform-provider-cargoship/internal/sshconfig"

	"golang.org/x/crypto/ssh"
)

func (d *Dialer) dialNative(ctx context.Context, t Target, want trust) (l link, err error) {
	route := t.hop
	if route == nil {
		if route, err = d.opts.Config.Route(sshconfig.Wish{Address: t.Address, User: t.User, Port: t.Port, Direct: t.Bastion != Endpoint{}}); err != nil {
			return nil, err
		}
	}
	if l, err = d.dialRoute(ctx, t, route, want); err != nil && len(route.Unheeded) > 0 {
		err = fmt.Errorf(`%w; ssh_config has %s for it, which takes transport = "openssh"`, err, strings.Join(route.Unheeded, " and "))
	}
	return l, err
}

type dialFunc = func(ctx context.Context, address string) (net.Conn, error)

// wayTo is how a route's server is connected to: from here, its bastion or its jump host.
func (d *Dialer) wayTo(ctx context.Context, t Target, route *sshconfig.Route) (dial dialFunc, bastionKey string, _ error) {
	id := bastionID{Endpoint: t.Bastion, transport: Native, seen: t.SeenBastionKey}
	if route.Jump != nil {
		id = bastionID{Endpoint: Endpoint{Address: route.Jump.Host, KeyPath: t.KeyPath}, transport: Native, hop: route.Jump.String()}
	} else if t.Bastion == (Endpoint{}) {
		return dialTCP, "", nil
	}
	via, err := d.jump(ctx, id, route.Jump)
	if err != nil {
		return nil, "", err
	}
	if route.Jump == nil {
		bastionKey = via.hostKey()
	}
	return via.(*nativeLink).forward, bastionKey, nil
}

func (d *Dialer) dialRoute(ctx context.Context, t Target, route *sshconfig.Route, want trust) (_ link, err error) {
	// A file that has ssh check no key is no reason for us to check none.
	port := strconv.Itoa(route.Port)
	files := slices.DeleteFunc(slices.Clone(route.KnownHostsFiles), func(f string) bool { return f == "/dev/null" || f == os.DevNull })
	if len(files) == 0 {
		files = []string{"~/.ssh/known_hosts"}
	}
	known, err := d.knownHostsFor(append(files, "/etc/ssh/ssh_known_hosts"))
	if err != nil {
		return nil, err
	}
	want.consult(known, cmp.Or(route.KeyAlias, route.Host), cmp.Or(route.KeyAlias, knownName(route.Host, port)))
	withheld := t.Guessed && want.firstUse() && d.opts.Password != ""
	if withheld {
		defer func() {
			if errors.Is(err, ErrAuth) {
				err = fmt.Errorf("%w; it gets no password until known_hosts has its key", err)
			}
		}()
	}
	proof, err := await(ctx, func() (credentials, error) { return d.credentialsFor(t, route, !t.passage && !withheld) })
	if err != nil {
		return nil, err
	}
	dial, via, err := d.wayTo(ctx, t, route)
	if err != nil {
		return nil, err
	}
	l := &nativeLink{login: login{via: via, ended: make(chan struct{})}}
	err = want.negotiate(func(algorithms []string) (ssh.PublicKey, error) {
		address := net.JoinHostPort(route.Host, port)
		socket, err := dial(ctx, address)
		if err != nil {
			return nil, err
		}
		l.socket = &watchedConn{Conn: socket}
		err = l.handshake(ctx, address, &want, &ssh.ClientConfig{
			Config:            ssh.Config{KeyExchanges: KeyExchanges, Ciphers: ciphers},
			User:              cmp.Or(route.User, "root"),
			Auth:              proof.methods(),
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
	case errors.Is(err, errPasswordTried), containsAny(text, "unable to authenticate") && containsAny(text, "password", "keyboard-interactive"):
		return fmt.Errorf("%w: the host accepted neither a key nor the password for user %q; check user and ssh.password", ErrAuth, config.User)
	case errors.Is(err, errMoreAsked):
		return fmt.Errorf("%w: %w", ErrAuth, errMoreAsked)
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
// on the agent, which nothing interrupts.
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

// KeyExchanges are the library's, in another order. Where a host has no post-quantum one, the library takes P-384,
// which costs both sides several times what P-256 does. P-256 is as strong as Curve25519, and as the usual host keys.
var KeyExchanges = []string{
	ssh.KeyExchangeMLKEM768X25519, ssh.KeyExchangeECDHP256, ssh.KeyExchangeCurve25519, ssh.KeyExchangeECDHP384, ssh.KeyExchangeECDHP521,
	ssh.KeyExchangeDH14SHA256, ssh.InsecureKeyExchangeDH14SHA1,
}

var ciphers = []string{
	ssh.CipherAES128GCM, ssh.CipherAES256GCM, ssh.CipherChaCha20Poly1305,
	ssh.CipherAES128CTR, ssh.CipherAES192CTR, ssh.CipherAES256CTR,
}
