//go:build lab

package acceptance

import (
	"fmt"
	"net"
	"slices"
	"strings"
	"testing"

	"terraform-provider-cargoship/lab"
)

// siteFirewall is how a site works one kind of firewall.
type siteFirewall struct {
	name string
	// reload is the site's own, and listing shows the live rules.
	reload, listing string
	// breakLive and breakSaved each take away rules of ours.
	breakLive, breakSaved string
	// closeSSH leaves SSH to our rules alone, until reload or reboot.
	closeSSH string
	// ingress and egress match what goes from the network to the pod.
	ingress, egress string
}

var siteFirewalls = []siteFirewall{
	{
		name: "firewalld", reload: "firewall-cmd --reload", listing: "nft list ruleset", ingress: "ANY", egress: "ANY",
		breakLive:  "firewall-cmd --policy cargoship_in --remove-ingress-zone ANY",
		breakSaved: "rm /etc/firewalld/policies/cargoship_out.xml",
		closeSSH:   "firewall-cmd --remove-service ssh",
	},
	{
		name: "nftables", reload: "systemctl reload nftables", listing: "nft list ruleset", ingress: "eth0", egress: "pod0",
		breakLive:  "nft flush chain inet site cargoship_input",
		breakSaved: "sed -i /9001/d /etc/nftables.conf",
		// This cuts the connection that is open too, which leaves the rollback to the host's timer.
		closeSSH: `nft add rule inet site inbound position "$(nft -a list chain inet site inbound | sed -n 's/.*jump.* handle //p')" tcp dport 22 drop`,
	},
	{
		name: "ufw", reload: "ufw reload", listing: "iptables-save; ip6tables-save", ingress: "eth0", egress: "pod0",
		breakLive:  "iptables -D ufw-before-input -j cargoship_input",
		breakSaved: "sed -i /9001/d /etc/ufw/before6.rules",
		closeSSH:   "iptables -I ufw-user-input -p tcp --dport 22 -j DROP",
	},
}

// The ports that answer a stranger: the site admits 9002 and 9005, and the
// configuration opens 9001 to 9004 and shuts 9003 to 9005.
const (
	sitePorts       = "9002 9005"
	configuredPorts = "9001 9002"
	allPorts        = "9001 9002 9003 9004 9005 9006"
)

// guarded is a cluster whose members each run another firewall. w3 joins later
// and runs none, and w4 stays a stranger.
type guarded struct {
	*site
	ws        *workspace
	applied   config
	members   []string
	firewalls []siteFirewall
	files     map[string]string
}

func TestFirewalls(t *testing.T) {
	soakOnly(t)
	t.Parallel()
	for turn := range siteFirewalls {
		firewalls := slices.Concat(siteFirewalls[turn:], siteFirewalls[:turn])
		t.Run(firewalls[0].name+" on the controller", func(t *testing.T) {
			t.Parallel()
			g := &guarded{
				site:    newSite(t, rancher("k3s"), "fw"+firewalls[0].name[:1], lab.Options{Controllers: 1, Workers: 4}),
				members: []string{"c1", "w1", "w2"}, firewalls: firewalls, files: map[string]string{},
			}
			g.setUp(t)
			for _, stage := range []struct {
				name string
				run  func(*testing.T)
			}{
				{"a cluster forms", g.forms},
				{"pods are reached only as the rules say", g.guardsPods},
				{"lock-out is refused", g.refusesLockOut},
				{"a host joins and drift is repaired", g.joinsAndRepairs},
				{"a change that stops logins is rolled back", g.rollsBack},
				{"reboot and reload keep everything", g.reboots},
				{"an import forgets no rule", g.survivesLostState},
				{"rules and hosts are withdrawn", g.withdraws},
				{"destroy restores the hosts", g.destroys},
			} {
				if !t.Run(stage.name, stage.run) {
					return
				}
			}
		})
	}
}

func (g *guarded) number(host string) string {
	address := g.lab.Hosts[host].Address
	return address[strings.LastIndex(address, ".")+1:]
}

