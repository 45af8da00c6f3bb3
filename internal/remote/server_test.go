//go:build unix

package remote

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rand"
	"encoding/pem"
	"errors"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/crypto/ssh"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

type testKey struct {
	ssh.Signer
	private crypto.PrivateKey
}

func newKey() testKey {
	_, private, _ := ed25519.GenerateKey(nil)
	return testKey{must(ssh.NewSignerFromKey(private)), private}
}

func newECDSAKey() testKey {
	private := must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
	return testKey{must(ssh.NewSignerFromKey(private)), private}
}

func (k testKey) text() string { return keyText(k.PublicKey()) }

func (k testKey) pem() string {
	return string(pem.EncodeToMemory(must(ssh.MarshalPrivateKey(k.private, ""))))
}

func (k testKey) certify(t *testing.T, key testKey, kind uint32, principal string) *ssh.Certificate {
	cert := &ssh.Certificate{Key: key.PublicKey(), CertType: kind, ValidPrincipals: []string{principal}, ValidBefore: ssh.CertTimeInfinity}
	if err := cert.SignCert(rand.Reader, k); err != nil {
		t.Fatal(err)
	}
	return cert
}

func write(t *testing.T, path, content string) string {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o700)); err != nil {
		t.Fatal(err)
	}
	return path
}

// An operator is a home directory with a key that every test server accepts.
type operator struct {
	*testing.T
	transport Transport
	home      string
	key       testKey
}

func newOperator(t *testing.T, transport Transport) *operator {
	o := &operator{T: t, transport: transport, home: t.TempDir(), key: newKey()}
	t.Setenv("HOME", o.home)
	t.Setenv("SSH_AUTH_SOCK", "")
	t.Setenv("USER", "operator")
	// Every test goes through sudo, whoever runs it, unless it sets FAKE_UID.
	write(t, o.home+"/bin/id", "#!/bin/sh\necho \"${FAKE_UID:-1000}\"\n")
	write(t, o.home+"/bin/sudo", string(must(os.ReadFile("testdata/sudo.sh"))))
	t.Setenv("PATH", o.home+"/bin:"+os.Getenv("PATH"))
	o.file("id_ed25519", o.key.pem())
	o.config("")
	return o
}

func (o *operator) file(name, content string) string {
	return write(o.T, filepath.Join(o.home, ".ssh", name), content)
}

// config keeps ssh away from the real home directory, which it would otherwise use.
func (o *operator) config(text string) {
	o.file("config", text+"\nHost *\nUserKnownHostsFile "+o.home+"/.ssh/known_hosts\nIdentityFile "+o.home+"/.ssh/id_ed25519\n")
}

func (o *operator) dialer(opts Options) *Dialer {
	d := NewDialer(opts)
	o.Cleanup(func() { _ = d.Close() })
	return d
}

func (o *operator) target(s *server) Target {
	return Target{Endpoint: s.endpoint(), Transport: o.transport}
}

func (o *operator) connect(opts Options, target Target) Conn {
	o.Helper()
	c, err := o.dialer(opts).Dial(o.Context(), target)
	if err != nil {
		o.Fatal(err)
	}
	return c
}

func (o *operator) wantOutput(c Conn, script, want string) {
	o.Helper()
	if out, err := Output(o.Context(), c, script, nil); err != nil || string(out) != want {
		o.Fatalf("%s: got %q, %v; want %q", script, out, err, want)
	}
}

func over(t *testing.T, transports []Transport, test func(*operator)) {
	for _, transport := range transports {
		t.Run(string(transport), func(t *testing.T) { test(newOperator(t, transport)) })
	}
}

func overSSH(t *testing.T, test func(*operator)) { over(t, []Transport{Native, OpenSSH}, test) }
func overAll(t *testing.T, test func(*operator)) { over(t, []Transport{Native, OpenSSH, Local}, test) }

// A server is an SSH server on loopback that really runs its commands.
type server struct {
	port        int
	startup     string
	maxSessions int32
	noForward   bool
	userCA      ssh.PublicKey
	// asks is its question at a login by keyboard, and takesPasswords is set if it takes them plainly too. It accepts none.
	asks           string
	takesPasswords bool
	passwords      atomic.Int32
	// dropFirst connections are closed unanswered, as beyond sshd's MaxStartups. The rest are greeted after delay.
	dropFirst int32
	delay     time.Duration

	logins, open atomic.Int32
	// starting counts the connections that have yet to log in; crowded is set when they pass sshd's default limit.
	connections, starting atomic.Int32
	crowded               atomic.Bool
	frozen                atomic.Bool

	mu       sync.Mutex
	hostKeys []ssh.Signer
	sockets  []net.Conn
	commands []string
	users    []string
}

