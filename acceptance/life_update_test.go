//go:build lab

package acceptance

import (
	"regexp"
	"strings"
	"testing"
)

const dependant = `resource "terraform_data" "dependant" {
  input = [for name in ["endpoint", "cluster_ca_certificate", "kubeconfig"] : cargoship_cluster.test[name]]
}
`

func (l *life) exportKubeconfig(t *testing.T) {
	admin := l.sh(t, "c1", `cat "$1"`, l.engine.adminKubeconfig)
	key := regexp.MustCompile(`client-key-data: (\S+)`).FindStringSubmatch(admin)
	if key == nil {
		t.Fatal("the admin kubeconfig holds no key")
	}
	state := readFile(t, l.ws.statePath())
	equal(t, "a private key is in state", strings.Contains(state, key[1]) || strings.Contains(state, "PRIVATE KEY"), false)

	l.update(t, func(c *config) { c.Cluster.ExportKubeconfig, c.Extra = true, dependant })
	exported := l.ws.stored(t).Kubeconfig
	if exported == "" {
		t.Fatal("state holds no kubeconfig")
	}
	uid, err := l.kubectlWith(t, exported, "get", "namespace", "kube-system", "-o", "jsonpath={.metadata.uid}")
	must(t, err)
	equal(t, "cluster behind the kubeconfig", uid, l.uid)
	target, err := l.kubectlWith(t, exported, "config", "view", "-o", "jsonpath={.current-context} {.clusters[0].cluster.server}")
	must(t, err)
	equal(t, "context and server", target, "test "+l.endpoint())
}

func (l *life) labelsAndTaints(t *testing.T) {
	n := l.node(t, firstNode)
	equal(t, "profile's label", n.Metadata.Labels["tier"], "web")
	equal(t, "role label", n.Metadata.Labels["node-role.kubernetes.io/web"], "true")
	equal(t, "host's label over the profile's", n.Metadata.Labels["zone"], "b")
	equal(t, "profile's taints", n.taints(), "tier=web:PreferNoSchedule")

	l.kubectl(t, "label", "node", firstNode, "owner=operator")
	l.kubectl(t, "taint", "node", firstNode, "owner=operator:PreferNoSchedule")
	l.leavesAlone(t, l.members, func() {
		l.update(t, func(c *config) {
			delete(c.Cluster.Profiles["web"].Labels, "tier")
			w1 := c.Cluster.Hosts["w1"]
			w1.Labels, w1.Taints = nil, []string{"disk=slow:PreferNoSchedule"}
		})
	})
	n = l.node(t, firstNode)
	equal(t, "dropped label", n.Metadata.Labels["tier"], "")
	equal(t, "label that fell back to the profile's", n.Metadata.Labels["zone"], "a")
	equal(t, "operator's label", n.Metadata.Labels["owner"], "operator")
	equal(t, "host's and operator's taints", n.taints(), "disk=slow:PreferNoSchedule owner=operator:PreferNoSchedule")
	l.kubectl(t, "label", "node", firstNode, "feature.node.kubernetes.io/discovered=true")
	l.ws.emptyPlan(t, l.applied)

	c := l.applied.with(t, func(c *config) { c.Cluster.Hosts["w1"].Labels = map[string]string{"rack": "1"} })
	l.ws.plan(t, c)
	l.kubectl(t, "label", "node", firstNode, "rack=1")
	l.ws.run("apply", planFile).mustRefuse(t, `\bw1\b`, "labels, taints, cordon or version changed since the last refresh")
	l.kubectl(t, "label", "node", firstNode, "rack-")
	l.ws.plan(t, c)
	l.kubectl(t, "label", "node", "c1", "owner=operator")
	l.ws.run("apply", planFile).mustSucceed(t)
	l.applied = c
	equal(t, "label of a plan that outlived an operator's", l.node(t, firstNode).Metadata.Labels["rack"], "1")
}

func (l *life) manifests(t *testing.T) {
	l.leavesAlone(t, []string{"w1"}, func() {
		l.update(t, func(c *config) {
			c.Cluster.Manifests = map[string]string{"first": configMap("first", "two"), "second": configMap("second", "new")}
		})
		equal(t, "changed object", l.configMapValue(t, "first"), "two")
		equal(t, "added object", l.configMapValue(t, "second"), "new")

		l.update(t, func(c *config) { delete(c.Cluster.Manifests, "first") })
		equal(t, "dropped object", l.configMapValue(t, "first"), "")
		equal(t, "remaining object", l.configMapValue(t, "second"), "new")
		equal(t, "operator's object", l.configMapValue(t, "witness"), "kept")
	})
	l.ws.emptyPlan(t, l.applied)
}

