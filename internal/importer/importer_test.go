package importer

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/distro"
	"terraform-provider-cargoship/internal/distro/rancher"
	"terraform-provider-cargoship/internal/problem"
	"terraform-provider-cargoship/internal/record"
	"terraform-provider-cargoship/internal/remote"
	"terraform-provider-cargoship/internal/survey"
)

func TestIDNamesAControllerOrAFile(t *testing.T) {
	for id, want := range map[string]string{
		"ssh://c1.test":             "c1.test 0 ",
		" SSH://ops@127.0.0.1:22/ ": "127.0.0.1 22 ops",
		"ssh://[::1]:2222":          "::1 2222 ",
		"dir/Inventory.YML":         "dir/Inventory.YML",
		"c1.test":                   "neither starts with",
		"https://c1.test/a.yaml":    "only scheme",
		"ssh://":                    "not an import ID",
		"ssh://::1":                 "brackets",
		"ssh://c1.test:0":           "from 1 to 65535",
		"ssh://c1.test/prod":        "nothing can follow",
		"ssh://-oProxyCommand=x":    "not an import ID",
		"ssh://ops:hunter2@c1.test": "holds a password",
	} {
		e, got, err := parseID(id)
		if err != nil {
			got = err.Error()
		} else if got == "" {
			got = fmt.Sprint(e.Address, " ", e.Port, " ", e.User)
		}
		if !strings.Contains(got, want) || strings.Contains(got, "hunter2") || err != nil && !strings.Contains(got, problem.MalformedImportID.Remedy) {
			t.Errorf("%q: got %q, want %q", id, got, want)
		}
	}
}

// fleet answers probes from machines by address, and lists nodes from any controller.
type fleet struct {
	machines map[string]*survey.Host
	nodes    []survey.Node
}

func (f *fleet) add(name string, addresses ...string) *survey.Host {
	m := &survey.Host{Hostname: name, Engine: survey.Engine{Distro: "k3s", Joined: true, NodeName: name, CA: "ours", Controller: name[0] == 'c'}}
	f.machines[addresses[len(addresses)-1]] = m
	f.nodes = append(f.nodes, survey.Node{
		Name: name, InternalIP: addresses[0], Addresses: addresses,
		Labels: map[string]string{"kubernetes.io/os": "linux", "tier": "web"},
		Taints: []cluster.Taint{{Key: "node.kubernetes.io/unreachable", Effect: "NoExecute"}},
	})
	return m
}

func (f *fleet) observe(_ context.Context, hosts []cluster.Host, seen survey.Snapshot) survey.Snapshot {
	out := survey.Snapshot{}
	maps.Copy(out, seen)
	for _, h := range hosts {
		o := survey.Observation{Host: f.machines[h.Target.Address]}
		if o.Host == nil {
			o.Err = remote.ErrUnreachable
		} else if o.Host.Engine.Controller && h.Role.IsController() {
			o.Cluster = &survey.Cluster{UID: "uid", Nodes: f.nodes}
		}
		out[survey.KeyOf(h.Target)] = o
	}
	return out
}

func (f *fleet) importer() Importer {
	return Importer{
		Observe: f.observe,
		Resolve: func(t remote.Target) remote.Target { return t },
		Distro:  func(string) distro.Describer { return rancher.K3s() },
	}
}

func (f *fleet) imported(t *testing.T, id string) (hosts []string, warnings string) {
	t.Helper()
	c, err := f.importer().Import(t.Context(), id)
	if err != nil {
		t.Fatal(err)
	}
	for _, h := range c.Hosts {
		hosts = append(hosts, fmt.Sprint(h.Key, " ", h.Target.Address, " ", h.Role, " paused=", h.Paused, " ", h.Labels, h.Taints))
	}
	slices.Sort(hosts)
	return hosts, c.Warnings.Error()
}

