package rancher

import (
	"net/netip"
	"strings"
	"testing"

	"terraform-provider-cargoship/internal/bundle"
	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/distro"
	"terraform-provider-cargoship/internal/record"
	"terraform-provider-cargoship/internal/survey"
)

// cabled is a machine with its default route on eth0, and its private address on the given interface.
func cabled(private string) *survey.Host {
	return &survey.Host{DefaultInterface: "eth0", Addresses: []survey.Address{{Interface: private, IP: netip.MustParseAddr("10.0.0.1")}}}
}

// joinedAs is a member, which has its interface from us if told.
func joinedAs(private string, told bool) *survey.Host {
	h := cabled(private)
	h.Engine.Joined, h.Record = true, &record.Record{State: record.Joined}
	if told {
		h.Record.Files = []record.File{{Keys: []string{steeringKey}}}
	}
	return h
}

func TestPodTrafficFollowsThePrivateAddress(t *testing.T) {
	const theirs = "{apiVersion: helm.cattle.io/v1, kind: HelmChartConfig, metadata: {name: rke2-canal}, spec: {valuesContent: '%s'}}"
	manifest := func(values string) func(*distro.Node) {
		return func(n *distro.Node) {
			n.Spec.Manifests = map[string]string{"canal": strings.Replace(theirs, "%s", values, 1)}
		}
	}
	for _, c := range []struct {
		name         string
		d            Distro
		role         cluster.Role
		declared     string
		own, leader  *survey.Host
		edit         func(*distro.Node)
		file, result string
	}{
		{"one network", K3s(), cluster.Worker, "", cabled("eth0"), cabled("eth0"), nil, "", ""},
		{"two networks", K3s(), cluster.Worker, "", cabled("eth1"), cabled("eth0"), nil, "flannel-iface: eth1", ""},
		{"stated", K3s(), cluster.Worker, "flannel-iface: wg0", cabled("eth1"), cabled("eth1"), nil, "flannel-iface: wg0", ""},
		{"no flannel", K3s(), cluster.Controller, "flannel-backend: none", cabled("eth1"), cabled("eth1"), nil, "", ""},
		{"member keeps it", K3s(), cluster.Worker, "", joinedAs("eth0", true), nil, nil, "flannel-iface: eth0", ""},
		{"member is not moved", K3s(), cluster.Worker, "", joinedAs("eth1", false), nil, nil, "", "warned"},
		{"new host does as its cluster", K3s(), cluster.Worker, "", cabled("eth1"), joinedAs("eth1", false), nil, "", ""},

		{"one network", RKE2(), cluster.Controller, "", cabled("eth0"), cabled("eth0"), nil, "", ""},
		{"two networks", RKE2(), cluster.Controller, "", cabled("eth1"), cabled("eth1"), nil, "iface: eth1", ""},
		{"flannel", RKE2(), cluster.Controller, "cni: [multus, flannel]", cabled("eth1"), cabled("eth1"), nil, "--iface=eth1", ""},
		{"calico goes by address", RKE2(), cluster.Controller, "cni: calico", cabled("eth2"), cabled("eth1"), nil, "nodeAddressAutodetectionV4", ""},
		{"cilium needs nothing", RKE2(), cluster.Controller, "cni: cilium", cabled("eth1"), cabled("eth1"), nil, "", ""},
		{"another name", RKE2(), cluster.Worker, "", cabled("eth2"), cabled("eth1"), nil, "", "refused"},
		{"only a worker has two", RKE2(), cluster.Worker, "", cabled("eth1"), joinedAs("eth0", false), nil, "", "refused"},
		{"only the controllers have two", RKE2(), cluster.Worker, "", cabled("eth0"), joinedAs("eth1", true), nil, "", "refused"},
		{"member is not moved", RKE2(), cluster.Controller, "", joinedAs("eth1", false), joinedAs("eth1", false), nil, "", "warned"},
		{"their override lacks it", RKE2(), cluster.Controller, "", cabled("eth1"), cabled("eth1"), manifest("a: b"), "", "refused"},
		{"their override has it", RKE2(), cluster.Controller, "", cabled("eth1"), cabled("eth2"), manifest("flannel: {regexIface: x}"), "", ""},
		{"the package's values stay", RKE2(), cluster.Controller, "", cabled("eth1"), cabled("eth1"), func(n *distro.Node) {
			n.Package.AddOns = []bundle.AddOn{{Chart: "rke2-canal", Override: true, Values: "flannel: {backend: wireguard}"}}
		}, "backend: wireguard\n      iface: eth1", ""},
	} {
		t.Run(c.d.product+": "+c.name, func(t *testing.T) {
			n := node(t, c.role, c.declared)
			if n.Facts, n.Leader, n.LeaderAddress = c.own, c.leader, n.Address; c.edit != nil {
				c.edit(&n)
			}
			files, err := c.d.Render(n)
			var text, result string
			for _, f := range files {
				text += string(f.Content)
			}
			if steered := strings.Contains(text, "iface") || strings.Contains(text, "Autodetection"); err != nil || steered != (c.file != "") || !strings.Contains(text, c.file) {
				t.Errorf("got %s(%v), want %q", text, err, c.file)
			}
			for _, p := range c.d.checkInterface(n) {
				result = map[bool]string{false: "refused", true: "warned"}[p.Warning]
			}
			if result != c.result {
				t.Errorf("got %q, want %q: %v", result, c.result, c.d.checkInterface(n))
			}
		})
	}
}
