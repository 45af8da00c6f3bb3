package plan_test

import (
	"net/netip"
	"slices"
	"testing"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/plan"
	"terraform-provider-cargoship/internal/prepare"
	"terraform-provider-cargoship/internal/record"
	"terraform-provider-cargoship/internal/step"
	"terraform-provider-cargoship/internal/survey"
)

func inMaintenance(t testing.TB) *world {
	w := fiveRunning(t)
	w.spec.Maintenance, w.spec.Drain.Enabled = &cluster.Maintenance{ID: "new", Command: "patch", Reboot: cluster.RebootAlways}, true
	return w
}

func maintained(id string, done bool, keys ...string) func(*world) {
	return func(w *world) {
		for _, key := range keys {
			w.machine(key).Record.Maintenance = record.Maintenance{ID: id, Done: done}
			if !done {
				w.node(key).Annotations = map[string]string{survey.OurCordon: "true"}
			}
		}
	}
}

func TestMaintenanceRollsOnce(t *testing.T) {
	const whole = "maintain c1 c2 c3; maintain w1 w2"
	controllersDone := maintained("new", true, "c1", "c2", "c3")
	play(t, inMaintenance, plan.Apply, []scenario{
		{name: "a new id", change: maintained("old", true, "c1", "w1"), steps: whole},
		{name: "done", change: all(controllersDone, maintained("new", true, "w1", "w2"))},
		{name: "one that was begun comes first, and stays cordoned", change: all(controllersDone, maintained("new", false, "w2")), steps: "maintain w2 w1"},
		{name: "taken out midway", change: all(maintained("new", false, "w2"), func(w *world) { w.spec.Maintenance = nil }), steps: "uncordon w2"},
		{name: "a paused host waits", change: all(controllersDone, stated("w1", cluster.Paused)), steps: "maintain w2"},
		{name: "one has not come back", change: all(controllersDone, maintained("new", false, "w1"), func(w *world) { w.silence("w1") }),
			refusal: "Host w1: it does not answer", warning: "could not be observed"},
		{name: "no vote to spare", change: func(w *world) {
			w.host("c3").State, w.cluster.Members[2].Healthy = cluster.Paused, false
		}, refusal: "etcd would lose its quorum"},
	})
}

func TestMaintenanceSharesAnUpgradesDrainAndSparesANewHost(t *testing.T) {
	w := inMaintenance(t)
	w.usePackage("1.34.1")
	w.add("w3")
	var drained []string
	for _, s := range w.plan().Steps() {
		if m, is := s.(step.Maintain); is && m.Drain != nil && m.Restart.Upgrade && m.Restart.Drain == nil {
			drained = append(drained, m.Host)
		} else if s.Effects().Has(step.EffectDrain) || s.On().Host == "w3" && !s.On().Record.Maintenance.Done {
			t.Errorf("%s has the step %q", s.On().Host, s.Note())
		}
	}
	if !slices.Equal(drained, []string{"c1", "c2", "c3", "w1", "w2"}) {
		t.Errorf("drained %q", drained)
	}
}

func withVirtualIP(t testing.TB) *world {
	w := fiveRunning(t)
	w.spec.VirtualIP = netip.MustParseAddr("127.0.1.100")
	for _, m := range w.machines {
		m.Addresses[0].Network, m.Reports = netip.MustParsePrefix("127.0.1.0/24"), map[string]survey.Report{"virtual_ip": {Text: "installed\n"}}
	}
	return w
}

func TestVirtualIPIsRefusedWhereItCannotBeHeld(t *testing.T) {
	at := func(address string) func(*world) {
		return func(w *world) { w.spec.VirtualIP = netip.MustParseAddr(address) }
	}
	on := func(key string) func(*world) {
		return func(w *world) {
			w.machine(key).Addresses = append(w.machine(key).Addresses, survey.Address{Interface: "eth0", IP: w.spec.VirtualIP})
		}
	}
	const none = "on none of this controller's networks"
	play(t, withVirtualIP, func(in plan.Input) plan.Plan {
		in.Tasks = []prepare.Task{prepare.VirtualIP()}
		return plan.Apply(in)
	}, []scenario{
		{name: "free", steps: "prepare c1 c2 c3"},
		{name: "held by us", steps: "prepare c1 c2 c3", change: all(on("c2"), func(w *world) {
			w.machine("c2").Reports["virtual_ip"] = survey.Report{Text: "installed\nholds 127.0.1.100\n"}
		})},
		{name: "held by other means", change: on("c2"), refusal: "Host c2: it is an address of this host"},
		{name: "a worker's", change: at("127.0.1.5"), refusal: "Host w2: it is an address of this host"},
		{name: "another network", change: at("127.0.2.1"), refusal: none},
		{name: "broadcast", change: at("127.0.1.255"), refusal: none},
		{name: "no keepalived", change: func(w *world) { w.machine("c3").Reports["virtual_ip"] = survey.Report{} }, refusal: "Host c3: it has none"},
		{name: "keepalived in the package", steps: "stage c1 c2 c3 w1 w2; prepare c1 c2 c3; sync c1 c2 c3; sync w1 w2", change: func(w *world) {
			w.machine("c3").Reports["virtual_ip"], w.carried = survey.Report{}, []string{"/usr/local/sbin/keepalived"}
			w.usePackage("1.33.4")
		}},
	})
}
