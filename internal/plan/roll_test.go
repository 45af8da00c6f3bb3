package plan_test

import (
	"fmt"
	"strings"
	"testing"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/plan"
	"terraform-provider-cargoship/internal/record"
	"terraform-provider-cargoship/internal/report/outline"
	"terraform-provider-cargoship/internal/step"
	"terraform-provider-cargoship/internal/survey"
	"terraform-provider-cargoship/internal/yamldoc"
)

const wholeUpgrade = "stage c1 c2 c3 w1 w2; snapshot c1; upgrade c1 c2 c3; upgrade w1 w2"

func version(v string) func(*world)    { return func(w *world) { w.usePackage(v) } }
func held(keys ...string) func(*world) { return func(w *world) { w.hold(keys...) } }
func newSAN(w *world)                  { w.spec.TLSSAN = []string{"api.test"} }
func allowDowngrade(w *world)          { w.spec.AllowDowngrade = true }

func atMinor(key string, minor int) func(*world) {
	return func(w *world) { w.machine(key).Engine.Version.Minor, w.node(key).Version.Minor = minor, minor }
}

func TestOnlySupportedVersionMovesArePlanned(t *testing.T) {
	next := version("1.34.3")
	play(t, fiveRunning, plan.Apply, []scenario{
		{name: "the next minor", change: next, steps: wholeUpgrade},
		{name: "a skipped minor", change: version("1.35.0"), refusal: "Hosts c1, c2, c3: v1.33.4 cannot go straight to v1.35.0. Apply a package of v1.34 first"},
		{name: "an older patch", change: version("1.33.1"), refusal: "set allow_downgrade"},
		{name: "an older patch, allowed", change: all(version("1.33.1"), allowDowngrade), steps: wholeUpgrade, warning: "is a downgrade"},
		{name: "an older minor, even if allowed", change: all(version("1.32.9"), allowDowngrade), refusal: "Downgrade refused"},
		{name: "a held worker", change: all(next, held("w1")), steps: "stage c1 c2 c3 w2; snapshot c1; upgrade c1 c2 c3; upgrade w2"},
		{name: "a held worker at the edge of the skew", change: all(next, held("w1", "w2"), atMinor("w1", 31)), steps: "stage c1 c2 c3; snapshot c1; upgrade c1 c2 c3"},
		{name: "a held worker beyond it", change: all(next, held("w1"), atMinor("w1", 30)), refusal: "outside the supported skew. Host w1"},
		{name: "a worker catches up in one go", change: atMinor("w1", 31), steps: "upgrade w1"},
		{name: "a held controller", change: all(next, held("c2")), refusal: "newer than an API server. Host c2"},
		{name: "a silent controller", change: all(next, func(w *world) { w.silence("c2") }), refusal: "newer than an API server. Host c2", warning: "Host c2"},
		{name: "a controller two minors behind", change: all(next, held("c2", "w1", "w2"), atMinor("c2", 32)), refusal: "too far apart. Host c2"},
		{name: "a held host and a new setting", change: all(next, newSAN, held("c1", "c2", "c3", "w1", "w2")), warning: "Held host keeps its configuration"},
		{name: "a resumed upgrade", change: all(next, func(w *world) { w.machine("c2").Record.Pending = record.Upgrading }),
			steps: "stage c1 c2 c3 w1 w2; upgrade c2 c1 c3; upgrade w1 w2"},
		{name: "no quorum for the snapshot", change: all(version("1.33.5"), off("c2", "c3")), refusal: "snapshot that comes first", warning: "Hosts c2, c3"},
	})
}

func TestWhatIsDownComesBackBeforeAnythingRestarts(t *testing.T) {
	play(t, fiveRunning, plan.Apply, []scenario{
		{name: "a setting", change: newSAN, steps: "stage c1 c2 c3; sync c1 c2 c3"},
		{name: "all stopped", change: halted("c1", "c2", "c3", "w1"), steps: "start c1 c2 c3; start w1", warning: "Nodes could not be listed"},
		{name: "disabled", change: func(w *world) { w.machine("w1").Engine.Services[0].Enabled = false }, steps: "start w1"},
		{name: "a stopped controller starts with its change", change: all(halted("c3"), newSAN), steps: "stage c1 c2 c3; start c3; sync c1 c2"},
		{name: "but waits its turn to upgrade", change: all(halted("c3", "w2"), version("1.34.3")),
			steps: "stage c1 c2 c3 w1 w2; start c3; snapshot c1; upgrade c3 c1 c2; upgrade w2 w1"},
		{name: "a member is gone", change: all(off("c3"), newSAN), refusal: "only 2 of etcd's 3 voters are up", warning: "Host c3"},
		{name: "a start that only just restores quorum", change: all(wiped("c3"), halted("c2"), newSAN),
			refusal: "Start the stopped controllers first", warning: "Nodes could not be listed"},
		{name: "quorum is lost", change: off("c2", "c3"), warning: "docs/guides/recovery.md"},
		{name: "an owed restart", change: func(w *world) { w.machine("w1").Record.Pending = record.Restarting }, steps: "sync w1"},
		{name: "a deleted Node", change: func(w *world) { w.deleteNode("w1") }, steps: "sync w1"},
		{name: "our cordon and theirs", change: func(w *world) {
			w.node("w1").Cordoned, w.node("w2").Cordoned, w.node("w1").Annotations[survey.OurCordon] = true, true, "true"
		}, steps: "uncordon w1"},
		{name: "a blocking budget", change: all(absent("w1"), func(w *world) { w.spec.Drain.Enabled, w.cluster.BlockingBudgets = true, []string{"apps/db"} }),
			steps: "remove w1", warning: "apps/db would block"},
	})
	play(t, threeRunning, plan.Apply, []scenario{
		{name: "two controllers", change: newSAN, steps: "stage c1 c2; sync c1 c2", warning: "API will be interrupted"},
	})
}

