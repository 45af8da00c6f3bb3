package plan_test

import (
	"fmt"
	"path"
	"testing"

	"terraform-provider-cargoship/internal/bundle"
	"terraform-provider-cargoship/internal/plan"
	"terraform-provider-cargoship/internal/record"
)

// carrying gives the package these files, of which those that end in .yaml are manifests.
func carrying(files ...string) func(*world) {
	return func(w *world) {
		w.carried = files
		w.usePackage("1.33.4")
	}
}

func (w *world) carry(def *bundle.Definition) (entries []bundle.Entry) {
	config := &def.Spec.Config
	for _, file := range w.carried {
		entries = append(entries, bundle.NewEntry(fmt.Sprintf("files/%d/%s", len(config.Files), path.Base(file)), []byte(file)))
		config.Files = append(config.Files, bundle.FileSpec{Target: file})
		if path.Ext(file) == ".yaml" {
			config.Manifests = append(config.Manifests, file)
		}
	}
	return entries
}

func TestAPackageCannotChangeKubeadmsNetworkPlugin(t *testing.T) {
	const flannel, calico, bridge = "/cni/kube-flannel.yaml", "/cni/calico.yaml", "/etc/cni/net.d/10-bridge.conflist"
	for _, c := range []struct {
		name     string
		was, now []string
		refusal  string
	}{
		{"swapped", []string{flannel}, []string{calico}, "set up with " + flannel},
		{"dropped", []string{flannel}, nil, "set up with " + flannel},
		{"a second", []string{flannel}, []string{flannel, calico}, "brings the network plugin of " + calico},
		{"a plain bridge swapped", []string{bridge}, []string{"/etc/cni/net.d/10-calico.conflist"}, "set up with " + bridge},
		{"the first", nil, []string{calico}, ""},
		{"renamed", []string{flannel}, []string{"/cni/flannel-0.27.yaml"}, ""},
		{"a plugin that chains", []string{flannel}, []string{flannel, "/etc/cni/net.d/00-multus.conf"}, ""},
		{"that one dropped", []string{flannel, "/etc/cni/net.d/00-multus.conf"}, []string{flannel}, ""},
		{"another manifest dropped", []string{flannel, "/apps/web.yaml"}, []string{flannel}, ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			w := threeRunning(t)
			carrying(c.was...)(w)
			p := w.plan()
			says(t, "the first package", w.run(p, len(p.Steps())), "")
			applied := w.applied()
			carrying(c.now...)(w)
			_, err := attempt(w.input())
			says(t, "live", err, c.refusal)
			_, err = attempt(plan.InManifestMode(w.input(), applied))
			says(t, "without the hosts", err, c.refusal)
		})
	}
}

func TestAPluginThatWeDidNotPlaceCountsToo(t *testing.T) {
	const flannel = "/cni/kube-flannel.yaml"
	w := threeRunning(t)
	w.machine("c1").Engine.Networks = []string{"/etc/cni/net.d/10-calico.conflist"}
	carrying(flannel)(w)
	_, err := attempt(w.input())
	says(t, "a new file", err, "brings the network plugin of "+flannel)

	w.machine("c1").Record.Files = append(w.machine("c1").Record.Files, record.File{Kind: record.KindFile, Path: flannel})
	_, err = attempt(w.input())
	says(t, "one that was placed, and has yet to be applied", err, "")
}
