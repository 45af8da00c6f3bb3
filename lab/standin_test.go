//go:build lab

package lab

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gopkg.in/yaml.v3"
)

// installStandin copies the files of a stand-in's definition to the hosts they are meant for.
func installStandin(t *testing.T, l *Lab, distro string) {
	t.Helper()
	dir := t.TempDir()
	must(t, Definition(t.Context(), distro, "old", dir))
	text, err := os.ReadFile(filepath.Join(dir, "distro.yaml"))
	must(t, err)
	var definition struct {
		Spec struct {
			Config struct {
				OS struct {
					Files []struct {
						Source, Target string
						Selector       struct{ Profile Role }
					}
				}
			}
		}
	}
	must(t, yaml.Unmarshal(text, &definition))
	for name, host := range l.Hosts {
		for _, f := range definition.Spec.Config.OS.Files {
			if f.Selector.Profile != "" && f.Selector.Profile != host.Role {
				continue
			}
			if !filepath.IsAbs(f.Source) {
				f.Source = filepath.Join(dir, f.Source)
			}
			source, err := os.Open(f.Source)
			must(t, err)
			_, err = l.Exec(t.Context(), name, source, "install", "-D", "/dev/stdin", f.Target)
			source.Close()
			must(t, err)
		}
	}
}

func TestTheStandinIsUnforgiving(t *testing.T) {
	l := up(t, "standin", Options{Controllers: 2, Workers: 1})
	installStandin(t, l, "k3s")
	configure := func(host, config string) {
		t.Helper()
		_, err := l.Exec(t.Context(), host, strings.NewReader(config), "install", "-D", "/dev/stdin", "/etc/rancher/k3s/config.yaml")
		must(t, err)
	}
	// refuses runs the engine in the foreground, and stops it once it has complained.
	refuses := func(host, role, config, complaint string) {
		t.Helper()
		configure(host, config)
		expect(t, l, host, fmt.Sprintf(`: >/tmp/log; k3s %s >/tmp/log 2>&1 &
			timeout 30 sh -c 'until grep -q "$0" /tmp/log; do sleep 0.1; done' %q && echo refused || cat /tmp/log
			kill $! 2>/dev/null; wait`, role, complaint), "refused")
	}
	join := "server: https://" + l.Hosts["c1"].Address + ":6443\n"

	configure("c1", "token: right\n")
	expect(t, l, "c1", "timeout 90 systemctl start k3s-server && k3s kubectl create configmap kept -o name", "configmap/kept")
	refuses("c2", "server", join+"token: right\n", "SQLite")
	configure("c1", "token: right\ncluster-init: true\n")
	expect(t, l, "c1", "timeout 90 systemctl restart k3s-server && k3s kubectl get configmap kept -o name", "configmap/kept")

	refuses("c2", "server", join+"token: wrong\n", "not authorized")
	refuses("c2", "server", join+"token: right\ncluster-cidr: 10.50.0.0/16\n", "critical configuration value mismatch")
	refuses("w1", "agent", join+"token: wrong\n", "not authorized")
	refuses("w1", "agent", join+"token: right\ntls-san: [a]\n", "flag provided but not defined: -tls-san")
	refuses("w1", "agent", join+"token: right\nkubelet-arg: [max-pod=1]\n", "unknown flag: --max-pod")
	refuses("w1", "agent", join+"token: right\nnode-label: [node-role.kubernetes.io/a=b]\n", "labels specified with --node-labels")
	refuses("w1", "agent", join+"token: right\nnode-name: c1\n", "node password rejected")

	// Without the server key, a server forms a cluster of its own, even with the right token.
	configure("c2", "token: right\ncluster-init: true\n")
	expect(t, l, "c2", "timeout 90 systemctl start k3s-server && k3s kubectl get nodes -o name", "node/c2")
}
