// Package firewall is the task that lets a cluster through the firewalls that
// run on its hosts: nftables, ufw and firewalld.
//
// One ordered policy is rendered for each, into chains or policies of our own,
// so that no rule of the site's is ever edited or mistaken for ours. A change is
// first made to the live rules alone, and saved once a new login has worked.
package firewall

import (
	_ "embed"
	"fmt"
	"net/netip"
	"slices"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/prepare"
)

var (
	//go:embed probe.sh
	probeScript string
	//go:embed stage.sh
	stageScript string
)

// A backend is one kind of firewall. Its name is that of its shell functions:
// has_, runs_, survey_, live_ and saved_ in the probe, and load_, unload_ and save_.
type backend interface {
	name() string
	// probe only reads, and actions changes the host.
	probe() string
	actions() string
	// check adds to need what this firewall cannot do on a host.
	check(h cluster.Host, s survey, need *prepare.Need)
	// render returns the files that its actions take, by name.
	render(p policy, s survey) map[string]string
}

func backends() []backend { return []backend{nftables{}, ufw{}, firewalld{}} }

// Task keeps our rules in each firewall that runs on a host.
type Task struct{}

var _ prepare.Task = Task{}

// Name implements prepare.Task.
func (Task) Name() string { return "firewall" }

// Probe implements prepare.Task.
func (Task) Probe() string {
	script, names := probeScript+gateProbe, ""
	for _, b := range backends() {
		script, names = script+b.probe(), names+" "+b.name()
	}
	return script + "firewalls='" + names + "'\n"
}

// Actions implements prepare.Task.
func (Task) Actions() string { return stageScript }

// Plan implements prepare.Task.
func (task Task) Plan(t prepare.Target) prepare.Need {
	need := prepare.Need{Title: "firewall rules"}
	if !t.Spec.ModifyFirewall {
		return need
	}
	s := parseSurvey(t.Report(task).Text)
	t, known := withRanges(t, s)
	if need.Unknown = !known; need.Unknown {
		if len(s.running) > 0 {
			need.Warnings.Addf(t.Host.Key, "Firewall is left as it is", "the pod and service ranges are not known. That takes package, or for an imported cluster a controller that answers.")
		}
		return need
	}
	p := policyOf(t, nil)
	need.Digest, need.Note, need.FollowsPeers = prepare.Digest(p.spelled(), t.Peers.AddressDigest), "update its firewall, if one runs", true
	// No other peer bears on our own connection, and there may be thousands.
	if t.Peers.Has(s.login.client) {
		p = policyOf(t, []netip.Addr{s.login.client})
	}
	check(t.Host, p, s, &need)
	if len(s.rendered) > 0 && len(s.running) > 0 {
		need.Warnings.Addf(t.Host.Key, "NodePorts and host ports will close", "its firewall lets anyone reach the pods. After this apply, a NodePort or host port is open to "+
			"other than the nodes and trusted_sources only if ports or an allow rule names it. Add those that you serve, such as an ingress controller's, first.")
	}
	restricts := slices.ContainsFunc(t.Host.Rules, func(r cluster.Rule) bool { return r.Action != cluster.Allow })
	if task.probed(t) && restricts && len(s.running) == 0 {
		need.Warnings.Addf(t.Host.Key, "Firewall rules are not in force", "it has deny or reject rules, but runs no firewall, and none is ever switched on. Start nftables, ufw or firewalld there, and apply.")
	}
	return need
}

// withRanges takes the pod and service ranges from the host, which keeps those
// that it was given, when the configuration cannot tell them. They never change.
func withRanges(t prepare.Target, s survey) (_ prepare.Target, known bool) {
	if !t.Needs.RangesUnknown && (t.Package != nil || t.Inherited()) {
		return t, true
	}
	t.Needs.Ranges = s.recovered(nil, nil).Ranges
	return t, len(t.Needs.Ranges) > 0
}

// nthRule points to a rule without a value of the configuration, which may be sensitive.
func nthRule(position int) string {
	return fmt.Sprintf("rule %d of its firewall_rules (its own, then its profile's)", position)
}

// probed is false for a host that was not observed.
func (task Task) probed(t prepare.Target) bool {
	if t.Facts == nil {
		return false
	}
	_, ok := t.Facts.Reports[task.Name()]
	return ok
}

func check(h cluster.Host, p policy, s survey, need *prepare.Need) {
	for _, b := range s.managed() {
		b.check(h, s, need)
	}
	if r, cut := p.cutsOff(s.login); cut {
		need.Refusals.Addf(h.Key, "Firewall rule would cut off SSH", "%s covers our own connection, which the host sees coming from %s. "+
			"Narrow the rule, or add that address to trusted_sources.", nthRule(r.Position), s.login.client)
	}
}