func (l *life) addWorker(t *testing.T) {
	c := l.applied.with(t, func(c *config) { c.Cluster.Hosts["w2"], c.LateAddress = l.host("w2"), "w2" })
	was, p := l.ws.stored(t), l.ws.plan(t, c)
	planned := p.after(t)
	equal(t, "action on the address's source", p.action(t, "terraform_data.w2"), "create")
	equal(t, "action on the cluster", p.action(t, clusterAddress), "update")
	equal(t, "action on its dependant", p.action(t, "terraform_data.dependant"), "no-op")
	equal(t, "hosts in changes", planned.changedHosts(), "w2")
	equal(t, "disrupted_hosts", toJSON(t, planned.Disrupted), "[]")
	equal(t, "endpoint, CA and kubeconfig stay known",
		planned.Endpoint == was.Endpoint && planned.CA == was.CA && planned.Kubeconfig == was.Kubeconfig, true)

	// The controller is locked and issues a token. The other worker has no part in it.
	l.leavesAlone(t, l.engine.controllers, func() {
		l.onlyReads(t, []string{"w1"}, func() { l.ws.run("apply", planFile).mustSucceed(t) })
	})
	l.applied, l.members = c, append(l.members, "w2")
	l.mustBeWhole(t)
	l.ws.emptyPlan(t, c)
}

func (l *life) renamedKey(t *testing.T) {
	rename := func(from, to, hostname string) {
		l.update(t, func(c *config) {
			c.Cluster.Hosts[to] = c.Cluster.Hosts[from]
			c.Cluster.Hosts[to].Hostname = hostname
			delete(c.Cluster.Hosts, from)
		})
	}
	l.leavesAlone(t, l.members, func() {
		// Without hostname, neither the key nor the machine's name is the Node's.
		rename("w1", "renamed", "")
		defer rename("renamed", "w1", firstNode)
		l.ws.emptyPlan(t, l.applied)
		l.mustBeWhole(t)
	})
}

func (l *life) edits(t *testing.T) {
	newer := l.release(t, "new")
	movedEndpoint := ""
	if l.engine.distro == kubeadm.distro {
		movedEndpoint = "load_balancer would change"
	}
	l.onlyReads(t, l.members, func() {
		for _, e := range []struct {
			attribute string
			edit      func(*clusterBlock)
			// refusal is empty for an update in place.
			refusal string
		}{
			{"name", func(c *clusterBlock) { c.Name = "renamed" }, ""},
			{"timeout", func(c *clusterBlock) { c.Timeout = "4m" }, ""},
			{"wait_for_node_ready", func(c *clusterBlock) { c.WaitForNodeReady = new(false) }, ""},
			{"export_kubeconfig", func(c *clusterBlock) { c.ExportKubeconfig = false }, ""},
			{"user", func(c *clusterBlock) { c.Hosts["w1"].User = "root" }, ""},
			{"hostname", func(c *clusterBlock) { c.Hosts["w1"].Hostname = "other" }, ""},
			{"role", func(c *clusterBlock) { c.Hosts["w1"].Role = "controller" }, "role cannot change"},
			{"package", func(c *clusterBlock) { c.Package = newer }, ""},
			{"load_balancer", func(c *clusterBlock) { c.LoadBalancer = c.Hosts["c1"].Address }, movedEndpoint},
			{"tls_san", func(c *clusterBlock) { c.TLSSAN = nil }, ""},
			{"engine_config", func(c *clusterBlock) { c.EngineConfig = l.engine.engineConfig }, ""},
		} {
			t.Run(e.attribute, func(t *testing.T) {
				r := l.ws.tryPlan(t, l.applied.with(t, func(c *config) { e.edit(&c.Cluster) }))
				if e.refusal != "" {
					r.mustRefuse(t, e.refusal)
				} else if !strings.Contains(r.mustSucceed(t).stdout, clusterAddress+" will be updated in-place") {
					t.Errorf("want an update in place from %s", r)
				}
			})
		}
	})
}
