//go:build lab

package acceptance

import "testing"

const kubeletKubeconfig = "/etc/kubernetes/kubelet.conf"

// tie points a kubeadm host's kubelet at c1 alone.
func (y *years) tie(t *testing.T, host string) {
	t.Helper()
	y.sh(t, host, `sed -i "s|server: .*|server: https://$1:6443|" "$2"`, y.lab.Hosts["c1"].Address, kubeletKubeconfig)
}

// unreachableBalancer leaves a kubelet with the one server that it can reach.
func (y *years) unreachableBalancer(t *testing.T) {
	if y.engine.distro != kubeadm.distro {
		t.Skip("only kubeadm's kubelets have a single server")
	}
	y.tie(t, "w2")
	y.sh(t, "w2", `ip route add unreachable "$1"`, y.lab.LoadBalancer)
	hurried := y.applied.with(t, func(c *config) { c.Cluster.Timeout = "20s" })
	y.restarts(t, 0, []string{"w2"}, func() { y.ws.tryApply(t, hurried).mustRefuse(t, "Host w2", "Check that load_balancer reaches") })
	y.sh(t, "w2", `grep -qF "server: https://$1:" "$2"; ip route del unreachable "$3"`, y.lab.Hosts["c1"].Address, kubeletKubeconfig, y.lab.LoadBalancer)

	y.change(t, []string{"w2"}, asIs)
	y.sh(t, "w2", `grep -qF "$1" "$2"`, y.endpoint(), kubeletKubeconfig)
	y.whole(t)
}
