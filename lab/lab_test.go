//go:build lab

package lab

import (
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/crypto/ssh"
)

func up(t *testing.T, suffix string, opts Options) *Lab {
	t.Helper()
	l, err := Up(t.Context(), fmt.Sprintf("test-%d-%s", os.Getpid(), suffix), opts)
	must(t, err)
	t.Cleanup(func() { must(t, l.Down(t.Context())) })
	return l
}

func expect(t *testing.T, l *Lab, host, script, want string) {
	t.Helper()
	out, err := l.Exec(t.Context(), host, nil, "sh", "-c", script)
	must(t, err)
	if got := strings.Join(strings.Fields(out), " "); got != want {
		t.Errorf("%s on %s printed %q, want %q", script, host, got, want)
	}
}

// login checks that user can become root over SSH, and returns the host's key.
func login(t *testing.T, l *Lab, host, user string) (hostKey string) {
	t.Helper()
	pem, err := os.ReadFile(l.KeyPath)
	must(t, err)
	signer, err := ssh.ParsePrivateKey(pem)
	must(t, err)
	client, err := ssh.Dial("tcp", l.Hosts[host].Address+":22", &ssh.ClientConfig{
		User: user,
		Auth: []ssh.AuthMethod{ssh.PublicKeys(signer)},
		HostKeyCallback: func(_ string, _ net.Addr, key ssh.PublicKey) error {
			hostKey = ssh.FingerprintSHA256(key)
			return nil
		},
	})
	must(t, err)
	defer client.Close()
	session, err := client.NewSession()
	must(t, err)
	if out, err := session.CombinedOutput("sudo -n id -u"); err != nil || string(out) != "0\n" {
		t.Fatalf("sudo as %s on %s: %q, %v", user, host, out, err)
	}
	return hostKey
}

func TestHosts(t *testing.T) {
	l := up(t, "hosts", Options{Controllers: 2, Workers: 1})

	t.Run("boot bare, each with its own identity", func(t *testing.T) {
		keys := map[string]bool{}
		for host := range l.Hosts {
			keys[login(t, l, host, "root")] = true
			login(t, l, host, "ops")
			expect(t, l, host, "hostname; systemctl is-system-running", host+" running")
			expect(t, l, host, "which curl kubectl containerd runc; nft list ruleset", "")
			expect(t, l, host, "systemctl is-enabled nftables ufw firewalld || true", "disabled disabled disabled")
		}
		if len(keys) != 3 {
			t.Errorf("three hosts have %d host keys", len(keys))
		}
	})

	t.Run("cannot write the machine's sysctls", func(t *testing.T) {
		expect(t, l, "w1", "for f in vm/swappiness net/ipv4/ip_forward; do test -w /proc/sys/$f; echo $?; done", "1 0")
	})

	t.Run("have no route out", func(t *testing.T) {
		gateway := l.address(gatewayByte)
		expect(t, l, "w1", "ip route show default; ip -6 route show default", "default via "+gateway+" dev eth0")
		out, err := output(command(t.Context(), "ip", "netns", "exec", l.netns(switchName),
			"sh", "-c", "cat /proc/sys/net/ipv4/ip_forward; ip route"), "inspecting the gateway")
		must(t, err)
		want := fmt.Sprintf("0\n%s dev br0 proto kernel scope link src %s", l.Subnet, gateway)
		if strings.TrimSpace(out) != want {
			t.Errorf("the gateway's forwarding and routes are %q, want %q", out, want)
		}
	})

	t.Run("pass stdin and the exit status", func(t *testing.T) {
		opened, err := Open(l.Name)
		must(t, err)
		out, err := opened.Exec(t.Context(), "c1", strings.NewReader("in"), "sh", "-c", "cat; exit 7")
		if exit, ok := errors.AsType[*exec.ExitError](err); !ok || exit.ExitCode() != 7 || out != "in" {
			t.Errorf("got %q, %v; want the input back and status 7", out, err)
		}
	})

	t.Run("are balanced over the controllers that listen", func(t *testing.T) {
		_, err := l.Exec(t.Context(), "c2", nil, "systemd-run", "systemd-socket-activate", "--listen=9345", "--accept", "--inetd", "hostname")
		must(t, err)
		for deadline := time.Now().Add(time.Minute); ; time.Sleep(200 * time.Millisecond) {
			conn, err := net.Dial("tcp", l.LoadBalancer+":9345")
			must(t, err)
			reply, err := io.ReadAll(conn)
			conn.Close()
			if string(reply) == "c2\n" {
				return
			}
			if time.Now().After(deadline) {
				t.Fatalf("the load balancer answered %q, %v", reply, err)
			}
		}
	})

	t.Run("keep their disk when stopped and lose it when rebuilt", func(t *testing.T) {
		key := login(t, l, "w1", "root")
		const marks = "find /etc /var /run -maxdepth 1 -name mark"
		expect(t, l, "w1", "touch /etc/mark /var/mark /run/mark", "")

		must(t, l.Stop(t.Context(), "w1"))
		if conn, err := net.DialTimeout("tcp", l.Hosts["w1"].Address+":22", time.Second); err == nil {
			conn.Close()
			t.Error("a stopped host answers")
		}
		must(t, l.Start(t.Context(), "w1"))
		expect(t, l, "w1", marks, "/etc/mark /var/mark")
		if login(t, l, "w1", "root") != key {
			t.Error("a restart changed the host key")
		}

		must(t, l.Rebuild(t.Context(), "w1"))
		expect(t, l, "w1", marks, "")
		if login(t, l, "w1", "root") == key {
			t.Error("a rebuild kept the host key")
		}
	})

	t.Run("survive a second lab of the same name", func(t *testing.T) {
		if _, err := Up(t.Context(), l.Name, Options{Workers: 1}); err == nil || !strings.Contains(err.Error(), "already exists") {
			t.Errorf("got %v, want a refusal", err)
		}
		login(t, l, "c1", "root")
	})
}

