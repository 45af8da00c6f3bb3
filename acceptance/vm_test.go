//go:build lab

package acceptance

import (
	"context"
	"strings"
	"testing"
	"time"

	"terraform-provider-cargoship/internal/wait"
	"terraform-provider-cargoship/lab"
)

// It keeps two cores busy, so it does not run beside other scenarios.
func TestVirtualMachine(t *testing.T) {
	soakOnly(t)
	n := newNetworked(t, "vm", lab.Options{Controllers: 1})
	must(t, n.lab.Emulate(n.ctx, "c1"))
	on := func(script string) string {
		t.Helper()
		out, err := n.lab.Login(n.ctx, "c1", script)
		must(t, err)
		return strings.Join(strings.Fields(out), " ")
	}
	patiently := func(script string) {
		t.Helper()
		must(t, wait.Until(n.ctx, 15*time.Minute, func(ctx context.Context) error {
			_, err := n.lab.Login(ctx, "c1", script)
			if err != nil {
				time.Sleep(10 * time.Second) // a login is dear
			}
			return err
		}))
	}
	const hardened = `getenforce; stat -fc %T /sys/fs/cgroup; cp /usr/bin/true /var/tmp/foreign; /var/tmp/foreign 2>/dev/null || echo denied`
	const kernel = `cat /proc/sys/net/ipv4/ip_forward /proc/sys/net/bridge/bridge-nf-call-iptables; grep -o ^br_netfilter /proc/modules`
	const kubectl = "/usr/local/bin/kubectl --kubeconfig /etc/kubernetes/admin.conf "
	patiently("systemctl is-active fapolicyd")
	equal(t, "a bare machine", on(hardened+"; grep -c br_netfilter /proc/modules || :"), "Enforcing cgroup2fs denied 0")

	n.applied.Provider.ConnectTimeout = "2m"
	n.change(t, func(c *clusterBlock) {
		c.LoadBalancer, c.Timeout, c.Hosts["c1"].Role = "", "20m", "controller+worker"
		c.EngineConfig = "{controllerManager: {extraArgs: [{name: leader-elect, value: 'false'}]}, scheduler: {extraArgs: [{name: leader-elect, value: 'false'}]}}"
	})
	equal(t, "the kernel", on(kernel), "1 1 br_netfilter")
	on(kubectl + "create deployment web --image " + lab.WebImage + " && " + kubectl + "expose deployment web --port 80 --target-port 8080")
	const request = kubectl + "exec deployment/web -- /web get http://web"
	patiently(request)

	const boot = "cat /proc/sys/kernel/random/boot_id"
	before := on(boot)
	n.change(t, func(c *clusterBlock) {
		c.Maintenance = &maintenanceBlock{ID: "1", Command: "echo ran >>/var/tmp/runs; touch /run/reboot-required"}
	})
	equal(t, "it has rebooted", on(boot) != before, true)
	equal(t, "runs of the command", on("cat /var/tmp/runs"), "ran")
	patiently(request)
	equal(t, "after a reboot", on(hardened+"; "+kernel), "Enforcing cgroup2fs denied 1 1 br_netfilter")
	n.ws.emptyPlan(t, n.applied)
}