func (g *guarded) ipv4(host string) string { return g.lab.Hosts[host].Address }
func (g *guarded) ipv6(host string) string { return "fd00:1::" + g.number(host) }
func (g *guarded) pod(host string) string  { return "10.42.2" + g.number(host) + ".2" }

func (g *guarded) onEach(t *testing.T, script func(siteFirewall) string) {
	t.Helper()
	for i, host := range g.members {
		g.sh(t, host, script(g.firewalls[i]))
	}
}

func (g *guarded) firewallFiles(t *testing.T, host string) string {
	t.Helper()
	return g.sh(t, host, `find /etc/nftables.conf /etc/ufw /etc/firewalld -type f -printf '%m %u ' -exec md5sum {} \; | sort`)
}

func addresses(hosts []string, of func(string) string) (out []string) {
	for _, host := range hosts {
		out = append(out, of(host))
	}
	return out
}

// mustReach fails unless just these ports answer at each address.
func (g *guarded) mustReach(t *testing.T, from, ports string, targets ...string) {
	t.Helper()
	got := g.sh(t, from, `python3 /opt/ports.py "$@"`, targets...)
	equal(t, fmt.Sprint("ports that answer ", from, " at ", targets), got, strings.Join(slices.Repeat([]string{ports}, len(targets)), "|"))
}

func (g *guarded) strangerMustReach(t *testing.T, ports string, hosts ...string) {
	t.Helper()
	g.mustReach(t, "w4", ports, append(addresses(hosts, g.ipv4), addresses(hosts, g.ipv6)...)...)
}

func (g *guarded) change(t *testing.T, edit func(*clusterBlock)) {
	t.Helper()
	g.applied = g.applied.with(t, func(c *config) { edit(&c.Cluster) })
	g.ws.apply(t, g.applied)
}

func (g *guarded) setUp(t *testing.T) {
	for i, host := range []string{"c1", "w1", "w2", "w3", "w4"} {
		firewall := "off"
		if i < len(g.firewalls) {
			firewall = g.firewalls[i].name
		}
		g.sh(t, host, `printf %s "$1" >/opt/ports.py`, readFile(t, "testdata/firewall/ports.py"))
		g.sh(t, host, readFile(t, "testdata/firewall/host.sh"), g.number(host))
		g.sh(t, host, readFile(t, "testdata/firewall/site.sh"), firewall)
		g.files[host] = g.firewallFiles(t, host)
	}
	g.strangerMustReach(t, sitePorts, g.members...)

	// The address from which the hosts see this machine connect.
	conn, err := new(net.Dialer).DialContext(g.ctx, "tcp", g.ipv4("c1")+":22")
	must(t, err)
	client, _, err := net.SplitHostPort(conn.LocalAddr().String())
	must(t, err)
	must(t, conn.Close())

	g.applied = g.config(g.members...)
	c := &g.applied.Cluster
	c.ModifyFirewall, c.TrustedSources, c.OnDestroy = true, []string{client, "fd00:2::/64"}, "uninstall"
	for i, host := range g.members {
		c.Hosts[host].Ports = []portBlock{{"9001-9004", "tcp"}, {"30001-30002", "tcp"}, {"30004", "tcp"}}
		c.Hosts[host].Rules = []ruleBlock{
			{Name: "not these", Action: "deny", Port: "9004-9005", Protocol: "tcp"},
			{Action: "deny", Source: g.ipv4("w4"), Port: "30002", Protocol: "tcp"},
			{Action: "allow", Source: g.ipv4("w4"), Port: "8001", Protocol: "tcp"},
			{Action: "allow", Direction: "forward", Source: g.ipv4("w3"), Destination: g.pod(host), Ingress: g.firewalls[i].ingress, Egress: g.firewalls[i].egress},
			{Action: "reject", Source: g.ipv4("w3") + "-" + g.ipv4("w4"), Port: "9003", Protocol: "tcp"},
			{Action: "reject", Source: "fd00:1::/64", Port: "9003", Protocol: "tcp"},
			{Action: "reject", Direction: "out", Destination: g.ipv4("w4"), Port: "9006", Protocol: "tcp"},
			{Action: "deny", Direction: "forward", Port: "9002-9006", Protocol: "tcp", Ingress: g.firewalls[i].ingress, Egress: g.firewalls[i].egress},
		}
	}
	g.ws = g.workspace(t, "main", g.applied)
}

