//go:build lab

package acceptance

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
)

// pin runs one pod on a node, under a budget that allows no eviction.
func (y *years) pin(t *testing.T, node string) {
	manifest := fmt.Sprintf(`{"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "pinned"}, "spec": {"selector": {"matchLabels": {"app": "pinned"}},
		"template": {"metadata": {"labels": {"app": "pinned"}}, "spec": {"nodeName": %q, "containers": [{"name": "c", "image": %q}]}}}}`, node, workloadImage())
	y.kubectl(t, "apply", "-f", writeFile(t, y.path("pinned.json"), manifest, 0o644))
	y.kubectl(t, "create", "pdb", "immovable", "--selector", "app=pinned", "--min-available", "1")
	y.kubectl(t, "wait", "pdb/immovable", "--for", "jsonpath={.status.currentHealthy}=1", "--timeout", "100s")
}

func (y *years) blockedDrain(t *testing.T) {
	y.pin(t, "w2")
	defer y.kubectl(t, "delete", "pdb/immovable", "deployment/pinned", "--ignore-not-found")
	leaving := func(timeout string) config {
		return y.applied.with(t, func(c *config) { c.Cluster.Hosts["w2"].State, c.Cluster.Drain = "absent", &drainBlock{timeout} })
	}
	y.ws.plan(t, leaving("3s")).mustMatchOutput(t, "allows no eviction.*default/immovable")
	y.ws.run("apply", planFile).mustRefuse(t, "could not be drained", "default/immovable", `pinned-\w+`)
	equal(t, "w2 is cordoned after a failed drain", y.node(t, "w2").Spec.Unschedulable, false)

	y.kubectl(t, "cordon", "w1")
	defer y.kubectl(t, "uncordon", "w1")
	y.ws.write(t, leaving("3m"))
	apply := y.ws.command("apply", "-auto-approve")
	must(t, apply.Start())
	y.eventually(t, func() error {
		if !y.node(t, "w2").Spec.Unschedulable {
			return errors.New("w2 is not cordoned")
		}
		return nil
	})
	must(t, apply.Process.Signal(os.Interrupt))
	equal(t, "the interrupted apply failed", apply.Wait() != nil, true)
	equal(t, "w2 is cordoned after the interruption", y.node(t, "w2").Spec.Unschedulable, true)
	y.sh(t, "c1", `timeout 20 sh -c 'while pgrep -f "drai[n] w2"; do sleep 0.2; done'`)

	y.change(t, []string{"w2"}, asIs)
	equal(t, "our cordon", y.node(t, "w2").Spec.Unschedulable, false)
	equal(t, "the operator's cordon", y.node(t, "w1").Spec.Unschedulable, true)
}

func (y *years) drop(host string) {
	isHost := func(h string) bool { return h == host }
	y.members, y.controllers = slices.DeleteFunc(slices.Clone(y.members), isHost), slices.DeleteFunc(slices.Clone(y.controllers), isHost)
}

func (y *years) lostController(t *testing.T) {
	lost := func(c *clusterBlock) { c.Hosts["c3"].State, c.Hosts["c3"].Address = "lost", "" }
	y.refused(t, lost, "Host is not lost.*c3")

	members, controllers := y.members, y.controllers
	must(t, y.lab.Stop(y.ctx, "c3"))
	y.kubectl(t, "wait", "node/c3", "--for", "condition=Ready=Unknown", "--timeout", "110s")
	y.refused(t, func(c *clusterBlock) { c.TLSSAN = []string{"another.test"} }, "would lose its quorum", "Bring back c3")
	y.refused(t, func(c *clusterBlock) { c.Hosts["c2"].State = "absent" }, "would lose its quorum", "Host c2")

	y.drop("c3")
	y.restarts(t, 0, y.members, func() { y.change(t, []string{"c1", "c3"}, func(c *config) { lost(&c.Cluster) }) })
	y.whole(t)

	must(t, y.lab.Rebuild(y.ctx, "c3"))
	y.change(t, []string{"c3"}, func(c *config) { c.Cluster.Hosts["c3"] = y.host("c3") })
	y.members, y.controllers = members, controllers
	y.whole(t)
}

func (y *years) rebuiltController(t *testing.T) {
	must(t, y.lab.Rebuild(y.ctx, "c1"))
	y.ws.tryPlan(t, y.applied, "-detailed-exitcode").mustSucceed(t).mustWarn(t, "could not be observed.*c1.*host key")

	// The ID comes from another resource, as a machine's would.
	y.restarts(t, 0, y.members[1:], func() {
		_, planned := y.change(t, []string{"c1"}, func(c *config) {
			c.Extra, c.Cluster.Hosts["c1"].InstanceID = `resource "terraform_data" "vm" {}`, "${terraform_data.vm.id}"
		})
		equal(t, "disrupted_hosts", strings.Join(planned.Disrupted, " "), "c1")
	})
	y.whole(t)
}

func (y *years) removeWorker(t *testing.T) {
	y.drop("w2")
	y.restarts(t, 0, y.members, func() { y.change(t, []string{"w2"}, func(c *config) { c.Cluster.Hosts["w2"].State = "absent" }) })
	y.whole(t)
	y.mustBeBare(t, y.bare, "w2")

	y.onlyReads(t, []string{"w1"}, func() {
		y.change(t, nil, func(c *config) { c.Cluster.Hosts["w2"].Address = c.Cluster.Hosts["w1"].Address })
		// Under another key it is no longer known to be finished, and is refused.
		y.refused(t, func(c *clusterBlock) { c.Hosts["old"] = c.Hosts["w2"] }, "same machine or node")
	})

	y.change(t, []string{"w2"}, func(c *config) { c.Cluster.Hosts["w2"] = y.host("w2") })
	y.members = append(y.members, "w2")
	y.whole(t)
}

func (y *years) removeControllers(t *testing.T) {
	y.refused(t, func(c *clusterBlock) { c.Hosts["c1"].State, c.Hosts["c2"].State = "absent", "absent" }, "c1, c2 are all running")
	y.witness = "c3"
	for _, host := range []string{"c1", "c2"} {
		y.drop(host)
		y.restarts(t, 0, y.members, func() {
			y.update(t, func(c *config) { c.Cluster.Hosts[host].State = "absent" })
		})
		y.settled(t)
		y.whole(t)
		y.mustBeBare(t, y.bare, host)
		equal(t, "c3's configuration names "+host, strings.Contains(y.sh(t, "c3", `cat "$1"`, y.engine.configFile), y.lab.Hosts[host].Address), false)
	}
}

func (y *years) destroyed(t *testing.T) {
	y.pin(t, "w1")
	y.destroy(t)
	for _, host := range y.members {
		y.mustBeBare(t, y.bare, host)
	}
}
