//go:build lab

package acceptance

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const (
	importFile    = "import.tf"
	generatedFile = "generated.tf"
)

const importRoot = `terraform {
  required_providers {
    cargoship = { source = %q }
  }
}

provider "cargoship" {
  ssh             = { user = "ops", key_path = %q, bastion = %s }
  connect_timeout = "5s"
  progress        = "off"
}
`

// imported is the cluster in state or in a plan, with its configurable attributes.
type imported struct {
	clusterBlock
	ID       string `json:"id"`
	Distro   string `json:"distro"`
	Endpoint string `json:"endpoint"`
	Nodes    map[string]struct {
		HostKey string `json:"host_key"`
	} `json:"nodes"`
}

// importer is a workspace with an import block and no resource. bastion is an HCL value, or empty.
func (a *adoption) importer(t *testing.T, name, cli, bastion string) *workspace {
	t.Helper()
	w := &workspace{site: a.site, dir: a.path(name), cli: a.launcher(t, cli, a.path(name))}
	root := fmt.Sprintf(importRoot, providerSource, a.lab.KeyPath, cmp.Or(bastion, "null"))
	writeFile(t, filepath.Join(w.dir, "main.tf"), root, 0o644)
	writeFile(t, filepath.Join(w.dir, importFile), fmt.Sprintf("import {\n  to = %s\n  id = %q\n}\n", clusterAddress, a.id), 0o644)
	w.run("init").mustSucceed(t)
	return w
}

// generate saves a plan that must import the cluster and do no more, and has the CLI write its configuration.
func (w *workspace) generate(t *testing.T) (p plan, got imported) {
	t.Helper()
	p.result = w.run("plan", "-generate-config-out", generatedFile, "-out", planFile).mustSucceed(t)
	must(t, json.Unmarshal([]byte(w.run("show", "-json", planFile).mustSucceed(t).stdout), &p.json))
	change := p.change(t, clusterAddress)
	if change.Importing == nil || !change.Actions.NoOp() {
		t.Fatalf("want an import and no change from %s", p)
	}
	must(t, json.Unmarshal([]byte(toJSON(t, change.After)), &got))
	return p, got
}

func (w *workspace) imported(t *testing.T) imported {
	t.Helper()
	var state struct {
		Resources []struct {
			Instances []struct{ Attributes imported }
		}
	}
	must(t, json.Unmarshal([]byte(readFile(t, w.statePath())), &state))
	if len(state.Resources) != 1 || len(state.Resources[0].Instances) != 1 {
		t.Fatalf("want the cluster alone in state, got %+v", state)
	}
	return state.Resources[0].Instances[0].Attributes
}

func (a *adoption) importOnTerraform(t *testing.T) { a.importBothWays(t, "terraform") }

// The later stages go on from this state, with a configuration as someone would write it.
func (a *adoption) importOnTofu(t *testing.T) {
	a.ws = a.importBothWays(t, "tofu")
	must(t, os.Remove(filepath.Join(a.ws.dir, generatedFile)))
	got := a.ws.imported(t)
	a.applied = a.config().with(t, func(c *config) {
		c.Provider.ConnectTimeout = "5s"
		c.Cluster = clusterBlock{Name: got.Name, LoadBalancer: got.LoadBalancer, Hosts: got.Hosts, Profiles: got.Profiles, Timeout: "8m"}
		if a.fixture.name == k3sCLI {
			c.Cluster.Registries = map[string]registryBlock{testRegistry: {Mirrors: []string{cliMirror}}}
		}
	})
}

// importBothWays imports with a block, drops the state, and imports with the command.
func (a *adoption) importBothWays(t *testing.T, cli string) *workspace {
	w := a.importer(t, cli, cli, "")
	settled := func(r result) {
		t.Helper()
		a.mustDescribeTheCluster(t, w.imported(t))
		w.run("plan", "-detailed-exitcode").mustSucceed(t)
		places := map[string]string{"output": r.String()}
		for _, file := range []string{filepath.Base(w.statePath()), generatedFile, "trace.log"} {
			places[file] = readFile(t, filepath.Join(w.dir, file))
		}
		for place, text := range places {
			equal(t, "a token or key is in "+place, strings.Contains(text, joinSecret) || strings.Contains(text, "PRIVATE KEY"), false)
		}
	}
	a.untouched(t, func() {
		p, _ := w.generate(t)
		if a.fixture.name == k3sCLI {
			p.mustWarn(t, `\bfiles\b`)
		}
		w.run("validate").mustSucceed(t)
		w.run("apply", planFile).mustSucceed(t)
		settled(p.result)

		must(t, os.Remove(w.statePath()))
		must(t, os.Remove(filepath.Join(w.dir, importFile)))
		settled(w.run("import", clusterAddress, a.id).mustSucceed(t))
	})
	return w
}

func (a *adoption) mustDescribeTheCluster(t *testing.T, got imported) {
	t.Helper()
	keys := "c1 " + firstNode
	if a.fixture.name == k3sCLI {
		keys += " w2"
	}
	if have := strings.Join(slices.Sorted(maps.Keys(got.Hosts)), " "); have != keys {
		t.Fatalf("keys of hosts: got %s, want %s", have, keys)
	}
	equal(t, "id", got.ID, a.uid)
	equal(t, "distro", got.Distro, a.engine.distro)
	equal(t, "endpoint", got.Endpoint, a.endpoint())
	for host, key := range a.nodes {
		h, profile := got.Hosts[key], got.Profiles[got.Hosts[key].Profile]
		equal(t, "address of "+key, h.Address, a.address(host))
		equal(t, "role of "+key, h.Role, string(a.lab.Hosts[host].Role))
		equal(t, "state of "+key, cmp.Or(h.State, "present"), "present")

		labels, taints := map[string]string{}, h.Taints
		maps.Copy(labels, profile.Labels)
		maps.Copy(labels, h.Labels)
		if taints == nil {
			taints = profile.Taints
		}
		want := map[string]string{"c1": "map[] []", "w1": "map[tier:web] [tier=web:PreferNoSchedule]"}[host]
		equal(t, "labels and taints of "+key, fmt.Sprint(labels, taints), want)

		if pinned, own := got.Nodes[key].HostKey, a.hostKeys(t, host); !slices.Contains(own, pinned) {
			t.Errorf("host_key of %s: got %q, want one of %q", key, pinned, own)
		}
	}
	if a.fixture.name == k3sCLI {
		a.mustHoldTheInventory(t, got)
	}
}

func (s *site) hostKeys(t *testing.T, host string) []string {
	t.Helper()
	return strings.Split(s.sh(t, host, `for key in /etc/ssh/ssh_host_*_key; do ssh-keygen -y -f "$key" | cut -d' ' -f1,2; done`), "\n")
}

// logins are the addresses that a host's sshd has let in, oldest first.
func (s *site) logins(t *testing.T, host string) []string {
	t.Helper()
	return strings.Fields(s.sh(t, host, `journalctl --sync; journalctl -b -q -o cat -u ssh | sed -n 's/^Accepted .* from \([^ ]*\) port .*/\1/p'`))
}

func (a *adoption) bastion(t *testing.T) {
	earlier := map[string]int{}
	for _, host := range a.members() {
		earlier[host] = len(a.logins(t, host))
	}
	_, got := a.importer(t, "bastion", "tofu", fmt.Sprintf("{ address = %q }", a.address("w2"))).generate(t)
	a.mustDescribeTheCluster(t, got)
	for host, n := range earlier {
		equal(t, "sources of the logins to "+host, strings.Join(slices.Compact(a.logins(t, host)[n:]), " "), a.address("w2"))
	}
}
