package plan_test

import (
	"testing"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/distro/rancher"
	"terraform-provider-cargoship/internal/plan"
	"terraform-provider-cargoship/internal/record"
)

func fiveRunning(t testing.TB) *world { return running(t, "c1", "c2", "c3", "w1", "w2") }
func fiveOnK3s(t testing.TB) *world   { return runningOf(t, rancher.K3s(), "c1", "c2", "c3", "w1", "w2") }

func absent(keys ...string) func(*world) { return func(w *world) { w.mark(cluster.Absent, keys...) } }
func lost(keys ...string) func(*world)   { return func(w *world) { w.mark(cluster.Lost, keys...) } }
func paused(keys ...string) func(*world) { return func(w *world) { w.mark(cluster.Paused, keys...) } }
func off(keys ...string) func(*world)    { return func(w *world) { w.powerOff(keys...) } }
func halted(keys ...string) func(*world) { return func(w *world) { w.stop(keys...) } }
func wiped(key string) func(*world)      { return func(w *world) { w.reimage(key); w.settle() } }
func replaced(key string) func(*world)   { return func(w *world) { w.host(key).Replaced = true } }

func halfRemoved(key string) func(*world) {
	return func(w *world) { w.machine(key).Record.State = record.Removing; w.stop(key) }
}

func all(changes ...func(*world)) func(*world) {
	return func(w *world) {
		for _, change := range changes {
			change(w)
		}
	}
}

func TestRemovalTakesItsOwnHostAndNeverQuorum(t *testing.T) {
	play(t, fiveRunning, plan.Apply, []scenario{
		{name: "a worker", change: absent("w1"), steps: "remove w1"},
		{name: "the first controller, through another", change: absent("c1", "w1"), steps: "snapshot c2; remove w1; remove c1"},
		{name: "a successor joins first", change: all(absent("c3"), func(w *world) { w.add("c4") }),
			steps: "stage c4; snapshot c1; configure c4; join c4; remove c3"},
		{name: "the stopped one goes first", change: all(halted("c3"), absent("c2", "c3")), steps: "snapshot c1; remove c3 c2"},
		{name: "every host", change: absent("c1", "c2", "c3", "w1", "w2"), refusal: "is a destroy"},
		{name: "every controller", change: absent("c1", "c2", "c3"), refusal: "No controller stays to carry out the removal. Hosts c1, c2, c3"},
		{name: "two running controllers", change: absent("c2", "c3"), refusal: "Controllers c2, c3 are all running"},
		{name: "the endpoint", change: all(absent("w1"), func(w *world) { w.spec.LoadBalancer = "127.0.1.4" }), refusal: "endpoint. Host w1"},
		{name: "another member is down", change: all(off("c3"), absent("c2")), refusal: "lose its quorum. Host c2", warning: "observed. Host c3"},
		{name: "another member is started first", change: all(halted("c3"), absent("c2")), steps: "start c3; snapshot c1; remove c2"},
		{name: "quorum is gone", change: all(off("c2", "c3"), lost("c2", "c3")), refusal: "docs/guides/recovery.md",
			warning: "Nodes could not be listed"},
		{name: "nothing matches", change: all(func(w *world) { w.add("w3") }, absent("w3")), warning: "Nothing to remove. Host w3"},
		{name: "it does not answer", change: all(off("w1"), absent("w1")), warning: "Host cannot be removed. Host w1"},
		{name: "a finished removal", change: all(absent("w1"), func(w *world) { w.host("w1").Removed = true; w.evict("w1"); w.estrange("w1") })},
		{name: "wiped by other means", change: all(wiped("w1"), absent("w1")), steps: "forget w1"},
		{name: "another cluster's machine", change: all(absent("w1"), func(w *world) { w.estrange("w1") }), refusal: "another cluster. Host w1"},
		{name: "a sibling's address", change: all(absent("w1"), func(w *world) { w.host("w1").Target = w.host("w2").Target }), refusal: "same machine"},
		{name: "a paused sibling's address", change: all(absent("w1"), paused("w2"), func(w *world) { w.host("w1").Target = w.host("w2").Target }),
			refusal: "same machine"},
		{name: "a lost worker", change: all(off("w1"), lost("w1")), steps: "forget w1"},
		{name: "a lost controller with no address", change: all(off("c1"), lost("c1"), func(w *world) { w.host("c1").Target.Address = "" }),
			steps: "snapshot c2; forget c1"},
		{name: "lost but Ready", change: lost("w1"), refusal: "not lost. Host w1"},
		{name: "lost but voting", change: all(lost("c3"), func(w *world) { w.node("c3").Ready = false }), refusal: "not lost. Host c3"},
	})
	play(t, threeRunning, plan.Apply, []scenario{{name: "two to one", change: absent("c1"), steps: "snapshot c2; remove c1"}})
	play(t, threeBare, plan.Apply, []scenario{
		{name: "a silent one may hold a cluster", change: all(off("c2"), absent("c2")), refusal: "second cluster is never started", warning: "Host c2"},
	})
	play(t, fiveOnK3s, plan.Apply, []scenario{
		{name: "survivors are repointed first", change: absent("c1"), steps: "stage c2 c3; snapshot c2; sync c2 c3; remove c1"},
	})
}

