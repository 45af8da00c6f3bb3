package firewall

import (
	"io/fs"
	"net/netip"
	"slices"
	"strings"
	"testing"

	"terraform-provider-cargoship/internal/bundle"
	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/distro"
	"terraform-provider-cargoship/internal/prepare"
	"terraform-provider-cargoship/internal/problem"
	"terraform-provider-cargoship/internal/survey"
)

func addresses(s string) cluster.Addresses {
	a, err := cluster.ParseAddresses(s)
	if err != nil {
		panic(err)
	}
	return a
}

func ports(low, high uint16) cluster.Ports { return cluster.Ports{Low: low, High: high} }

func onePeer(address string) prepare.Peers {
	return prepare.NewPeers(map[string]netip.Addr{"c1": netip.MustParseAddr(address)})
}

// target is a host at 192.0.2.11 of which the probe said report.
func target(report string, rules ...cluster.Rule) prepare.Target {
	t := prepare.Target{
		Node: distro.Node{
			Spec:    &cluster.Spec{ModifyFirewall: true, TrustedSources: []cluster.Addresses{addresses("2001:db8::/64")}},
			Package: &bundle.Package{}, Facts: &survey.Host{Reports: map[string]survey.Report{"firewall": {Text: report}}},
		},
		Needs: distro.Needs{Ranges: []cluster.Addresses{addresses("10.42.0.0/16")}},
		Peers: onePeer("192.0.2.11"),
	}
	t.Host.Key, t.Host.Rules = "c1", rules
	return t
}

func TestRulesThatCutOffSSHAreRefused(t *testing.T) {
	const in, out, deny = cluster.In, cluster.Out, cluster.Deny
	for name, c := range map[string]struct {
		client  string
		rule    cluster.Rule
		refused bool
	}{
		"all in":               {"198.51.100.7", cluster.Rule{Action: deny, Direction: in}, true},
		"rejected":             {"198.51.100.7", cluster.Rule{Action: cluster.Reject, Direction: in, Protocol: "tcp"}, true},
		"allowed":              {"198.51.100.7", cluster.Rule{Action: cluster.Allow, Direction: in}, false},
		"the port in use":      {"198.51.100.7", cluster.Rule{Action: deny, Direction: in, Protocol: "tcp", Ports: ports(2000, 2222)}, true},
		"port 22, not in use":  {"198.51.100.7", cluster.Rule{Action: deny, Direction: in, Protocol: "tcp", Ports: ports(22, 22)}, false},
		"udp":                  {"198.51.100.7", cluster.Rule{Action: deny, Direction: in, Protocol: "udp"}, false},
		"the client's range":   {"198.51.100.7", cluster.Rule{Action: deny, Direction: in, Source: addresses("198.51.100.3-198.51.100.7")}, true},
		"another range":        {"198.51.100.8", cluster.Rule{Action: deny, Direction: in, Source: addresses("198.51.100.3-198.51.100.7")}, false},
		"a mapped client":      {"::ffff:198.51.100.7", cluster.Rule{Action: deny, Direction: in, Source: addresses("198.51.100.7")}, true},
		"the other family":     {"198.51.100.7", cluster.Rule{Action: deny, Direction: in, Source: addresses("::/0")}, false},
		"a link-local client":  {"fe80::1%eth0", cluster.Rule{Action: deny, Direction: in, Source: addresses("::/0")}, true},
		"another destination":  {"198.51.100.7", cluster.Rule{Action: deny, Direction: in, Destination: addresses("192.0.2.12")}, false},
		"a trusted client":     {"2001:db8::5", cluster.Rule{Action: deny, Direction: in}, false},
		"loopback":             {"127.0.0.1", cluster.Rule{Action: deny, Direction: in}, false},
		"all out":              {"198.51.100.7", cluster.Rule{Action: deny, Direction: out}, true},
		"out to clients' port": {"198.51.100.7", cluster.Rule{Action: deny, Direction: out, Protocol: "tcp", Ports: ports(60000, 60001)}, true},
		"out to a service":     {"198.51.100.7", cluster.Rule{Action: deny, Direction: out, Protocol: "tcp", Ports: ports(2222, 2222)}, false},
		"forwarded":            {"198.51.100.7", cluster.Rule{Action: deny, Direction: cluster.Forward, Ingress: "a", Egress: "b"}, false},
	} {
		t.Run(name, func(t *testing.T) {
			// An allow rule rescues nothing, since it comes after.
			allow := cluster.Rule{Action: cluster.Allow, Direction: in}
			need := Task().Plan(target("running ufw\nlogin "+c.client+" 40000 192.0.2.11 2222\n", allow, c.rule))
			if refused := need.Problems.Err() != nil; refused != c.refused {
				t.Errorf("refusals are %v", need.Problems)
			}
		})
	}
}

