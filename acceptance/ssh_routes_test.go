//go:build lab

package acceptance

import (
	"fmt"
	"io"
	"net"
	"net/netip"
	"testing"
)

// relay passes a loopback port on to w1's sshd.
func (a *access) relay(t *testing.T, listener net.Listener) (port int) {
	t.Cleanup(func() { must(t, listener.Close()) })
	pass := func(to, from net.Conn) {
		_, _ = io.Copy(to, from) // the client reports a failure
		to.Close()
	}
	go func() {
		for {
			near, err := listener.Accept()
			if err != nil {
				return
			}
			far, err := net.Dial("tcp", net.JoinHostPort(a.target, "22"))
			if err != nil {
				near.Close()
				continue
			}
			go pass(near, far)
			go pass(far, near)
		}
	}()
	return listener.Addr().(*net.TCPAddr).Port
}

func (a *access) namesAndPorts(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	port := a.relay(t, listener)
	a.sh(t, "c1", `echo "$1 inner.test" >>/etc/hosts`, a.target)
	a.configureSSHD(t, "c1", "Port 22", "Port 2200")
	hosts := logins{
		"port":  {Address: a.target, Port: 2222},
		"name":  {Address: "localhost", Port: port},
		"inner": {Address: "inner.test", Port: 2222, Bastion: &login{Address: a.bastion, Port: 2200}},
	}.onBoth()
	know := func(key string) {
		a.knownHosts(t, fmt.Sprintf("[%s]:2222,[localhost]:%d,[inner.test]:2222 %s", a.target, port, key),
			fmt.Sprintf("[%s]:2200 %s", a.bastion, a.hostKey(t, "c1", "ed25519")))
	}
	know(a.hostKey(t, "w1", "ed25519"))
	a.ws.logIn(t, a.strict(), hosts).mustReachAll(t)
	know(a.hostKey(t, "c1", "ed25519"))
	a.ws.logIn(t, a.ops(), hosts).mustReachNone(t, "host key not trusted: the host's key differs")
}

func (a *access) ipv6(t *testing.T) {
	listener, err := net.Listen("tcp", "[::1]:0")
	if err != nil {
		t.Skipf("this machine has no IPv6: %v", err)
	}
	port := a.relay(t, listener)
	a.sh(t, "c1", "ip address add fd00:ca60::1/64 dev eth0 nodad")
	a.sh(t, "w1", "ip address add fd00:ca60::2/64 dev eth0 nodad")
	a.knownHosts(t, a.knownBastion(t), fmt.Sprintf("[::1]:%d,fd00:ca60::2 %s", port, a.hostKey(t, "w1", "ed25519")))
	a.ws.logIn(t, a.strict(), logins{
		"direct": {Address: "::1", Port: port},
		"behind": {Address: "fd00:ca60::2", Bastion: &login{Address: a.bastion}},
	}.onBoth()).mustReachAll(t)
}

// The bastion has sshd's default MaxStartups, which drops logins beyond the tenth at once.
func (a *access) sharedBastion(t *testing.T) {
	var addresses []string
	for next := netip.MustParseAddr(a.target).Next(); len(addresses) < 50; next = next.Next() {
		addresses = append(addresses, next.String())
	}
	a.sh(t, "w1", `printf 'address add %s/24 dev eth0\n' "$@" | ip -batch -`, addresses...)
	for _, transport := range transports {
		t.Run(transport, func(t *testing.T) {
			hosts := logins{}
			for i, address := range addresses {
				hosts[fmt.Sprint("h", i)] = login{Address: address, Transport: transport, Bastion: &login{Address: a.bastion}}
			}
			atBastion, atHosts := a.counter(t, "c1", "^Accepted "), a.counter(t, "w1", "^Accepted .* from "+a.bastion+" ")
			resets := a.counter(t, "c1", `MaxStartups|\[preauth\]`)
			a.ws.logIn(t, a.ops(), hosts).mustReachAll(t)
			equal(t, "logins at the bastion", atBastion(), 1)
			equal(t, "logins through it", atHosts(), len(hosts))
			equal(t, "connections that it dropped", resets(), 0)
		})
	}
}