func TestAHalfDoneRemovalIsFinished(t *testing.T) {
	play(t, fiveRunning, plan.Apply, []scenario{
		{name: "still absent", change: all(halfRemoved("w1"), absent("w1")), steps: "remove w1"},
		{name: "its Node already deleted", change: all(halfRemoved("c3"), absent("c3"), func(w *world) { w.evict("c3") }), steps: "remove c3"},
		{name: "present again", change: halfRemoved("w1"), steps: "remove w1; stage w1; configure w1; join w1"},
		{name: "after stopped members start", change: all(halfRemoved("c3"), halted("c1", "c2")),
			steps: "start c1 c2", warning: "rejoins in the next apply. Host c3"},
	})
}

func TestAReplacedMachineJoinsAfresh(t *testing.T) {
	play(t, fiveRunning, plan.Apply, []scenario{
		{name: "a worker whose Node is still Ready", change: all(replaced("w1"), func(w *world) { w.reimage("w1") }), steps: "stage w1; configure w1; join w1"},
		{name: "the first controller never initialises", change: all(replaced("c1"), wiped("c1")), steps: "stage c1; configure c1; join c1"},
		{name: "its address is not known yet", change: all(replaced("c2"), func(w *world) { w.host("c2").Target.Address = "" }),
			steps: "stage c2; configure c2; join c2"},
		{name: "the same machine after all", change: replaced("w1"), steps: "record w1"},
		{name: "two controllers", change: all(replaced("c1"), replaced("c2"), func(w *world) { w.reimage("c1"); w.reimage("c2") }),
			refusal: "Controllers c1, c2 would all join afresh"},
		{name: "another member is down", change: all(replaced("c1"), off("c3"), func(w *world) { w.host("c1").Target.Address = "" }),
			refusal: "without quorum. Host c1", warning: "Host c3"},
		{name: "no package", change: all(replaced("w1"), wiped("w1"), func(w *world) { w.pkg = nil }), refusal: "installed on w1"},
	})
}

func TestAPausedHostIsLeftAlone(t *testing.T) {
	play(t, fiveRunning, plan.Apply, []scenario{
		{name: "powered off", change: all(off("w1"), paused("w1"))},
		{name: "in an upgrade", change: all(paused("w1"), version("1.34.3")), steps: "stage c1 c2 c3 w2; snapshot c1; upgrade c1 c2 c3; upgrade w2"},
		{name: "a healthy member still votes", change: all(paused("c1"), newSAN), steps: "stage c2 c3; sync c2 c3"},
		{name: "a member that is down does not", change: all(off("c1"), paused("c1"), newSAN), refusal: "Bring back c1"},
	})
	play(t, threeBare, plan.Apply, []scenario{{name: "it may hold a cluster", change: paused("c2"), refusal: "second cluster is never started"}})
}

func TestARemovedHostThatIsANodeAgainIsRemovedAgain(t *testing.T) {
	for name, c := range map[string]struct {
		change func(*world)
		want   string
	}{
		"under its name":              {func(*world) {}, "remove w1"},
		"another Node at its address": {func(w *world) { w.host("w1").Hostname = "old" }, ""},
		"that of a deleted entry": {func(w *world) {
			w.memory.Hosts = append(w.memory.Hosts, cluster.Remembered{Key: "new", NodeName: "w1"})
		}, ""},
		"one that is unmanaged": {func(w *world) { w.spec.AllowUnmanagedNodes = true }, ""},
	} {
		w := threeRunning(t)
		w.host("w1").State, w.host("w1").Removed, w.memory.Hosts = cluster.Absent, true, w.memory.Hosts[:2]
		c.change(w)
		w.spec = *w.input().Unremoved(plan.Returned(w.input())).Spec
		if p, _ := attempt(w.input()); listed(p) != c.want {
			t.Errorf("%s: %q, want %q", name, listed(p), c.want)
		}
	}
}
