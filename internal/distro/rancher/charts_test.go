package rancher

import (
	"strings"
	"testing"

	"terraform-provider-cargoship/internal/bundle"
	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/survey"
)

func TestTakeOverKnowsAChartAsTheCLIWritesIt(t *testing.T) {
	n := node(t, cluster.Controller, "")
	n.Facts.Engine.Joined = true
	n.Package.AddOns = []bundle.AddOn{{Chart: "app", Tarball: []byte("tarball"), CreateNamespace: true, TargetNamespace: "apps", Values: "host: lb\n"}}
	const want = "---\napiVersion: helm.cattle.io/v1\nkind: HelmChart\nmetadata:\n  name: app\n  namespace: kube-system\nspec:\n" +
		"  chartContent: dGFyYmFsbA==\n  createNamespace: true\n  targetNamespace: apps\n  valuesContent: |\n    host: lb\n"
	files, err := RKE2().Render(n)
	if chart := files[len(files)-1]; err != nil || string(chart.Plain) != want || !strings.Contains(string(chart.Content), "failurePolicy: abort") {
		t.Errorf("got %s and %s(%v)", chart.Plain, chart.Content, err)
	}
}

func TestWhatTheEngineWouldNeverRunIsRefused(t *testing.T) {
	for _, c := range []struct {
		declared string
		addOn    bundle.AddOn
		found    survey.Prerequisites
		brings   string
		want     string
	}{
		{addOn: bundle.AddOn{Chart: strings.Repeat("a", 50)}},
		{addOn: bundle.AddOn{Chart: strings.Repeat("a", 51)}, want: "a name of 51 characters"},
		{addOn: bundle.AddOn{Chart: "a", Values: strings.Repeat("#", 1<<20+1)}, want: "values of the chart a are over 1 MiB"},
		{declared: "cloud-provider-name: aws", want: "Set hostname"},
		{declared: "node-name-from-cloud-provider-metadata: true", want: "Set hostname"},
		{declared: "cloud-provider-name: external"},
		{declared: "service-cidr: fd00::/112", want: "cluster-cidr has IPv4, and service-cidr IPv6"},
		{found: survey.Prerequisites{NoIptables: true}, want: "Install iptables"},
		{found: survey.Prerequisites{NoIptables: true}, brings: "/p/iptables-nft-1.8.rpm"},
		{found: survey.Prerequisites{Enforcing: true, Policies: []string{"k3s"}}, want: "Install rke2-selinux"},
		{found: survey.Prerequisites{Enforcing: true, Policies: []string{"rke2"}}},
	} {
		n := node(t, cluster.Controller, c.declared)
		n.Package.AddOns, n.Facts.Prerequisites = []bundle.AddOn{c.addOn}, c.found
		n.Package.Definition.Spec.Config.OS.Files = []bundle.FileSpec{{Target: c.brings}}
		if got := RKE2().Check(n); (len(got) == 0) != (c.want == "") || !strings.Contains(got.Error(), c.want) {
			t.Errorf("got %q, want %q", got.Error(), c.want)
		}
	}
}
