//go:build lab

package acceptance

import (
	"os/exec"
	"strings"
	"testing"

	"terraform-provider-cargoship/lab"
)

// nodeDependants stand for DNS records and balancer members, which are replaced when their input is unknown.
const nodeDependants = `resource "terraform_data" "record" {
  triggers_replace = [for node in cargoship_cluster.test.nodes : [node.node_name, node.private_address, node.hostname, node.host_key, node.arch, node.os]]
}
`

func TestNothingIsLostOrShownByDefault(t *testing.T) {
	t.Parallel()
	for _, e := range sample("upstream") {
		t.Run(e.distro, func(t *testing.T) {
			t.Parallel()
			s := newSite(t, e, "safety", lab.Options{Controllers: 1, Workers: 3})
			l := &life{site: s, members: []string{"c1", "w1", "w2"}}
			l.applied = s.config(l.members...).with(t, func(c *config) {
				c.Provider.ReceiptPath = s.path("receipts", "{command}.json")
				c.Cluster.OnDestroy, c.Cluster.Manifests = "uninstall", map[string]string{"shop": shopManifest + configMap("moving", "kept") + "---\n" + configMap("going", "x")}
				c.Cluster.Hosts["w1"].Hostname, c.Cluster.Hosts["w2"].InstanceID, c.Extra = firstNode, "first", nodeDependants
			})
			l.ws = s.workspace(t, "main", l.applied)
			l.ws.apply(t, l.applied)
			l.uid = l.clusterUID(t)
			for _, c := range []chapter{
				{"an entry that reaches another Node is refused", (*life).swappedAddresses, false},
				{"an upgrade replaces nothing that depends on nodes", (*life).nodesStayKnown, false},
				{"a sensitive value is shown nowhere", (*life).sensitiveValues, false},
				{"a Secret goes through manifests_wo", (*life).secretManifests, false},
				{"objects that hold data outlive their text", (*life).dataObjects, false},
				{"a chart's data outlives its values and its text", (*life).chartData, false},
				{"a machine is replaced only once it is gone", (*life).replacement, false},
				{"a removal takes no volume data", (*life).volumeData, false},
			} {
				t.Run(c.name, func(t *testing.T) { c.run(l, t) })
			}
		})
	}
}

// summary is the pull-request comment for the saved plan.
func (w *workspace) summary(t *testing.T) string {
	t.Helper()
	cmd := exec.CommandContext(w.site.ctx, providerBinary, "plan-summary")
	cmd.Stdin = strings.NewReader(w.run("show", "-json", planFile).mustSucceed(t).stdout)
	out, err := cmd.Output()
	must(t, err)
	return string(out)
}

func (l *life) swappedAddresses(t *testing.T) {
	for _, mode := range []string{"live", "manifest"} {
		l.ws.tryApply(t, l.applied.with(t, func(c *config) {
			w1, w2 := c.Cluster.Hosts["w1"], c.Cluster.Hosts["w2"]
			w1.Address, w2.Address, w1.State, c.Provider.DriftDetection = w2.Address, w1.Address, "absent", mode
		})).mustRefuse(t, `Host w1: this entry was Node "`+firstNode+`", and at \S+ it now reaches Node "w2"`)
	}
	l.mustBeWhole(t)

	l.ws.plan(t, l.applied.with(t, func(c *config) { c.Cluster.Hosts["w1"].State = "absent" })).mustWarn(t, `drain, delete Node "`+firstNode+`", wipe`)
	mustSay(t, "the summary", l.ws.summary(t), "**Wipe** `w1 (Node "+firstNode+")`")

	// The machine moves to a second address, and back.
	second := l.lab.Hosts["w2"].Address + "0"
	l.sh(t, "w2", `ip address add "$1/24" dev eth0`, second)
	for _, address := range []string{second, l.lab.Hosts["w2"].Address} {
		l.applied.Cluster.Hosts["w2"].Address = address
		equal(t, "action on the dependant of a move", l.ws.plan(t, l.applied).action(t, "terraform_data.record"), "no-op")
		l.ws.run("apply", planFile).mustSucceed(t)
	}
	l.sh(t, "w2", `ip address delete "$1/24" dev eth0`, second)
}

func (l *life) nodesStayKnown(t *testing.T) {
	newer := l.release(t, "new")
	for name, edit := range map[string]func(*config){
		"live":          func(c *config) { c.Cluster.Package = newer },
		"manifest mode": func(c *config) { c.Cluster.Package, c.Provider.DriftDetection = newer, "manifest" },
		"unknown package": func(c *config) {
			c.Cluster.Package, c.Extra = "${terraform_data.package.output}", c.Extra+`resource "terraform_data" "package" { input = `+toJSON(t, newer)+" }"
		},
	} {
		p := l.ws.plan(t, l.applied.with(t, edit))
		equal(t, name+": action on the dependant", p.action(t, "terraform_data.record"), "no-op")
		if name != "unknown package" {
			mustSay(t, name, p.after(t).Changes["w1"], `drain Node "`+firstNode+`"`)
		}
	}
}

func (l *life) replacement(t *testing.T) {
	successor := func(id string) config {
		return l.applied.with(t, func(c *config) {
			c.Cluster.Hosts["w2"] = l.host("w3")
			c.Cluster.Hosts["w2"].InstanceID, c.Extra = id, c.Extra+`resource "terraform_data" "vm" {}`
		})
	}
	l.ws.tryApply(t, successor("second")).mustRefuse(t, `Replaced machine is still running.*Node "w2"`)
	l.mustBeWhole(t)

	// As when one apply destroys a machine and makes its successor: the Node is Ready for a while yet.
	soakOnly(t)
	l.applied = successor("${terraform_data.vm.id}")
	l.ws.plan(t, l.applied)
	must(t, l.lab.Stop(l.ctx, "w2"))
	l.ws.run("apply", planFile).mustSucceed(t)
	l.members[2] = "w3"
	l.mustBeWhole(t)
	l.ws.emptyPlan(t, l.applied)
}
