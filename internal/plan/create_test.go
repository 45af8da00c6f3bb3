package plan_test

import (
	"strings"
	"testing"
	"time"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/plan"
	"terraform-provider-cargoship/internal/record"
	"terraform-provider-cargoship/internal/step"
	"terraform-provider-cargoship/internal/survey"
	"terraform-provider-cargoship/internal/yamldoc"
)

const (
	recordAll   = "record w1; record c1 c2"
	wholeCreate = "stage c1 c2 w1; configure c1 c2 w1; initialise c1; join c2; join w1; " + recordAll
)

func TestEvidenceDecidesBetweenInitialisingAndJoining(t *testing.T) {
	play(t, threeBare, plan.Apply, []scenario{
		{name: "bare machines", steps: wholeCreate},
		{name: "manifests come before joins, and waiting after", change: func(w *world) {
			w.spec.WaitForNodeReady, w.spec.Manifests = true, map[string]string{"apps": namespace}
		}, steps: "stage c1 c2 w1; configure c1 c2 w1; initialise c1; manifests c1; join c2; join w1; await c1 c2 w1; " + recordAll},
		{name: "files in place are not sent again", change: func(w *world) { w.install("c1", "c2", "w1") },
			steps: "configure c1 c2 w1; initialise c1; join c2; join w1; " + recordAll},
		{name: "the controller that began goes on", change: func(w *world) {
			w.install("c1", "c2", "w1")
			w.machine("c2").Record.State = record.Initialising
		}, steps: "configure c1 c2 w1; initialise c2; join c1; join w1; " + recordAll},
		{name: "the first controller joins a later one that serves", change: func(w *world) { w.join("c2") },
			steps: "stage c1 w1; configure c1 w1; join c1; join w1; " + recordAll},
		{name: "one unfinished controller resumes the create", change: func(w *world) {
			w.join("c1", "c2", "w1")
			w.machine("w1").Record.Created, w.machine("c1").Record.Created = true, true
		}, steps: recordAll},
		{name: "a datastore that does not serve", change: func(w *world) { w.join("c2"); w.machine("c2").Engine.APIReady = false },
			refusal: "No controller serves"},
		{name: "only a worker recalls the cluster", change: func(w *world) { w.join("w1") }, refusal: "No controller serves"},
		{name: "a datastore with no record", change: func(w *world) { w.machine("c2").Engine.Datastore = survey.Etcd },
			refusal: "Cluster already exists. Host c2"},
		{name: "a finished cluster", change: func(w *world) { *w = *threeRunning(w.t); w.memory.UID = "" }, refusal: "import it"},
		{name: "an unfinished cluster of another name", change: func(w *world) { w.install("w1"); w.spec.Name = "other" },
			refusal: `Set name = "prod"`},
		{name: "a silent controller at plan", change: func(w *world) { w.silence("c2") },
			steps: wholeCreate, warning: "New host could not be observed. Host c2"},
		{name: "a silent controller at apply", change: func(w *world) { w.silence("c2"); w.final = true },
			refusal: "Host c2: connection refused"},
		{name: "an address not yet known", change: func(w *world) { w.host("w1").Target.Address = "" }, steps: wholeCreate},
	})
}