func TestPlanSaysWhatAFirewallCannotDo(t *testing.T) {
	forward := func(name string) cluster.Rule {
		return cluster.Rule{Action: cluster.Deny, Direction: cluster.Forward, Ingress: name, Egress: "ANY"}
	}
	for name, c := range map[string]struct {
		target           prepare.Target
		refusal, warning string
	}{
		"off":              {target(""), "", ""},
		"off, with a deny": {target("", forward("a")), "", "runs no firewall"},
		"a foreign drop":   {target("running nftables\nbarrier ip filter INPUT input"), "", "ip filter INPUT"},
		"ufw's own drop":   {target("running nftables\nbarrier ip filter INPUT input\nrunning ufw"), "", ""},
		"old firewalld":    {target("running firewalld"), "version 0.9", ""},
		"no nft":           {target("running ufw\nlacks-nft"), "package nftables", ""},
		"a zone":           {target("running firewalld\npolicies\nzone public", forward("public")), "", ""},
		"no such zone":     {target("running firewalld\npolicies\nzone public", forward("eth0")), "rule 1 of", ""},
		"a long interface": {target("running ufw", forward("sixteen-letters1")), "15 characters", ""},
	} {
		t.Run(name, func(t *testing.T) {
			need := Task().Plan(c.target)
			mustSay(t, problem.Of(need.Problems.Err(), nil), c.refusal)
			mustSay(t, need.Problems.Warnings(), c.warning)
		})
	}
}

func mustSay(t *testing.T, problems problem.List, want string) {
	t.Helper()
	if (len(problems) == 0) != (want == "") || want != "" && !strings.Contains(problems.Error(), want) {
		t.Errorf("got %v, want %q", problems, want)
	}
}

func TestDigestFollowsTheConfigurationAlone(t *testing.T) {
	plan := func(edit func(*prepare.Target)) prepare.Need {
		edited := target("running ufw")
		edit(&edited)
		return Task().Plan(edited)
	}
	base := plan(func(*prepare.Target) {})
	if blind := plan(func(t *prepare.Target) { t.Facts = nil }); blind.Digest != base.Digest || blind.Note != base.Note {
		t.Errorf("without facts: %+v, with them: %+v", blind, base)
	}
	if plan(func(t *prepare.Target) { t.Peers = onePeer("192.0.2.12") }).Digest == base.Digest {
		t.Error("another peer has the same digest")
	}
	if plan(func(t *prepare.Target) { t.Spec.ModifyFirewall = false }).Digest != "" {
		t.Error("something is asked for without modify_firewall")
	}
	if !plan(func(t *prepare.Target) { t.Needs.RangesUnknown = true }).Unknown || !plan(func(t *prepare.Target) { t.Package = nil }).Unknown {
		t.Error("the firewall is changed while the ranges are unknown")
	}
}

