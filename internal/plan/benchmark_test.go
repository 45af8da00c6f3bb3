package plan_test

import (
	"fmt"
	"slices"
	"testing"

	"terraform-provider-cargoship/internal/distro"
	"terraform-provider-cargoship/internal/distro/kubeadm"
	"terraform-provider-cargoship/internal/distro/rancher"
	"terraform-provider-cargoship/internal/plan"
	"terraform-provider-cargoship/internal/prepare"
	"terraform-provider-cargoship/internal/prepare/fapolicyd"
	"terraform-provider-cargoship/internal/prepare/firewall"
	"terraform-provider-cargoship/internal/prepare/selinux"
	"terraform-provider-cargoship/internal/record"
	"terraform-provider-cargoship/internal/step"
	"terraform-provider-cargoship/internal/survey"
)

// fleet is a settled cluster with a package of some twenty files, whose hosts files and firewalls each list every host.
func fleet(b *testing.B, d distro.Distro, size int) (w *world, input func() plan.Input) {
	w = runningOf(b, d)
	w.extras = 20
	w.usePackage("1.33.4")
	w.add("c1", "c2", "c3")
	w.join("c1", "c2", "c3")
	var workers []string
	for len(w.spec.Hosts)+len(workers) < size {
		workers = append(workers, fmt.Sprint("w", len(workers)))
	}
	w.add(workers...)
	w.install(workers...)
	for _, key := range workers {
		w.enrol(w.machine(key))
	}
	w.remember(true)
	w.spec.ModifyHosts, w.spec.ModifyFirewall = true, true
	for _, m := range w.machines {
		m.Reports = map[string]survey.Report{"firewall": {Text: "running nftables\n"}}
	}
	input = func() plan.Input {
		in := w.input()
		in.Tasks = []prepare.Task{prepare.Kernel(), prepare.Environment(), prepare.Account(), selinux.Task(), fapolicyd.Task(), prepare.HostsFile(), firewall.Task()}
		return in
	}
	p, err := attempt(input())
	if err != nil {
		b.Fatal(err)
	}
	for _, h := range p.Fleet.Hosts {
		for _, done := range h.Preparing {
			h.Record().Prepared = append(h.Record().Prepared, record.Preparation{Task: done.Name, Digest: done.Digest})
		}
		if !slices.ContainsFunc(h.Preparing, func(p step.Task) bool { return p.Name == "firewall" }) {
			b.Fatalf("the firewall of %s is not managed", h.Key)
		}
	}
	return w, input
}

func BenchmarkThousandHosts(b *testing.B) {
	const size = 1000
	for _, d := range []distro.Distro{rancher.K3s(), kubeadm.Distro{}} {
		w, input := fleet(b, d, size)
		measure := func(name string, changed int) {
			in := input()
			b.Run(d.Name()+"/"+name, func(b *testing.B) {
				for b.Loop() {
					p, err := attempt(in)
					if err != nil || len(p.Changes()) != changed {
						b.Fatalf("%d hosts change, want %d; error: %v", len(p.Changes()), changed, err)
					}
				}
			})
		}
		measure("settled", 0)
		w.usePackage("1.34.3")
		measure("upgrade", size)
	}
}