func (o *operator) serve(s *server) *server {
	if s.hostKeys == nil {
		s.hostKeys = []ssh.Signer{newKey()}
	}
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	s.port = listener.Addr().(*net.TCPAddr).Port
	o.Cleanup(func() { _ = listener.Close(); s.drop() })
	go func() {
		for {
			socket, err := listener.Accept()
			if err != nil {
				return
			}
			go s.handle(socket, o.key.PublicKey())
		}
	}()
	return s
}

func (s *server) endpoint() Endpoint {
	return Endpoint{Address: "127.0.0.1", Port: s.port, User: "ops"}
}

func (s *server) name() string { return knownName("127.0.0.1", strconv.Itoa(s.port)) }

func (s *server) locked(f func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	f()
}

func (s *server) drop() {
	s.locked(func() {
		for _, socket := range s.sockets {
			_ = socket.Close()
		}
	})
}

// freezable loses what the server sends once it is frozen.
type freezable struct {
	net.Conn
	frozen *atomic.Bool
}

func (f freezable) Write(p []byte) (int, error) {
	if f.frozen.Load() {
		return len(p), nil
	}
	return f.Conn.Write(p)
}

func (s *server) handle(socket net.Conn, user ssh.PublicKey) {
	s.open.Add(1)
	defer s.open.Add(-1)
	if s.connections.Add(1) <= s.dropFirst {
		_ = socket.Close()
		return
	}
	if s.starting.Add(1) > 10 {
		s.crowded.Store(true)
	}
	time.Sleep(s.delay)
	checker := &ssh.CertChecker{
		IsUserAuthority: func(ca ssh.PublicKey) bool { return s.userCA != nil && keyText(ca) == keyText(s.userCA) },
		UserKeyFallback: func(_ ssh.ConnMetadata, key ssh.PublicKey) (*ssh.Permissions, error) {
			if keyText(key) != keyText(user) {
				return nil, errors.New("unknown key")
			}
			return &ssh.Permissions{}, nil
		},
	}
	config := &ssh.ServerConfig{PublicKeyCallback: checker.Authenticate}
	s.askForPasswords(config)
	s.locked(func() {
		s.sockets = append(s.sockets, socket)
		for _, key := range s.hostKeys {
			config.AddHostKey(key)
		}
	})
	c, channels, requests, err := ssh.NewServerConn(freezable{socket, &s.frozen}, config)
	s.starting.Add(-1)
	if err != nil {
		return
	}
	s.logins.Add(1)
	s.locked(func() { s.users = append(s.users, c.User()) })
	go ssh.DiscardRequests(requests)
	var sessions atomic.Int32
	for request := range channels {
		switch {
		case request.ChannelType() == "direct-tcpip" && !s.noForward:
			go forwardChannel(request)
		case request.ChannelType() != "session", s.maxSessions != 0 && sessions.Load() >= s.maxSessions:
			_ = request.Reject(ssh.Prohibited, "open failed")
		default:
			sessions.Add(1)
			go s.session(request, func() { sessions.Add(-1) })
		}
	}
}

func forwardChannel(request ssh.NewChannel) {
	var to struct {
		Host     string
		Port     uint32
		From     string
		FromPort uint32
	}
	_ = ssh.Unmarshal(request.ExtraData(), &to)
	socket, err := net.Dial("tcp", net.JoinHostPort(to.Host, strconv.Itoa(int(to.Port))))
	if err != nil {
		_ = request.Reject(ssh.ConnectionFailed, "connect failed")
		return
	}
	channel, requests, err := request.Accept()
	if err != nil {
		_ = socket.Close()
		return
	}
	go ssh.DiscardRequests(requests)
	go func() { _, _ = io.Copy(socket, channel); _ = socket.Close() }()
	_, _ = io.Copy(channel, socket)
	_ = channel.Close()
}

func (s *server) session(request ssh.NewChannel, done func()) {
	channel, requests, err := request.Accept()
	if err != nil {
		return
	}
	for r := range requests {
		var payload struct{ Command string }
		ok := r.Type == "exec" && ssh.Unmarshal(r.Payload, &payload) == nil
		_ = r.Reply(ok, nil)
		if !ok {
			continue
		}
		s.locked(func() { s.commands = append(s.commands, payload.Command) })
		cmd := exec.Command("/bin/sh", "-c", s.startup+"\n"+payload.Command)
		cmd.Stdout, cmd.Stderr = channel, channel.Stderr()
		stdin := must(cmd.StdinPipe())
		go func() { _, _ = io.Copy(stdin, channel); _ = stdin.Close() }()
		go func() {
			_ = cmd.Run()
			done()
			_, _ = channel.SendRequest("exit-status", false, ssh.Marshal(struct{ Status uint32 }{uint32(cmd.ProcessState.ExitCode())}))
			_ = channel.Close()
		}()
	}
}
