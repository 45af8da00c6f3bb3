//go:build linux

package main

import (
	"fmt"
	"time"

	"terraform-provider-cargoship/internal/remote"
	"terraform-provider-cargoship/lab"
)

const (
	fleetSize = 100
	fewHosts  = 10
	roundTrip = 100 * time.Millisecond
)

// measureFleet builds a cluster of the k3s stand-in, since this many real
// kubelets would leave the machine no time for anything else.
func measureFleet(b *bench) error {
	pkg, err := lab.Package(b.ctx, "k3s", "old")
	if err != nil {
		return err
	}
	few := map[string]lab.Host{"c1": b.lab.Hosts["c1"]}
	for i := 1; i < fewHosts; i++ {
		few[fmt.Sprint("w", i)] = b.lab.Hosts[fmt.Sprint("w", i)]
	}
	w, err := b.workspace("fleet", pkg, few)
	if err != nil {
		return err
	}
	say("creating a cluster of %d hosts", fewHosts)
	if err := finish(w.apply()); err != nil {
		return err
	}
	small, err := medians(rounds, w.emptyPlan())
	if err != nil {
		return err
	}
	if err := w.measureRoundTrips(fewHosts); err != nil {
		return err
	}

	say("growing it to %d", fleetSize)
	if err := w.configure(pkg, b.lab.Hosts); err != nil {
		return err
	}
	if err := b.measureMemory("apply, 100 hosts", w.apply()); err != nil {
		return err
	}
	if err := b.measureMemory("plan, 100 hosts", w.command("plan", "-detailed-exitcode")); err != nil {
		return err
	}
	if err := w.measureAgainstBaselines(small[0]); err != nil {
		return err
	}
	if err := w.measureRoundTrips(fleetSize); err != nil {
		return err
	}
	if err := w.measureManifestMode(pkg); err != nil {
		return err
	}
	return w.measureLogins()
}

func (w *workspace) measureAgainstBaselines(smallPlan float64) error {
	t, err := medians(rounds, w.floor("root", "true"), w.emptyPlan(), w.floor("ops", "sudo true"), w.emptyPlan("-var=user=ops"),
		w.floor("root", "true", remote.KeyExchanges...), w.floor("ops", "sudo true", remote.KeyExchanges...))
	if err != nil {
		return err
	}
	overFloor := target{must: 2, aim: 1.5, unit: "%.2fx"}
	const basis = "%.2f s and %.2f s; %.2fx over a floor with the provider's cheaper key exchange, of %.2f s"
	w.add("Plan, 100 hosts, over the floor", t[1]/t[0], overFloor, basis, t[1], t[0], t[1]/t[4], t[4])
	w.add("The same through sudo", t[3]/t[2], overFloor, basis, t[3], t[2], t[3]/t[5], t[5])
	w.add("Plan, 100 hosts over 10", t[1]/smallPlan, target{must: 10, aim: 10, unit: "%.1fx"}, "%.2f s and %.2f s", t[1], smallPlan)
	setup, err := w.ansibleSetup()
	if err != nil {
		return err
	}
	if t, err = medians(rounds, w.emptyPlan(), setup); err == nil {
		w.add("Ansible's setup over the plan", t[1]/t[0], target{must: 8, aim: 15, atLeast: true, unit: "%.1fx"}, "%.1f s and %.2f s", t[1], t[0])
	}
	return err
}

// measureRoundTrips compares plans through two proxies that differ in their delay alone.
func (w *workspace) measureRoundTrips(hosts int) error {
	var plans []func() error
	for port, delay := range []time.Duration{0, roundTrip} {
		port += 2200
		stop, err := w.proxy(port, delay)
		if err != nil {
			return err
		}
		defer stop()
		plans = append(plans, w.emptyPlan(fmt.Sprint("-var=port=", port)))
	}
	t, err := medians(rounds, plans...)
	if err == nil {
		w.add(fmt.Sprintf("Round trips added, %d hosts", hosts), (t[1]-t[0])/roundTrip.Seconds(), target{must: 15, aim: 10, unit: "%.1f"},
			"%.2f s at %s, and %.2f s", t[1], roundTrip, t[0])
	}
	return err
}
