package kubeadm

import (
	"fmt"
	"strings"
	"testing"

	"terraform-provider-cargoship/internal/bundle"
	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/distro"
	"terraform-provider-cargoship/internal/problem"
	"terraform-provider-cargoship/internal/survey"
	"terraform-provider-cargoship/internal/yamldoc"
)

const storedV1beta3 = `
apiVersion: kubeadm.k8s.io/v1beta3
kind: ClusterConfiguration
kubernetesVersion: v1.33.4
controlPlaneEndpoint: api.test:6443
networking: {serviceSubnet: 10.77.0.0/16}
apiServer: {timeoutForControlPlane: 4m0s, certSANs: [old.test], extraArgs: {event-ttl: 2h, v: "2"}}
---
{apiVersion: kubelet.config.k8s.io/v1beta1, kind: KubeletConfiguration, syncFrequency: 1m0s}
`

// adoptedNode is a controller that plain kubeadm has made.
func adoptedNode(t *testing.T, declared string) distro.Node {
	config, err := yamldoc.Parse([]byte(declared))
	if err != nil {
		t.Fatal(err)
	}
	const unit, version = "/lib/systemd/system/kubelet.service", 33
	v := cluster.Version{Major: 1, Minor: version, Patch: 4}
	return distro.Node{
		Spec: &cluster.Spec{LoadBalancer: "api.test", EngineConfig: config}, Host: cluster.Host{Key: "c1", Role: cluster.Controller},
		Name: "c1", Address: "10.0.0.1", Package: &bundle.Package{}, Version: v,
		Facts: &survey.Host{
			Engine: survey.Engine{Joined: true, Version: v, Stored: []byte(storedV1beta3), UnitFiles: []string{unit}},
			Files: map[string]survey.File{
				unit: {Content: []byte("[Service]\nEnvironment=\"" + kubeletFlags + "=--node-labels=a=b --hostname-override=c1\"\n" +
					"ExecStart=/kubelet --max-pods=50\n")},
				kubeletFile: {Content: []byte("{apiVersion: kubelet.config.k8s.io/v1beta1, kind: KubeletConfiguration, syncFrequency: 1m0s, podPidsLimit: 9}")},
			},
		},
	}
}

func TestDeclaredSettingsGoOverTheOriginalOnes(t *testing.T) {
	n := adoptedNode(t, `apiServer: {certSANs: [new.test], extraArgs: [{name: v, value: "4"}]}`)
	got, _ := yamldoc.Marshal(clusterConfiguration(n))
	const want = `{apiVersion: kubeadm.k8s.io/v1beta4, kind: ClusterConfiguration, kubernetesVersion: v1.33.4, controlPlaneEndpoint: "api.test:6443",
  networking: {serviceSubnet: 10.77.0.0/16}, apiServer: {certSANs: [old.test, new.test], extraArgs: [{name: event-ttl, value: 2h}, {name: v, value: "4"}]}}`
	if !yamldoc.Equal(got, []byte(want)) {
		t.Errorf("got %s", got)
	}
	if args := fmt.Sprint(initConfiguration(n).NodeRegistration.KubeletExtraArgs); args != "[{node-labels a=b}]" {
		t.Errorf("the kubelet's flags become %s", args)
	}
}

func TestRestatedSettingsAreInEffect(t *testing.T) {
	for declared, changed := range map[string]string{
		`{kubelet: {syncFrequency: 60s}, apiServer: {extraArgs: [{name: v, value: "2"}]}}`: "",
		"kubelet: {podPidsLimit: 10}": kubeletPatch + adoptedConfigFile,
	} {
		files, err := Distro{}.Render(adoptedNode(t, declared))
		got := ""
		for _, f := range files {
			if f.Before != nil && !yamldoc.Equal(f.Before, f.Content) {
				got += f.Path
			}
		}
		if err != nil || got != changed {
			t.Errorf("%s changes %q (%v), want %q", declared, got, err, changed)
		}
	}
}

func TestWhatCannotBeKeptIsRefused(t *testing.T) {
	for want, change := range map[string]func(*distro.Node){
		"kubelet.maxPods would have no effect": func(n *distro.Node) { n.Spec.EngineConfig = yamldoc.Map{kubeletKey: yamldoc.Map{"maxPods": 60}} },
		`controlPlaneEndpoint is "api.test`:    func(n *distro.Node) { n.Spec.LoadBalancer = "other.test" },
		"kubeadm-config could not be read":     func(n *distro.Node) { n.Facts.Engine.Stored = nil },
		"runs with --oidc-client-id, which": func(n *distro.Node) {
			n.Facts.Files[etc+"/manifests/kube-apiserver.yaml"] = survey.File{
				Content: []byte("spec: {containers: [{command: [kube-apiserver, --v=2, --secure-port=6443, --oidc-client-id=x]}]}"),
			}
		},
		"has the volume edited, which": func(n *distro.Node) {
			n.Spec.EngineConfig = yamldoc.Map{"apiServer": yamldoc.Map{"extraVolumes": []any{yamldoc.Map{"name": "declared"}}}}
			n.Facts.Files[etc+"/manifests/kube-apiserver.yaml"] = survey.File{
				Content: []byte("spec: {volumes: [{name: k8s-certs}, {name: declared}, {name: edited}]}"),
			}
		},
		"network plugin of /kube-flannel.yml": func(n *distro.Node) {
			n.Package.Manifests, n.Facts.Engine.Networks = []string{"/kube-flannel.yml"}, []string{"/etc/cni/net.d/10-calico.conflist"}
		},
		"certificate names by.hand, which": func(n *distro.Node) {
			n.Facts.Engine.ServingNames = []string{"c1", "kubernetes.default.svc", "api.test", "old.test", "by.hand"}
		},
		"container runtime is unix:///run/crio/crio.sock": func(n *distro.Node) {
			n.Facts.Files[kubeletFile] = survey.File{Content: []byte("containerRuntimeEndpoint: unix:///run/crio/crio.sock")}
		},
	} {
		n := adoptedNode(t, "")
		change(&n)
		if refusals := problem.Of((Distro{}).Check(n).Err(), nil); len(refusals) != 1 || !strings.Contains(refusals.Error(), want) {
			t.Errorf("got %q, want %q", refusals.Error(), want)
		}
	}
}
