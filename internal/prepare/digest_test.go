package prepare_test

import (
	"net/netip"
	"testing"

	"terraform-provider-cargoship/internal/bundle"
	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/prepare"
	"terraform-provider-cargoship/internal/prepare/fapolicyd"
	"terraform-provider-cargoship/internal/prepare/firewall"
	"terraform-provider-cargoship/internal/prepare/selinux"
)

func TestDigestsAreWhatHostsHaveRecorded(t *testing.T) {
	var target prepare.Target
	target.Spec, target.Package = &cluster.Spec{ModifyHosts: true, ModifyFirewall: true}, &bundle.Package{}
	target.Peers = prepare.NewPeers(map[string]netip.Addr{"c1.test": netip.MustParseAddr("192.0.2.11"), "w1": netip.MustParseAddr("2001:db8::1")})
	target.Host.Environment = map[string]string{"B": "2", "A": "1"}
	target.Host.Rules = []cluster.Rule{{Name: "no guests", Action: cluster.Deny, Direction: cluster.Forward, Ingress: "dmz", Egress: "ANY"}}
	target.Needs.Modules, target.Needs.Sysctl = []string{"overlay"}, map[string]string{"net.ipv4.ip_forward": "1"}
	target.Needs.Open("6443")
	target.Needs.AddRanges("10.42.0.0/16")
	spec := &target.Package.Definition.Spec
	spec.Type, spec.Config.OS.Fapolicyd, spec.Config.OS.Kernel = "k3s", "allow perm=any all : all", []string{"dummy"}
	spec.Config.OS.Sysctl = map[string]string{"vm/max_map_count": "262144"}
	booleans := map[string]bundle.Flag{"b": true, "a": false}
	for _, c := range []struct {
		task   prepare.Task
		policy bundle.SELinux
		want   string
	}{
		{task: prepare.Kernel(), want: "401649f69fc0d520"},
		{task: prepare.HostsFile(), want: "dda507de01ada151"},
		{task: prepare.Environment(), want: "b58c526714a8c337"},
		{task: firewall.Task(), want: "95fa8579d662a7eb"},
		{task: fapolicyd.Task(), want: "f6837167a69e3e02"},
		{selinux.Task(), bundle.SELinux{Booleans: booleans}, "5868541372a8c4ee"},
		{selinux.Task(), bundle.SELinux{Booleans: booleans, Modules: []bundle.SELinuxModule{}}, "1a9dac2a1eb8db1f"},
		{selinux.Task(), bundle.SELinux{
			Modules:      []bundle.SELinuxModule{{Name: "a", CIL: "(filecon \"/é\" any ())\n"}, {Name: "b", Priority: 300}},
			FileContexts: []bundle.SELinuxContext{{Path: "/a(/.*)?", Type: "a_t"}, {Path: "/b", Type: "b_t", FileType: "dir"}},
		}, "7e5be30394bd3189"},
	} {
		spec.Config.OS.SELinux = c.policy
		if got := c.task.Plan(target).Digest; got != c.want {
			t.Errorf("%s: got %s, want %s", c.task.Name(), got, c.want)
		}
	}
}
