// Package engine observes hosts, plans what they need, and runs that plan.
// Creating, updating, resuming and repairing a cluster are the same call.
package engine

import (
	"fmt"

	"terraform-provider-cargoship/internal/distro/rancher"

	"terraform-provider-cargoship/internal/distro"
	"terraform-provider-cargoship/internal/distro/kubeadm"
	"terraform-provider-cargoship/internal/facts"
	"terraform-provider-cargoship/internal/phase"
	"terraform-provider-cargoship/internal/remote"
)

// Engine holds the settings that all clusters of a provider share. It keeps
// nothing between calls, so one can drive several clusters at once.
type Engine struct {
	SSH remote.Options
	// Concurrency bounds the hosts contacted at once; 0 does not.
	Concurrency int
}

// distros are in the order in which a probe looks for them.
func distros() []distro.Distro {
	return []distro.Distro{rancher.K3s(), rancher.RKE2(), kubeadm.Distro{}}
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

func prober() facts.Prober {
	var detectors []facts.Detector
	for _, d := range distros() {
		detectors = append(detectors, d)
	}
	p := facts.NewProber(detectors...)
	for _, task := range tasks() {
		p = p.With(task)
	}
	return p
}

// withDistro picks the package's engine, or else the one that the cluster runs.
func withDistro(in phase.Input) (phase.Input, error) {
	in.Tasks = tasks()
	name := in.Memory.Distro
	if in.Package != nil {
		name = in.Package.Distro
	}
	if in.Distro = distroNamed(name); in.Distro == nil && name != "" {
		return in, fmt.Errorf("this release cannot run engines of type %q", name)
	}
	return in, nil
}

// Plan works out what an apply would do, with no I/O. A refusal is a
// cluster.Problems, and comes with a plan that holds the warnings.
func Plan(in phase.Input) (*phase.Plan, error) {
	in, err := withDistro(in)
	if err != nil {
		return &phase.Plan{}, err
	}
	return phase.Apply(in)
}

func (e Engine) limit() int {
	if e.Concurrency <= 0 {
		return -1
	}
	return e.Concurrency
}
