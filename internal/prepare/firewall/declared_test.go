package firewall

import (
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/prepare"
	"terraform-provider-cargoship/internal/record"
)

// configured is the host for which testdata/v0.1.0 was rendered, with another report.
func configured(report string) prepare.Target {
	t := target(report,
		cluster.Rule{Name: "no guests", Action: cluster.Deny, Direction: cluster.In, Source: addresses("203.0.113.1-203.0.113.3")},
		cluster.Rule{Name: "a -s b accept", Action: cluster.Deny, Direction: cluster.In, Protocol: "udp", Ports: ports(53, 54)},
		cluster.Rule{Action: cluster.Reject, Direction: cluster.Out, Protocol: "sctp", Destination: addresses("2001:db8:1::/48")},
		cluster.Rule{Action: cluster.Allow, Direction: cluster.In, Source: addresses("198.51.100.0/24")},
		cluster.Rule{Action: cluster.Allow, Direction: cluster.Forward, Destination: addresses("10.42.7.0/24"), Ingress: "dmz", Egress: "ANY"},
	)
	t.Host.Ports = []cluster.Port{{Ports: ports(443, 443), Protocol: "tcp"}}
	t.Needs.Open("6443")
	t.Facts.Record = &record.Record{Prepared: []record.Preparation{{Task: "firewall"}}}
	return t
}

func prefixed(kind, text string) (report string) {
	for line := range strings.Lines(text) {
		report += kind + " " + strings.TrimSpace(line) + "\n"
	}
	return report
}

// reports are what the probe says of the configured host, by what wrote its rules.
func reports(t *testing.T) map[string]string {
	out := map[string]string{"declared": prefixed("declared", changeOf(configured("")).marshal())}
	files, _ := filepath.Glob("testdata/v0.1.0/*/*")
	for _, file := range files {
		text, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		out["v0.1.0 "+filepath.Base(filepath.Dir(file))] += "rendered-file " + filepath.Base(file) + "\n" + prefixed("rendered", string(text))
	}
	if len(out) != 1+len(backends()) {
		t.Fatalf("the files are %v", files)
	}
	return out
}

func TestWhatAHostWasGivenIsRecovered(t *testing.T) {
	for name, report := range reports(t) {
		t.Run(name, func(t *testing.T) {
			host := configured(report)
			want, got := changeOf(host).Declared, Recover(host.Facts, host.Peers.Addresses, host.Needs.Ports)
			parts := func(rules []cluster.Rule) map[cluster.Rule]bool {
				all := map[cluster.Rule]bool{}
				for i, r := range rules {
					if slices.ContainsFunc(rules[:i], r.Same) {
						t.Errorf("a configuration cannot have %+v twice", r)
					}
					for _, part := range partsOf(r) {
						all[part] = true
					}
				}
				return all
			}
			if !reflect.DeepEqual(parts(got.Rules), parts(want.Rules)) || name == "declared" && !slices.Equal(got.Rules, want.Rules) {
				t.Errorf("the rules are %+v", got.Rules)
			}
			if got.Rules, want.Rules = nil, nil; !reflect.DeepEqual(got, want) {
				t.Errorf("got %+v, want %+v", got, want)
			}
		})
	}
}

func TestWhatAConfigurationLeavesOutIsCounted(t *testing.T) {
	for name, report := range reports(t) {
		for _, c := range []struct {
			edit func(*prepare.Target)
			want string
		}{
			{func(*prepare.Target) {}, ""},
			{func(t *prepare.Target) { t.Host.Rules[0].Name = "renamed"; slices.Reverse(t.Host.Rules) }, ""},
			{func(t *prepare.Target) {
				t.Host.Ports = append(t.Host.Ports, cluster.Port{Ports: ports(80, 80), Protocol: "tcp"})
			}, ""},
			{func(t *prepare.Target) { t.Host.Ports = nil }, "1 of its ports"},
			{func(t *prepare.Target) { t.Host.Rules = t.Host.Rules[:3] }, "2 of its firewall_rules"},
			{func(t *prepare.Target) { t.Host.Rules[1].Action = cluster.Allow }, "1 of its firewall_rules"},
			{func(t *prepare.Target) { t.Spec = &cluster.Spec{} }, "modify_firewall, 1 of its trusted_sources"},
		} {
			host := configured(report)
			c.edit(&host)
			if got := Forgotten(host); got != c.want {
				t.Errorf("%s: got %q, want %q", name, got, c.want)
			}
		}
	}
}

func TestWithoutAPackageTheRangesComeFromTheHost(t *testing.T) {
	for name, report := range reports(t) {
		host := configured(report)
		want := Task().Plan(host).Digest
		host.Package, host.Needs.Ranges = nil, []cluster.Addresses{addresses("10.99.0.0/16")}
		if need := Task().Plan(host); need.Unknown || need.Digest != want {
			t.Errorf("%s: %+v, want the digest %s", name, need, want)
		}
	}
}

func TestAHostThatAdmitsAllNodePortsIsToldThatTheyClose(t *testing.T) {
	for name, report := range reports(t) {
		if warned := len(Task().Plan(configured("running nftables\n"+report)).Problems.Warnings()) > 0; warned == (name == "declared") {
			t.Errorf("%s: warned is %v", name, warned)
		}
	}
}

func TestAPlanQuotesNoValueOfTheConfiguration(t *testing.T) {
	for _, report := range []string{"running ufw\nlacks-nft", "running firewalld", "running nftables", ""} {
		host := target(report+"\nlogin 198.51.100.7 40000 192.0.2.11 22\n",
			cluster.Rule{Action: cluster.Deny, Direction: cluster.Forward, Ingress: "hidden-interface", Egress: "hidden-interface"},
			cluster.Rule{Action: cluster.Deny, Direction: cluster.In, Source: addresses("198.51.0.0/16"), Protocol: "tcp", Ports: ports(20, 7777)},
		)
		for _, name := range []string{"", "hidden name"} {
			host.Host.Rules[1].Name = name
			need := Task().Plan(host)
			said := need.Note + need.Problems.Error()
			for _, value := range []string{"hidden", "198.51.0.0", "7777", "2001:db8"} {
				if strings.Contains(said, value) || !strings.Contains(said, "rule 2 of") {
					t.Errorf("%q is in, or the rule's place is not in: %s", value, said)
				}
			}
		}
	}
}
