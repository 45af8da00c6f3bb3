// Package firewall is the task that lets a cluster through the firewalls that
// run on its hosts: nftables, ufw and firewalld.
//
// One ordered policy is rendered for each, into chains or policies of our own,
// so that no rule of the site's is ever edited or mistaken for ours. A change is
// first made to the live rules alone, and saved once a new login has worked.
package firewall

import (
	"embed"
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/collection"
	"terraform-provider-cargoship/internal/digest"
	"terraform-provider-cargoship/internal/distro"
	"terraform-provider-cargoship/internal/prepare"
	"terraform-provider-cargoship/internal/problem"
)

//go:embed *.sh *.py
var scripts embed.FS

func script(name string) string {
	text, _ := scripts.ReadFile(name) // a test reads them all
	return string(text)
}

// A backend is one kind of firewall. Its name is that of its shell functions:
// has_, runs_, survey_, live_ and saved_ in <name>_probe.sh, and load_, unload_ and save_ in <name>.sh.
type backend interface {
	name() string
	// check adds to problems what this firewall cannot do on a host.
	check(c change, s report, problems *problem.List)
	// render returns the files that its actions take, by name.
	render(p policy, s report) map[string]string
}

func backends() []backend { return []backend{nftables{}, ufw{}, firewalld{}} }

const taskName = "firewall"

// Task keeps our rules in each firewall that runs on a host.
func Task() prepare.Task {
	return prepare.NewTask(taskName, probe(), script("stage.sh"), plan).UndoneBy(undo)
}

func probe() string {
	text, names := script("probe.sh")+script("gate_probe.sh"), ""
	for _, b := range backends() {
		text, names = text+script(b.name()+"_probe.sh"), names+" "+b.name()
	}
	return text + "firewalls='" + names + "'\n"
}

func plan(t prepare.Target) prepare.Need {
	need := prepare.Need{Title: "firewall rules"}
	s := parseSurvey(t.Report(taskName).Text)
	if !t.Spec.ModifyFirewall {
		if len(s.running) > 0 && t.Facts.Bare() {
			need.Problems.Add(problem.FirewallInTheWay.On(t.Host.Key, "%s runs there. The engine needs TCP %s, and the network plugin's traffic, from the other nodes.",
				strings.Join(s.running, " and "), strings.Join(collection.Map(t.Needs.Reached(), func(port uint16) string { return fmt.Sprint(port) }), ", ")))
		}
		return need
	}
	c := changeOf(t)
	// The host keeps the ranges that it was given, for when the configuration cannot tell them. They never change.
	if t.Needs.RangesUnknown || t.Package == nil && !t.ClusterAdopted() {
		c.Ranges = s.recovered(nil, nil).Ranges
		need.Unknown = len(c.Ranges) == 0
	}
	if need.Unknown {
		if len(s.running) > 0 {
			need.Problems.Add(problem.FirewallLeft.On(c.Host, "the pod and service ranges are not known."))
		}
		return need
	}
	p, spelled := c.withoutPeers(t)
	need.Change, need.Digest = c, spelled
	need.Note, need.FollowsPeers = "update its firewall, if one runs", true
	// No other peer bears on our own connection, and there may be thousands.
	if t.Peers.Has(s.login.client) {
		p = c.policy([]netip.Addr{s.login.client})
	}
	need.Problems = c.check(p, s)
	if len(s.rendered) > 0 && len(s.running) > 0 {
		need.Problems.Add(problem.NodePortsClose.On(c.Host, "its firewall lets anyone reach the pods. After this apply, a NodePort or host port is open to "+
			"other than the nodes and trusted_sources only if ports or an allow rule names it."))
	}
	restricts := slices.ContainsFunc(c.Rules, func(r cluster.Rule) bool { return r.Action != cluster.Allow })
	if !restricts || len(s.running) > 0 || t.Facts == nil {
		return need
	}
	if _, probed := t.Facts.Reports[taskName]; probed {
		need.Problems.Add(problem.FirewallNotRunning.On(c.Host, "it has deny or reject rules, but runs no firewall, and none is ever switched on."))
	}
	return need
}

// withoutPeers gives the policy that is left without the peers, and the digest of the whole. Most hosts have the same.
func (c change) withoutPeers(t prepare.Target) (policy, string) {
	type alike struct{ portsAndRanges, peers, ownRules string }
	type result struct {
		policy policy
		digest string
	}
	key := alike{portsAndRanges: fmt.Sprint(c.EnginePorts, c.Ports, c.Ranges), peers: t.Peers.AddressDigest}
	if len(c.Rules) > 0 {
		key.ownRules = c.Host
	}
	r := distro.ForCluster(t.Node, key, func() result {
		p := c.policy(nil)
		return result{p, digest.Of(p.spelled(), t.Peers.AddressDigest)}
	})
	return r.policy, r.digest
}

// nthRule points to a rule without a value of the configuration, which may be sensitive.
func nthRule(position int) string {
	return fmt.Sprintf("rule %d of its firewall_rules (its own, then its profile's)", position)
}

func (c change) check(p policy, s report) (problems problem.List) {
	for _, b := range s.managed() {
		b.check(c, s, &problems)
	}
	if r, cut := p.cutsOff(s.login); cut {
		problems.Add(problem.FirewallCutsOffSSH.On(c.Host,
			"%s covers our own connection, which the host sees coming from %s.", nthRule(r.Position), s.login.client))
	}
	return problems
}
