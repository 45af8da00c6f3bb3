package kubeadm

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"terraform-provider-cargoship/internal/bundle"
	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/distro"
	"terraform-provider-cargoship/internal/problem"
	"terraform-provider-cargoship/internal/yamldoc"
)

var update = flag.Bool("update", false, "rewrite the golden files")

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func testNode(t *testing.T, role cluster.Role, clusterConfig, hostConfig string) distro.Node {
	parse := func(text string) yamldoc.Map {
		m, err := yamldoc.Parse([]byte(text))
		must(t, err)
		return m
	}
	return distro.Node{
		Name: "n1", Address: "127.0.1.1", Version: cluster.Version{Major: 1, Minor: 33, Patch: 4},
		Spec: &cluster.Spec{LoadBalancer: "::1", TLSSAN: []string{"api.test"}, EngineConfig: parse(clusterConfig)},
		Host: cluster.Host{Role: role, Settings: cluster.Settings{EngineConfig: parse(hostConfig), Taints: []cluster.Taint{{Key: "a", Effect: "NoExecute"}}}},
		Package: &bundle.Package{Images: []string{"registry.test/k8s/kube-apiserver:v1.33.4", "registry.test/k8s/pause:3.10"}, Engine: bundle.Engine{
			Config: parse("networking: {dnsDomain: packaged, podSubnet: 10.244.0.0/16}"), Kubelet: parse("{maxPods: 1, failSwapOn: false}"),
			Audit: parse("rules: [{level: Metadata}]"), PodSecurity: parse("plugins: [{name: PodSecurity}]"),
		}},
	}
}

func TestRenderedFilesMatchTheGoldenOnes(t *testing.T) {
	for _, role := range []cluster.Role{cluster.Controller, cluster.Worker} {
		n := testNode(t, role, "{networking: {dnsDomain: declared}, kubelet: {maxPods: 2}}", "kubelet: {maxPods: 3}")
		files, err := Distro{}.Render(n)
		must(t, err)
		got, err := yamldoc.Marshal(joinConfiguration(n))
		must(t, err)
		for _, f := range files {
			got = fmt.Appendf(got, "==> %s %o\n%s", f.Path, f.Mode, f.Content)
		}
		golden := "testdata/" + string(role) + ".golden"
		if *update {
			must(t, os.WriteFile(golden, got, 0o644))
		}
		want, err := os.ReadFile(golden)
		must(t, err)
		if string(got) != string(want) {
			t.Errorf("%s differs; if that is meant, run with -update:\n%s", golden, got)
		}
	}
}

func TestUnusableEngineConfigurationIsRefused(t *testing.T) {
	for _, c := range [][3]string{
		{"controlPlaneEndpoint: a", "{}", "comes from load_balancer"},
		{"etcd: {external: {}}", "{}", "etcd.external"},
		{"certificatesDir: /pki", "{}", "certificatesDir"},
		{"scheduler: {extraArgs: {v: 2}}", "{}", `scheduler.extraArgs must be a list. Write it as [{name: v`},
		{"scheduler: {extraArgs: [{name: --v, value: 2}]}", "{}", "without dashes"},
		{"kubelet: {maxPods: lots}", "{}", "kubelet.maxPods must be a whole number"},
		{"{}", "kubelet: {maxpods: 1}", `"kubelet.maxpods" is not a known key of kubeadm; the nearest is "maxPods"`},
		{"apiServer: {extraVolumes: [{name: a, hostpath: /a}]}", "{}", `"apiServer.extraVolumes[].hostpath" is not a known key`},
		{"kubelet: {shutdownGracePeriod: 30}", "{}", "must be a duration"},
		{"kubelet: 3", "{}", "must be a mapping"},
		{"{}", "networking: {}", "cannot be set on a host"},
	} {
		if refusals := problem.Of((Distro{}).Check(testNode(t, cluster.Controller, c[0], c[1])).Err(), nil); !strings.Contains(refusals.Error(), c[2]) {
			t.Errorf("%v: %v", c, refusals)
		}
	}
}

func TestValuesAreWrittenInTheTypesOfTheirKeys(t *testing.T) {
	n := testNode(t, cluster.Controller, `{scheduler: {extraArgs: [{name: v, value: 2}]}, kubelet: {maxPods: "120", failSwapOn: no, kubeReserved: {cpu: 1}}}`, "{}")
	must(t, Distro{}.Check(n).Err())
	kubelet := kubeletConfiguration(n, nil)
	got := []any{kubelet["maxPods"], kubelet["failSwapOn"], field[any](kubelet, "kubeReserved.cpu"), extraArgs(clusterConfiguration(n), "scheduler")[0].Value}
	if want := []any{120, false, "1", "2"}; !slices.Equal(got, want) {
		t.Errorf("got %#v, want %#v", got, want)
	}
}

func TestAKeyIsNotRefusedForBeingNewOrThePackages(t *testing.T) {
	newer, packaged := testNode(t, cluster.Controller, "kubelet: {warpDrive: true}", "{}"), testNode(t, cluster.Controller, "{}", "{}")
	newer.Version.Minor, packaged.Package.Engine.Kubelet["warpDrive"] = knownMinor+1, true
	for _, n := range []distro.Node{newer, packaged} {
		if found := (Distro{}).Check(n); found.Err() != nil || !strings.Contains(found.Error(), "kubelet.warpDrive") {
			t.Errorf("want only a warning, got %v", found)
		}
	}
}
