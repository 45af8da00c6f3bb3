package engine

import (
	"terraform-provider-cargoship/internal/collection"
	"terraform-provider-cargoship/internal/distro"
	"terraform-provider-cargoship/internal/distro/kubeadm"
	"terraform-provider-cargoship/internal/distro/rancher"
	"terraform-provider-cargoship/internal/prepare"
	"terraform-provider-cargoship/internal/prepare/fapolicyd"
	"terraform-provider-cargoship/internal/prepare/firewall"
	"terraform-provider-cargoship/internal/prepare/selinux"
	"terraform-provider-cargoship/internal/problem"
	"terraform-provider-cargoship/internal/survey"
)

// distros are in the order in which a probe looks for them.
func distros() []distro.Distro {
	return []distro.Distro{rancher.K3s(), rancher.RKE2(), kubeadm.Distro{}}
}

// tasks are in the order of applying, and are undone backwards.
func tasks() []prepare.Task {
	return []prepare.Task{
		prepare.Kernel(),
		prepare.Environment(),
		prepare.Account(),
		prepare.NetworkManager(),
		selinux.Task(),
		fapolicyd.Task(),
		prepare.HostsFile(),
		firewall.Task(),
		prepare.VirtualIP(),
	}
}

// distroNamed is nil for a name that no engine has.
func distroNamed(name string) distro.Distro {
	for _, d := range distros() {
		if d.Name() == name {
			return d
		}
	}
	return nil
}

func unknownEngine(name string) problem.Problem {
	return problem.UnknownEngine.New("This release cannot run engines of type %q.", name)
}

func prober() survey.Prober {
	p := survey.NewProber(collection.Map(distros(), func(d distro.Distro) survey.Detector { return d })...)
	for _, task := range tasks() {
		p = p.With(task)
	}
	return p
}