func (g *guarded) forms(t *testing.T) {
	firewalld := g.members[slices.IndexFunc(g.firewalls, func(f siteFirewall) bool { return f.name == "firewalld" })]
	g.sh(t, firewalld, "firewall-cmd --add-port 7777/tcp; iptables -N OTHERS; iptables -A OTHERS -j RETURN")
	g.ws.apply(t, g.applied)
	g.mustHaveNodes(t, g.members...)
	g.sh(t, firewalld, "firewall-cmd --query-port 7777/tcp; iptables -C OTHERS -j RETURN")

	g.strangerMustReach(t, configuredPorts, g.members...)
	g.mustReach(t, "c1", allPorts, g.ipv4("w1"), g.ipv4("w2"))
	g.mustReach(t, "w1", allPorts, g.ipv4("c1"))
	for _, from := range slices.Concat(g.members, []string{"w3", "w4"}) {
		for _, to := range slices.DeleteFunc(slices.Clone(g.members), func(h string) bool { return h == from }) {
			g.sh(t, from, `ip route add "$1" via "$2"`, g.pod(to), g.ipv4(to))
		}
	}
	g.mustReach(t, "w3", "9001", addresses(g.members, g.pod)...)
	for i, host := range g.members {
		g.mustReach(t, host, strings.TrimSuffix(allPorts, " 9006"), g.ipv4("w4"))
		next := g.members[(i+1)%len(g.members)]
		equal(t, "from a pod on "+host+" to one on "+next, g.fromPod(t, host, g.pod(next)), allPorts)
	}

	// As kube-proxy would.
	g.onEach(t, func(siteFirewall) string { return "iptables -N KUBE-TEST; iptables -I FORWARD -j KUBE-TEST" })
	g.onlyReads(t, g.members, func() { g.ws.tryPlan(t, g.applied, "-detailed-exitcode").mustSucceed(t) })
}

func (g *guarded) refusesLockOut(t *testing.T) {
	g.ws.tryPlan(t, g.applied.with(t, func(c *config) {
		c.Cluster.TrustedSources = nil
		c.Cluster.Hosts["w1"].Rules = []ruleBlock{{Name: "no ssh", Action: "deny", Port: "22", Protocol: "tcp"}}
		c.Cluster.Hosts["w2"].Rules = []ruleBlock{{Name: "nothing out", Action: "reject", Direction: "out"}}
	})).mustRefuse(t, "would cut off SSH", "w1.* rule 1 of its firewall_rules .* coming from "+g.applied.Cluster.TrustedSources[0], "w2.* rule 1 of")
}

func (g *guarded) joinsAndRepairs(t *testing.T) {
	g.onEach(t, func(f siteFirewall) string { return f.breakLive + "; " + f.breakSaved })
	p := g.ws.plan(t, g.applied)
	for i, host := range g.members {
		p.mustMatch(t, p.after(t).Changes[host], []string{"restore /etc/", g.firewalls[i].name + " rules"})
	}
	g.ws.run("apply", planFile).mustSucceed(t)
	g.mustReach(t, "w3", configuredPorts, addresses(g.members, g.ipv4)...)

	host := g.members[slices.IndexFunc(g.firewalls, func(f siteFirewall) bool { return f.name == "nftables" })]
	g.sh(t, host, "sed -i.whole '/^# BEGIN cargoship/d' /etc/nftables.conf")
	g.ws.tryApply(t, g.applied).mustRefuse(t, "/etc/nftables.conf has lost a marker")
	g.sh(t, host, "mv /etc/nftables.conf.whole /etc/nftables.conf")

	// The engine's unit looks at the others before it starts.
	g.sh(t, "w3", `dir=/run/systemd/system/k3s-agent.service.d; mkdir -p $dir
		printf '[Service]\nExecStartPre=/bin/sh -c "python3 /opt/ports.py %s >>/opt/seen"\n' "$*" >$dir/look.conf`, addresses(g.members, g.ipv4)...)
	g.change(t, func(c *clusterBlock) { c.Hosts["w3"] = g.host("w3") })
	g.mustHaveNodes(t, "c1", "w1", "w2", "w3")
	equal(t, "what answered w3 before it joined", g.sh(t, "w3", "head -n 1 /opt/seen"), allPorts+"|"+allPorts+"|"+allPorts)
	g.strangerMustReach(t, allPorts, "w3")
	equal(t, "firewall files of w3", g.firewallFiles(t, "w3"), g.files["w3"])
	g.onEach(t, func(siteFirewall) string { return "iptables -C FORWARD -j KUBE-TEST" })
}