// traces lists what the machine holds of a lab, by kind.
func traces(t *testing.T, l *Lab) map[string]bool {
	t.Helper()
	prefix := "cargoship-lab." + l.Name + "."
	namespaces, err := filepath.Glob(filepath.Join(netnsDir, prefix+"*"))
	must(t, err)
	// Both commands fail when something unrelated vanishes under them.
	cgroups, _ := exec.Command("find", "/sys/fs/cgroup", "-name", prefix+"*", "-prune").Output()
	// A dead init lingers until the machine's own init reaps it, but has no executable any more.
	const living = `for f in $(grep -lsF "$0" /proc/[0-9]*/cgroup); do readlink "${f%cgroup}exe"; done`
	processes, _ := exec.Command("sh", "-c", living, prefix).Output()
	return map[string]bool{
		"files":      exists(l.dir),
		"namespaces": len(namespaces) > 0,
		"cgroups":    len(cgroups) > 0,
		"processes":  len(processes) > 0,
	}
}

func TestDownAfterACrashLeavesNothingAndSparesOtherLabs(t *testing.T) {
	other := up(t, "a-b", Options{Workers: 1})
	l := up(t, "a", Options{Controllers: 1})
	if l.Subnet.Overlaps(other.Subnet) {
		t.Fatalf("both labs have %s", l.Subnet)
	}
	for kind, found := range traces(t, l) {
		if !found {
			t.Errorf("a running lab has no %s", kind)
		}
	}
	// Another process's lab may take over the subnet, so the link is known by its index.
	link := fmt.Sprintf("cslab%x", l.Subnet.Addr().AsSlice()[:3])
	before, err := net.InterfaceByName(link)
	must(t, err)

	must(t, os.Remove(filepath.Join(l.dir, stateFile)))
	must(t, Down(t.Context(), l.Name))

	for kind, found := range traces(t, l) {
		if found {
			t.Errorf("down left %s", kind)
		}
	}
	if _, err := net.InterfaceByIndex(before.Index); err == nil {
		t.Errorf("down left the link %s", link)
	}
	login(t, other, "w1", "ops")
}