func TestAnUnfitMachineOrPackageIsRefused(t *testing.T) {
	play(t, threeBare, plan.Apply, []scenario{
		{name: "no systemd", change: func(w *world) { w.machine("w1").Systemd = false }, refusal: "systemd. Host w1"},
		{name: "architecture", change: func(w *world) { w.machine("w1").Arch = "arm64" }, refusal: "Host w1: the host is arm64"},
		{name: "localhost", change: func(w *world) { w.machine("w1").Hostname = "localhost" }, refusal: "no usable name"},
		{name: "invalid name", change: func(w *world) { w.machine("w1").Hostname = "a_b" }, refusal: "no usable name"},
		{name: "shared name", change: func(w *world) { w.machine("w1").Hostname = "C1" }, refusal: "same node name (c1) as c1"},
		{name: "hostname tells clones apart", change: func(w *world) { w.machine("w1").Hostname, w.host("w1").Hostname = "c1", "w1" }, steps: wholeCreate},
		{name: "one machine twice", change: func(w *world) { w.machine("w1").Addresses = w.machine("c2").Addresses }, refusal: "same private address"},
		{name: "no address", change: func(w *world) { w.machine("w1").Addresses = nil }, refusal: "Set private_address"},
		{name: "no such interface", change: func(w *world) { w.host("w1").PrivateInterface = "eth9" }, refusal: "correct private_interface"},
		{name: "an address it lacks", change: func(w *world) { w.host("w1").PrivateAddress = "127.0.9.9" }, refusal: "Correct private_address"},
		{name: "clock behind", change: func(w *world) { w.machine("w1").Skew = -2 * time.Minute }, refusal: "clock is 2m0s from that of c1"},
		{name: "clock at the limit", change: func(w *world) { w.machine("w1").Skew = time.Minute }, steps: wholeCreate},
		{name: "full disk", change: func(w *world) { w.machine("w1").Disks[0].Free = 1e6 }, refusal: "/ has 1.0 MB free"},
		{name: "noexec programs", change: noexec("/usr"), refusal: "programs of the package go on /usr"},
		{name: "noexec data", change: noexec("/var"), refusal: "runs programs from /var/lib/kubelet"},
		{name: "no package", change: func(w *world) { w.pkg = nil }, refusal: "installed on c1, c2, w1"},
		{name: "bad version", change: func(w *world) { w.pkg.EngineVersion = "latest" }, refusal: "spec.version"},
		{name: "old version", change: func(w *world) { w.usePackage("1.30.9") }, refusal: "v1.31 or later"},
		{name: "engine key", change: func(w *world) { w.spec.EngineConfig = yamldoc.Map{"kubernetesVersion": "v1"} }, refusal: "comes from package"},
	})
}

func noexec(mount string) func(*world) {
	return func(w *world) {
		m := w.machine("w1")
		m.Disks = append(m.Disks, survey.Disk{Mount: mount, Free: 50 << 30, NoExec: true})
	}
}

func TestControllersJoinOneAtATime(t *testing.T) {
	paces := map[string]step.Pace{}
	for _, b := range bare(t, "c1", "c2", "c3", "w1", "w2").plan().Batches {
		paces[b.Title] = b.Pace
	}
	if paces["Join controllers"] != step.OneAtATime || paces["Join workers"] != step.Together {
		t.Errorf("paces: %v", paces)
	}
}

func TestDisksAreExaminedWhereFilesAreSent(t *testing.T) {
	w := threeRunning(t)
	w.usePackage("1.34.3")
	if _, asked := w.plan().Questions().Files["c2"]; !asked {
		t.Error("an upgrade does not look at the disks")
	}
}

func TestOnlyACreateOverlapsItsPhases(t *testing.T) {
	for name, c := range map[string]struct {
		start func(testing.TB) *world
		edit  func(*world)
		want  string
	}{
		"a create":   {threeBare, func(*world) {}, "configure initialise join_controllers join_workers"},
		"an upgrade": {threeRunning, func(w *world) { w.usePackage("1.34.3"); w.add("w2") }, ""},
		"workers that need a later controller": {
			threeBare, func(w *world) { w.spec.LoadBalancer = w.host("c2").Target.Address }, "configure initialise join_controllers",
		},
	} {
		w, overlap := c.start(t), []string{}
		c.edit(w)
		for _, b := range w.plan().Batches {
			if b.After != step.AfterAll {
				overlap = append(overlap, string(b.Phase))
			}
		}
		if got := strings.Join(overlap, " "); got != c.want {
			t.Errorf("%s: %q, want %q", name, got, c.want)
		}
	}
}

func TestACreateFinishesAClusterThatLacksOnlyItsState(t *testing.T) {
	stateless := func(t testing.TB) *world {
		w := threeRunning(t)
		w.memory, w.machine("c1").Unclaimed = cluster.Memory{}, true
		return w
	}
	play(t, stateless, plan.Apply, []scenario{
		{name: "as it is", steps: "record w1; record c1 c2"},
		{name: "with an upgrade", change: func(w *world) { w.usePackage("1.34.3") }, refusal: "never replaces or takes over"},
		{name: "once the CLI has stored it", change: func(w *world) { w.machine("c1").Unclaimed = false }, refusal: "never replaces or takes over"},
	})
}

func TestAnAliasForAForwardedPortIsNoEndpoint(t *testing.T) {
	play(t, func(t testing.TB) *world { return bare(t, "c1", "w1") }, plan.Apply, []scenario{
		{name: "with a worker", change: func(w *world) { w.spec.LoadBalancer, w.host("c1").Resolved = "", "127.0.0.1" }, refusal: "Set load_balancer"},
	})
}