func TestRenderingKeepsPrecedenceAndFamilies(t *testing.T) {
	host := target("",
		cluster.Rule{Action: cluster.Allow, Direction: cluster.In, Protocol: "udp", Ports: ports(53, 54)},
		cluster.Rule{Action: cluster.Reject, Direction: cluster.In, Protocol: "sctp", Source: addresses("2001:db8:1::/48")},
		cluster.Rule{Name: "no guests", Action: cluster.Deny, Direction: cluster.In, Source: addresses("203.0.113.1-203.0.113.3")},
	)
	p := changeOf(host).policy(host.Peers.Addresses)
	s := parseSurvey("chain ip site one input\nchain ip site two input")
	for _, c := range []struct {
		backend backend
		file    string
		inOrder []string
		absent  string
	}{
		{nftables{}, "rules", []string{
			"add rule inet cargoship_cluster cargoship_input ip6 saddr { 2001:db8:1::/48 } meta l4proto 132 reject",
			"add rule ip site cargoship_input ip saddr { 10.42.0.0/16, 192.0.2.11/32 } accept",
			`ip saddr { 203.0.113.1/32, 203.0.113.2/31 } drop comment "no guests"`, "udp dport 53-54 accept",
			"insert rule ip site one jump cargoship_input\nadd table ip site\nadd chain ip site two\ninsert rule ip site two jump cargoship_input",
		}, "ip site cargoship_input ip6"},
		{ufw{}, "before.rules", []string{
			"-A cargoship_input -s 192.0.2.11/32 -j ACCEPT", "-i lo -j RETURN", `-s 203.0.113.2/31 -m comment --comment "no guests" -j DROP`,
			"-p 17 -m udp --dport 53:54 -j ACCEPT", "-I ufw-before-input -j cargoship_input",
			"--ctstate DNAT --ctorigdst 10.42.0.0/16 -j DROP", "-A cargoship_forward -p 17 -m conntrack --ctstate DNAT --ctorigdstport 53:54 -j ACCEPT",
			"-A cargoship_forward -d 10.42.0.0/16 -j DROP",
		}, "2001:"},
		{ufw{}, "before6.rules", []string{"-s 2001:db8::/64 -j ACCEPT", "--icmpv6-type 135 -j RETURN", "-s 2001:db8:1::/48 -p 132 -j REJECT", "--dport 53:54",
			"-I ufw6-before-input"}, "203."},
		{firewalld{}, "cargoship_in.xml", []string{
			`<rule priority="-4" family="ipv6"><source address="2001:db8::/64"/><accept/>`,
			`<rule priority="-3" family="ipv4"><source address="203.0.113.1/32"/><drop/>`,
			`<rule priority="-2" family="ipv6"><source address="2001:db8:1::/48"/><protocol value="132"/><reject/>`,
			`<rule priority="-1"><port port="53-54" protocol="udp"/><accept/>`,
		}, "destination"},
	} {
		t.Run(c.backend.name()+" "+c.file, func(t *testing.T) {
			text := c.backend.render(p, s)[c.file]
			rest, found := text, false
			for _, want := range c.inOrder {
				if _, rest, found = strings.Cut(rest, want); !found {
					t.Fatalf("%q is missing or out of order in:\n%s", want, text)
				}
			}
			if strings.Contains(text, c.absent) {
				t.Errorf("%q is in:\n%s", c.absent, text)
			}
		})
	}
}

func TestAStoppedFirewallKeepsItsRules(t *testing.T) {
	if got := parseSurvey("dormant ufw\nrunning firewalld").managed(); !slices.Equal(got, []backend{ufw{}, firewalld{}}) {
		t.Errorf("managed are %#v", got)
	}
}

func TestEveryScriptIsSentToTheHost(t *testing.T) {
	files, _ := fs.Glob(scripts, "*.sh")
	for _, name := range files {
		if !strings.Contains(program()+Task().Actions(), script(name)) {
			t.Errorf("%s is in no script that a host runs", name)
		}
	}
	if script("firewalld.py") == "" || len(files) == 0 {
		t.Error("a script is missing")
	}
}