func TestUpgradesDrainAndOtherRestartsOnlyIfAsked(t *testing.T) {
	for name, c := range map[string]struct {
		change func(*world)
		drain  cluster.Drain
		want   bool
	}{
		"upgrade":           {version("1.34.3"), cluster.Drain{Enabled: true}, true},
		"upgrade, API down": {all(halted("c1", "c2", "c3"), version("1.34.3")), cluster.Drain{Enabled: true}, true},
		"upgrade, disabled": {version("1.34.3"), cluster.Drain{}, false},
		"setting":           {newSAN, cluster.Drain{Enabled: true}, false},
		"setting, asked":    {newSAN, cluster.Drain{Enabled: true, OnRestart: true}, true},
	} {
		w := fiveRunning(t)
		w.spec.Drain = c.drain
		c.change(w)
		steps := w.plan().Steps()
		if last := steps[len(steps)-1]; !last.Effects().Has(step.EffectRestart) || last.Effects().Has(step.EffectDrain) != c.want {
			t.Errorf("%s: %+v", name, last)
		}
	}
}

func TestWorkersRollThroughAWindowAndControllersSingly(t *testing.T) {
	w := running(t, "c1", "w1", "w2", "w3", "w4")
	w.usePackage("1.34.3")
	w.spec.WorkerConcurrency = cluster.Limit{Number: 50, Percent: true}
	w.host("w4").Profile, w.host("w4").Concurrency = "db", cluster.Limit{Number: 1}
	b := w.plan().Batches
	controllers, workers := b[len(b)-2], b[len(b)-1]
	if controllers.Pace != step.OneAtATime || workers.Pace != step.Sliding || fmt.Sprint(workers.Window) != "{2 map[:0 db:1]}" || workers.Steps[3].On().Group != "db" {
		t.Errorf("%+v\n%+v", controllers, workers)
	}
}

func TestSettingsThatWouldBreakALiveClusterAreRefused(t *testing.T) {
	set := func(config yamldoc.Map) func(*world) { return func(w *world) { w.spec.EngineConfig = config } }
	play(t, fiveRunning, plan.Apply, []scenario{
		{name: "pod subnet", change: set(yamldoc.Map{"networking": yamldoc.Map{"podSubnet": "10.9.0.0/16"}}), refusal: "networking.podSubnet would change"},
		{name: "domain", change: set(yamldoc.Map{"networking": yamldoc.Map{"dnsDomain": "x"}}), refusal: `from "cluster.local" to "x"`},
		{name: "endpoint", change: func(w *world) { w.spec.LoadBalancer = "api.test" }, refusal: "load_balancer would change"},
	})
	play(t, fiveOnK3s, plan.Apply, []scenario{
		{name: "service CIDR", change: set(yamldoc.Map{"service-cidr": "10.9.0.0/16"}), refusal: "Hosts c1, c2, c3: service-cidr would change"},
		{name: "data directory", change: set(yamldoc.Map{"data-dir": "/data"}), refusal: "data-dir would change"},
		{name: "a token, unquoted", change: func(w *world) { w.spec.SecretEngineConfig = yamldoc.Map{"token": "hunter2hunter2"} }, refusal: "token would change, which"},
		{name: "the default spelled out", change: set(yamldoc.Map{"cluster-domain": "cluster.local"}), steps: "stage c1 c2 c3; sync c1 c2 c3"},
	})
}

func TestCertificatesAreWarnedAboutAndThenRenewed(t *testing.T) {
	play(t, fiveRunning, plan.Apply, []scenario{
		{name: "61 days", change: func(w *world) { w.expire("c2", 61) }},
		{name: "31 days", change: func(w *world) { w.expire("c2", 31) }, warning: "Host c2: the first expires on 2030-07-02"},
		{name: "29 days", change: func(w *world) { w.expire("c2", 29) }, steps: "sync c2"},
		{name: "expired", change: func(w *world) { w.expire("w1", -1) }, steps: "sync w1"},
		{name: "short-lived and fresh", change: func(w *world) {
			w.machine("c2").Engine.Certificate = survey.Validity{Issued: today, Expires: today.Add(10 * day)}
		}, warning: "expire soon"},
	})
	w := fiveRunning(t)
	w.expire("c2", 5)
	w.usePackage("1.34.3")
	if p := w.plan(); listed(p) != wholeUpgrade || !strings.Contains(p.Changes()["c2"], "renew certificates") {
		t.Errorf("an upgrade must renew in its one restart:\n%s", outline.Text(p))
	}
}

func TestKubeadmIsGivenNoSecretToPublish(t *testing.T) {
	secret := func(w *world) { w.spec.SecretEngineConfig = yamldoc.Map{"clusterName": "hunter2hunter2"} }
	const refusal = "kubeadm cannot keep engine_config_wo secret"
	play(t, threeBare, plan.Apply, []scenario{{name: "a new cluster", change: secret, refusal: refusal}})
	play(t, fiveRunning, plan.Apply, []scenario{
		{name: "a running one", change: secret, refusal: refusal},
		{name: "one that has it already", warning: refusal, change: all(secret, func(w *world) {
			f := plan.Assess(plan.Identify(w.input()))
			for _, h := range f.Hosts {
				place(w.machine(h.Key), f, h, h.Want)
			}
		})},
	})
}