func (g *guarded) rollsBack(t *testing.T) {
	g.onEach(t, func(f siteFirewall) string { return f.closeSSH })
	before := addresses(g.members, func(host string) string { return g.firewallFiles(t, host) })
	g.ws.tryApply(t, g.applied.with(t, func(c *config) { c.Cluster.TrustedSources = nil })).mustRefuse(t, "no new SSH login worked", "rolled back|rolls the change back")
	for i, host := range g.members {
		g.eventually(t, func() error {
			conn, err := new(net.Dialer).DialContext(g.ctx, "tcp", g.ipv4(host)+":22")
			if err != nil {
				return err
			}
			return conn.Close()
		})
		equal(t, "firewall files of "+host, g.firewallFiles(t, host), before[i])
	}
	g.ws.apply(t, g.applied)
}

func (g *guarded) reboots(t *testing.T) {
	for _, host := range g.members {
		must(t, g.lab.Stop(g.ctx, host))
		must(t, g.lab.Start(g.ctx, host))
	}
	g.eventually(t, func() error {
		if r := g.ws.tryPlan(t, g.applied, "-detailed-exitcode"); r.err != nil {
			return fmt.Errorf("%s", r)
		}
		return nil
	})
	g.strangerMustReach(t, configuredPorts, g.members...)
	g.onEach(t, func(f siteFirewall) string { return f.reload })
	g.strangerMustReach(t, configuredPorts, g.members...)
	g.publish(t)
	g.mustBePublished(t, "w4", admittedPorts)
	g.mustReach(t, "w3", allPorts, addresses(g.members, g.ipv4)...)

	g.sh(t, "w3", "systemctl start nftables")
	equal(t, "hosts to change once w3 runs a firewall", g.ws.plan(t, g.applied).after(t).changedHosts(), "w3")
	g.ws.run("apply", planFile).mustSucceed(t)
	g.sh(t, "w3", "nft list table inet cargoship_cluster")
}

func (g *guarded) withdraws(t *testing.T) {
	g.change(t, func(c *clusterBlock) {
		c.Hosts["w3"].State = "absent"
		for _, host := range g.members {
			c.Hosts[host].Ports, c.Hosts[host].Rules = nil, nil
		}
	})
	g.strangerMustReach(t, sitePorts, g.members...)
	g.mustBePublished(t, "w4", "")
	g.mustReach(t, "w3", sitePorts, addresses(g.members, g.ipv4)...)
	equal(t, "firewall files of w3", g.firewallFiles(t, "w3"), g.files["w3"])
	g.ws.tryPlan(t, g.applied, "-detailed-exitcode").mustSucceed(t)
}

func (g *guarded) destroys(t *testing.T) {
	g.keepsLookalikes(t, func() { g.ws.run("destroy", "-auto-approve").mustSucceed(t) })
	for i, host := range g.members {
		equal(t, "firewall files of "+host, g.firewallFiles(t, host), g.files[host])
		equal(t, "our live rules on "+host, strings.Count(g.sh(t, host, g.firewalls[i].listing), "cargoship"), 0)
		equal(t, "left on "+host, g.sh(t, host, "find /var/lib -maxdepth 1 -name cargoship; find /etc/systemd -name 'cargoship*'; systemctl list-units --all --no-legend 'cargoship*'"), "")
	}
	g.mustReach(t, "w1", sitePorts, g.ipv4("c1"), g.ipv4("w2"))
}
