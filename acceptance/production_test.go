//go:build lab

package acceptance

import (
	"strings"
	"testing"

	"terraform-provider-cargoship/lab"
)

func TestProductionLikeCluster(t *testing.T) {
	soakOnly(t)
	t.Parallel()
	n := newNetworked(t, "production", lab.Options{Controllers: 1, Workers: 3})
	for _, stage := range []struct {
		name string
		run  func(*testing.T)
	}{
		{"a host without a route is refused", n.refusesUnrouted},
		{"create", n.creates},
		{"offline upgrade under requests", n.upgrades},
		{"removal", n.removes},
		{"add-on settings take effect", n.editsAddOns},
	} {
		if !t.Run(stage.name, stage.run) {
			return
		}
	}
}

func (n *networked) refusesUnrouted(t *testing.T) {
	route := n.sh(t, "w1", "ip route show default; ip route delete default")
	n.ws.tryPlan(t, n.applied).mustRefuse(t, "Host w1: it has no IPv4 default route")
	n.sh(t, "w1", "ip route add "+route)
}

func (n *networked) creates(t *testing.T) {
	// Bridges as Docker and LXD leave them, with addresses that sort first.
	n.sh(t, "w1", `ip link add br-1a2b up type bridge; ip address add 10.0.8.1/24 dev br-1a2b; mkdir -p /etc/NetworkManager/conf.d`)
	registry, err := n.lab.StartRegistry(n.ctx, "puller", secret)
	must(t, err)
	must(t, registry.PushWeb(n.ctx, "proxy/team/web:2"))
	n.change(t, func(c *clusterBlock) {
		c.Registries = map[string]registryBlock{
			testRegistry: {Mirrors: []string{registry.Address + "/v2/proxy"}, CA: registry.CA, Username: registry.User, Password: "${var.secret}"},
		}
	})
	equal(t, "address of w1", n.kubectl(t, "get", "node/w1", "-o", "jsonpath={.status.addresses[0].address}"), n.lab.Hosts["w1"].Address)
	n.sh(t, "w1", "grep -q 'interface-name:flannel' /etc/NetworkManager/conf.d/zz-cargoship.conf")
	n.deploy(t)
	n.mustCarryTraffic(t)

	n.kubectl(t, "run", "pulled", "--image", testRegistry+"/team/web:2")
	n.kubectl(t, "wait", "pod/pulled", "--for", "condition=Ready", "--timeout", "30s")
	n.kubectl(t, "delete", "pod/pulled")
}

func (n *networked) pinned(t *testing.T, host string) string {
	t.Helper()
	return n.sh(t, host, `ctr -n k8s.io images ls -q 'labels."io.cri-containerd.pinned"==pinned' | grep kube-proxy: | cut -d: -f2 | xargs`)
}

func (n *networked) upgrades(t *testing.T) {
	upgrade := func(c *clusterBlock) { c.Package = n.release(t, "new") }
	n.ws.tryPlan(t, n.applied.with(t, func(c *config) {
		upgrade(&c.Cluster)
		c.Cluster.Hosts["w3"].State = "paused"
	})).mustRefuse(t, "Host w3: it is paused", "hold_version")

	seen := map[string]int{}
	n.requests(t, seen)
	n.change(t, func(c *clusterBlock) {
		upgrade(c)
		c.Hosts["w3"].HoldVersion = true
	})
	total, failed := n.requests(t, seen)
	t.Logf("%d of %d requests failed during the upgrade\n%s", len(failed), total, strings.Join(failed, "\n"))
	if len(failed) > len(seen) {
		t.Errorf("that is more than one for each client\n%s", n.kubectl(t, "get", "events", "-A", "--sort-by", ".lastTimestamp", "--field-selector", "reason!=Pulled",
			"-o", "custom-columns=:.lastTimestamp,:.involvedObject.name,:.reason,:.source.host"))
	}
	n.mustCarryTraffic(t)

	const running = `jsonpath={range .items[*]}{.status.containerStatuses[0].ready} {.spec.containers[0].image} {end}`
	equal(t, "kube-proxy's pods", n.kubectl(t, "-n", "kube-system", "get", "pods", "-l", "k8s-app=kube-proxy", "-o", running),
		strings.TrimSpace(strings.Repeat("true registry.k8s.io/kube-proxy:v"+lab.NewVersion+" ", 4)))
	if failures := n.kubectl(t, "get", "events", "-A", "--field-selector", "reason=Failed", "-o", "jsonpath={.items[*].message}"); strings.Contains(failures, "Pull") {
		t.Errorf("a host lacked an image: %s", failures)
	}
	equal(t, "the held kubelet", n.node(t, "w3").Status.NodeInfo.KubeletVersion, "v"+lab.OldVersion)
	equal(t, "pinned on w1", n.pinned(t, "w1"), "v"+lab.NewVersion)
	equal(t, "pinned on w3", n.pinned(t, "w3"), "v"+lab.OldVersion+" v"+lab.NewVersion)
	equal(t, "kubelet flags", strings.Contains(n.sh(t, "w1", "cat /var/lib/kubelet/kubeadm-flags.env"), "pod-infra"), false)
	n.ws.emptyPlan(t, n.applied)
}

func (n *networked) removes(t *testing.T) {
	// A stand-in for kube-vip, which holds an address and does not give it up.
	n.sh(t, "w3", `ip address add "$1/32" dev eth0; cp /usr/bin/sleep /tmp/kube-vip; systemd-run -E "address=$1" /tmp/kube-vip 1h`, n.lab.SpareAddress)
	n.change(t, func(c *clusterBlock) { c.Hosts["w3"].State = "absent" })
	n.mustHaveNodes(t, "c1", "w1", "w2")
	n.mustCarryTraffic(t)
	equal(t, "addresses of w3", n.sh(t, "w3", "ip -4 -o address show scope global | awk '{print $4}'"), n.lab.Hosts["w3"].Address+"/24")
	equal(t, "packet rules of w3", n.sh(t, "w3", "iptables-save | grep KUBE- || :"), "")
}

func (n *networked) editsAddOns(t *testing.T) {
	n.change(t, func(c *clusterBlock) { c.EngineConfig = "kubeProxy: {iptables: {masqueradeAll: true}}" })
	n.sh(t, "w1", `iptables-save -t nat | grep 'default/web cluster IP.*KUBE-MARK-MASQ' | grep -qv -e '! -s'`)
	n.mustCarryTraffic(t)
	if !soak() {
		return
	}
	n.ws.tryApply(t, n.applied.with(t, func(c *config) {
		c.Cluster.EngineConfig, c.Cluster.Timeout = c.Cluster.EngineConfig+"\ndns: {imageTag: v1.12.0-missing}", "60s"
	})).mustRefuse(t, "coredns")
	equal(t, "the wait is owed", n.sh(t, "c1", "grep -c awaitsAddOns /var/lib/cargoship/record.json"), "1")
	n.change(t, func(c *clusterBlock) { c.EngineConfig += "\ndns: {disabled: true}" }).mustWarn(t, "deletes kubeadm's own Deployment")
	equal(t, "CoreDNS", n.kubectl(t, "-n", "kube-system", "get", "deployment/coredns", "--ignore-not-found"), "")
	n.change(t, func(c *clusterBlock) { c.EngineConfig = "" })
	n.mustCarryTraffic(t)
}
