//go:build lab

package acceptance

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"testing"

	"terraform-provider-cargoship/internal/bundle"
	"terraform-provider-cargoship/internal/record"
)

const (
	plainKubeadm = "kubeadm"
	k3sInstaller = "k3s-installer"
	rke2DropIns  = "rke2-drop-ins"
	k3sCLI       = "k3s-cli"

	// joinSecret is part of every token that a fixture is given.
	joinSecret = "5d2a91c07be34f68"
	// installerData is the data directory that k3s-installer.sh chooses.
	installerData = "/var/data/k3s"
	// builtPods is the max-pods of every fixture's kubelets.
	builtPods = "77"
)

// builtFlags reach the API server of every fixture, each time by another way.
var builtFlags = map[string]string{
	"event-ttl": "3h", "max-requests-inflight": "321", "service-cluster-ip-range": "10.77.0.0/16", "service-node-port-range": "20000-22767",
}

// fixture is a way to build a cluster of c1 and w1 without the provider.
type fixture struct {
	// name is also that of its script in testdata/import.
	name   string
	engine engine
	// data is the data directory of k3s or RKE2.
	data string
	// sections are files in testdata/import that its packages have as spec.config.engine.
	sections []string
	// target says where a file of the package goes before the script runs, or nothing to leave it out.
	target func(bundle.File) string
	id     func(*adoption, *testing.T) string
	// refused maps an engine_config to its refusal.
	refused map[string]string
	// gone must not exist on w1 after its removal.
	gone []string
}

// fixtures are those of the engines under test.
func fixtures() []fixture {
	all := []fixture{kubeadmFixture(), installerFixture(), dropInFixture(), cliFixture()}
	return slices.DeleteFunc(all, func(f fixture) bool {
		return !soak() && f.name != plainKubeadm || !slices.ContainsFunc(engines, func(e engine) bool { return e.distro == f.engine.distro })
	})
}

func sshID(format string) func(*adoption, *testing.T) string {
	return func(a *adoption, _ *testing.T) string { return fmt.Sprintf(format, a.address("c1")) }
}

func kubeadmFixture() fixture {
	return fixture{
		name: plainKubeadm, engine: kubeadm, id: sshID("ssh://%s"),
		target: func(f bundle.File) string {
			if f.Kind == record.KindImage {
				return "/var/images/" + path.Base(f.Target)
			}
			return f.Target
		},
		refused: map[string]string{
			"networking: {serviceSubnet: 10.96.0.0/12}": "cannot change",
			"kubelet: {maxPods: 90}":                    "would have no effect",
		},
		gone: []string{"/etc/kubernetes", "/var/lib/kubelet", "/usr/local/bin/kubelet", "/usr/local/bin/kubeadm"},
	}
}

func rancherFixture(name, product, data string) fixture {
	e := rancher(product)
	for i, dir := range e.busy {
		e.busy[i] = strings.Replace(dir, "/var/lib/rancher/"+product, data, 1)
	}
	return fixture{
		name: name, engine: e, data: data,
		target: func(f bundle.File) string { return f.Target },
		// This is the engine's default, so it is refused only if the fixture's own range was read.
		refused: map[string]string{"service-cidr: 10.43.0.0/16": "cannot change"},
		gone:    []string{"/etc/rancher/" + product, "/etc/rancher/node", data + "/agent", "/usr/local/bin/" + product},
	}
}

func installerFixture() fixture {
	f := rancherFixture(k3sInstaller, "k3s", installerData)
	f.id = sshID("ssh://root@%s:22")
	f.engine.units, f.engine.live.serverUnit = append(f.engine.units, "k3s"), "k3s"
	f.target = func(f bundle.File) string {
		if f.Kind == record.KindImage || path.Ext(f.Target) == ".service" {
			return ""
		}
		return f.Target
	}
	f.gone = append(f.gone, "/etc/systemd/system/k3s-agent.service.env",
		"/usr/local/bin/k3s-killall.sh", "/usr/local/bin/k3s-agent-uninstall.sh", "/usr/local/bin/kubectl")
	return f
}

func dropInFixture() fixture {
	f := rancherFixture(rke2DropIns, "rke2", "/var/lib/rancher/rke2")
	f.id, f.sections = sshID("ssh://ops@%s"), []string{"policies.yaml"}
	return f
}

func cliFixture() fixture {
	f := rancherFixture(k3sCLI, "k3s", "/var/lib/rancher/k3s")
	f.id, f.sections = (*adoption).saveInventory, []string{"policies.yaml", "cli-engine.yaml"}
	return f
}