func TestEachNodeMustProveItself(t *testing.T) {
	f := &fleet{machines: map[string]*survey.Host{}}
	f.add("c1", "127.0.1.1")
	f.add("second-address", "127.0.1.2", "127.0.2.2")
	f.add("foreign", "127.0.1.3").Engine.CA = "theirs"
	f.add("silent.test", "127.0.1.4")
	delete(f.machines, "127.0.1.4")
	hosts, warnings := f.imported(t, "ssh://127.0.1.1")
	want := []string{
		"c1 127.0.1.1 controller paused=false map[tier:web] []",
		"foreign 127.0.1.3 worker paused=true map[tier:web] []",
		"second-address 127.0.2.2 worker paused=false map[tier:web] []",
		"silent_test 127.0.1.4 worker paused=true map[tier:web] []",
	}
	if !slices.Equal(hosts, want) || !strings.Contains(warnings, "is not that Node") || !strings.Contains(warnings, "could not be observed") {
		t.Errorf("got %q, warning %s", hosts, warnings)
	}
}

func TestInventoryIsCheckedAgainstTheCluster(t *testing.T) {
	f := &fleet{machines: map[string]*survey.Host{"127.0.1.9": {Hostname: "spare"}}}
	f.add("c1", "127.0.1.1")
	f.add("unlisted", "127.0.1.2")
	file := filepath.Join(t.TempDir(), "inventory.yaml")
	const text = `{kind: ZarfCluster, metadata: {name: prod}, spec: {hosts: [
  {role: controller, ssh: {address: 127.0.1.1}}, {role: worker, ssh: {address: 127.0.1.9}}]}}`
	if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	hosts, warnings := f.imported(t, file)
	want := []string{
		"_127_0_1_9 127.0.1.9 worker paused=true map[] []",
		"c1 127.0.1.1 controller paused=false map[] []",
		"unlisted 127.0.1.2 worker paused=false map[tier:web] []",
	}
	if !slices.Equal(hosts, want) || !strings.Contains(warnings, "has not joined") || !strings.Contains(warnings, "not in the inventory") {
		t.Errorf("got %q, warning %s", hosts, warnings)
	}
}

func FuzzID(f *testing.F) {
	for _, seed := range []string{"ssh://ops@c1.test:22", "ssh://[::1]", "a.yaml", "ssh://%2d@-x"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, id string) {
		e, file, err := parseID(id)
		if err == nil && file == "" && (remote.ValidateAddress(e.Address) != nil || e.Port < 0 || e.Port > 65535 || strings.HasPrefix(e.User, "-")) {
			t.Errorf("%q gives %+v", id, e)
		}
	})
}

func TestWhatTheProviderPreparedStaysSwitchedOn(t *testing.T) {
	for task, want := range map[string][2]bool{"kernel": {false, false}, "hosts": {true, false}, "firewall": {false, true}} {
		f := &fleet{machines: map[string]*survey.Host{}}
		f.add("c1", "127.0.1.1").Record = &record.Record{
			ClusterName: "prod", ClusterUID: "uid", Created: true, State: record.Joined, NodeName: "c1", Role: cluster.Controller,
			Prepared: []record.Preparation{{Task: task}},
		}
		c, err := f.importer().Import(t.Context(), "ssh://127.0.1.1")
		if err != nil {
			t.Fatal(err)
		}
		if got := [2]bool{c.ModifyHosts, c.ModifyFirewall}; got != want {
			t.Errorf("after the task %s, modify_hosts and modify_firewall are %v", task, got)
		}
	}
}

func TestAnInventoryWithAnotherNameThanTheHostsIsSaidToBeOld(t *testing.T) {
	f, file := &fleet{machines: map[string]*survey.Host{}}, filepath.Join(t.TempDir(), "inventory.yaml")
	f.add("c1", "127.0.1.1").Record = &record.Record{ClusterName: "prod", ClusterUID: "uid", Created: true, State: record.Joined, NodeName: "c1", Role: cluster.Controller}
	if err := os.WriteFile(file, []byte("{kind: Cluster, metadata: {name: old}, spec: {hosts: [{role: controller, ssh: {address: 127.0.1.1}}]}}"), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, warnings := f.imported(t, file); !strings.Contains(warnings, `It names the cluster "old", and the hosts name it "prod"`) {
		t.Error(warnings)
	}
}
