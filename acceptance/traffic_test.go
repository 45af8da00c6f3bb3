//go:build lab

package acceptance

import (
	"fmt"
	"net"
	"strings"
	"testing"

	"terraform-provider-cargoship/lab"
)

// networked is a kubeadm cluster with DNS, kube-proxy and traffic between nodes.
type networked struct {
	*site
	ws      *workspace
	applied config
}

func newNetworked(t *testing.T, name string, opts lab.Options) *networked {
	t.Helper()
	if releaseImage != "" {
		t.Skip("needs the workload image of the lab's packages")
	}
	e := kubeadm
	e.addOns = true
	n := &networked{site: newSite(t, e, name, opts)}
	n.applied = n.config()
	for host := range n.lab.Hosts {
		n.applied.Cluster.Hosts[host] = n.host(host)
	}
	n.ws = n.workspace(t, "cluster", n.applied)
	return n
}

func (n *networked) change(t *testing.T, edit func(*clusterBlock)) result {
	t.Helper()
	n.applied = n.applied.with(t, func(c *config) { edit(&c.Cluster) })
	return n.ws.apply(t, n.applied)
}

// deploy starts the workload. DNS must be there already, since the apply has waited for it.
func (n *networked) deploy(t *testing.T) {
	t.Helper()
	equal(t, "DNS pods that are available", n.kubectl(t, "-n", "kube-system", "get", "deployment/coredns", "-o", "jsonpath={.status.availableReplicas}"), "2")
	n.kubectl(t, "apply", "-f", "testdata/web.yaml")
	n.kubectl(t, "rollout", "status", "deployment/web", "--timeout", "1m")
	n.kubectl(t, "rollout", "status", "daemonset/client", "--timeout", "1m")
}

func (n *networked) clientOn(t *testing.T, node string) string {
	t.Helper()
	return n.kubectl(t, "get", "pods", "-l", "app=client", "--field-selector", "spec.nodeName="+node, "-o", "name")
}

// mustCarryTraffic has a pod on the controller, where no server runs, ask for the Service by its name and at each of its addresses.
func (n *networked) mustCarryTraffic(t *testing.T) {
	t.Helper()
	client := n.clientOn(t, "c1")
	for _, host := range append(strings.Fields(n.kubectl(t, "get", "service/web", "-o", "jsonpath={.spec.clusterIPs[*]}")), "web") {
		server := n.kubectl(t, "exec", client, "--", "/web", "get", "http://"+net.JoinHostPort(host, "80"))
		if node := n.kubectl(t, "get", "pod", server, "-o", "jsonpath={.spec.nodeName}"); !strings.HasPrefix(node, "w") {
			t.Errorf("%s was answered by %s on %q, which is no worker", host, server, node)
		}
	}
}

// requests gives what each node's client has logged since a count of lines, and the new counts.
func (n *networked) requests(t *testing.T, since map[string]int) (total int, failed []string) {
	t.Helper()
	for node := range n.applied.Cluster.Hosts {
		lines := strings.Split(n.kubectl(t, "logs", n.clientOn(t, node)), "\n")
		for _, line := range lines[since[node]:] {
			if total++; !strings.HasPrefix(line, "ok") {
				failed = append(failed, fmt.Sprintf("%s: %s", node, line))
			}
		}
		since[node] = len(lines)
	}
	return total, failed
}
