package plan_test

import (
	"fmt"
	"testing"

	"terraform-provider-cargoship/internal/distro"
	"terraform-provider-cargoship/internal/distro/kubeadm"
	"terraform-provider-cargoship/internal/distro/rancher"
	"terraform-provider-cargoship/internal/plan"
	"terraform-provider-cargoship/internal/record"
	"terraform-provider-cargoship/internal/step"
)

func deleted(key, file string) func(*world) {
	return func(w *world) { delete(w.machine(key).Files, file) }
}

func TestEachMissingFileIsPlacedBeforeTheOnlyControllerStarts(t *testing.T) {
	for _, d := range []distro.Distro{kubeadm.Distro{}, rancher.K3s()} {
		for _, file := range runningOf(t, d, "c1").machine("c1").Record.Files {
			w := runningOf(t, d, "c1")
			all(halted("c1"), deleted("c1", file.Path))(w)
			p := w.plan()
			if last, ok := p.Steps()[len(p.Steps())-1].(step.Restart); listed(p) != "stage c1; start c1" || !ok || last.Upgrade || last.Rollback != nil {
				t.Errorf("%s: %s, %v", file.Path, listed(p), p.Changes())
			}
		}
	}
}

func TestAHostIsNotStartedWithoutItsFiles(t *testing.T) {
	broken := all(halted("c1"), deleted("c1", "/usr/bin/kubelet"))
	play(t, func(t testing.TB) *world { return running(t, "c1") }, plan.Apply, []scenario{
		{name: "with a later package", change: all(broken, version("1.34.3")), refusal: "lacks /usr/bin/kubelet of v1.33.4. Apply a package", warning: "Nodes"},
		{name: "with none", change: all(broken, func(w *world) { w.pkg = nil }), refusal: "must be repaired first", warning: "Nodes"},
	})
	play(t, fiveRunning, plan.Apply, []scenario{
		{name: "the others serve", change: all(broken, version("1.34.3")), steps: "stage c1 c2 c3 w1 w2; snapshot c2; upgrade c1 c2 c3; upgrade w1 w2"},
	})
}

func TestWhatIsTakenBack(t *testing.T) {
	owed := func(p record.Pending) func(*world) { return func(w *world) { w.machine("c1").Record.Pending = p } }
	debug, next := engineConfig("debug: true"), version("1.34.3")
	for name, c := range map[string]struct {
		distro distro.Distro
		change func(*world)
		want   string
	}{
		"a setting":                          {rancher.K3s(), debug, "[" + k3sConfig + "] false"},
		"a setting, and a repair that stays": {rancher.K3s(), all(debug, deleted("c1", "/usr/bin/kubelet")), "[" + k3sConfig + "] false"},
		"a setting, never an upgrade":        {rancher.K3s(), all(debug, next), "[" + k3sConfig + "] false"},
		"a setting whose file had gone":      {rancher.K3s(), all(debug, deleted("c1", k3sConfig)), ""},
		"another etcd":                       {kubeadm.Distro{}, engineConfig("etcd: {local: {imageTag: 3.6.5-0}}"), ""},
		"an upgrade alone":                   {rancher.K3s(), next, ""},
		"an interrupted restart":             {rancher.K3s(), owed(record.Restarting), "[] true"},
		"an upgrade after one":               {rancher.K3s(), all(owed(record.Restarting), debug, next), ""},
		"kubeadm's upgrade":                  {kubeadm.Distro{}, all(newSAN, next), ""},
	} {
		w, got := runningOf(t, c.distro, "c1"), ""
		c.change(w)
		steps := w.plan().Steps()
		if rollback := steps[len(steps)-1].(step.Restart).Rollback; rollback != nil {
			got = fmt.Sprint(rollback.Paths, rollback.Continues)
		}
		if got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestAReplacedControllerJoinsBeforeARestartThatNeedsItsVote(t *testing.T) {
	replace := func(w *world) { w.reimage("c3"); w.host("c3").Replaced = true; w.settle() }
	play(t, func(t testing.TB) *world { return runningOf(t, rancher.K3s(), "c1", "c2", "c3") }, plan.Apply, []scenario{
		{name: "a repair", change: func(w *world) { replace(w); w.deleteNode("c2") }, steps: "stage c3; configure c3; join c3; sync c2"},
		{name: "a new setting", change: func(w *world) { replace(w); w.spec.TLSSAN = []string{"a.test"} }, refusal: "c3 would join only afterwards"},
		{name: "an upgrade", change: func(w *world) { replace(w); w.usePackage("1.33.5") }, refusal: "c3 would join only afterwards"},
	})
}
