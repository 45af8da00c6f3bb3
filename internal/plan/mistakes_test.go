package plan_test

import (
	"net/netip"
	"strings"
	"testing"
	"time"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/distro/rancher"
	"terraform-provider-cargoship/internal/plan"
	"terraform-provider-cargoship/internal/survey"
)

func TestAPackageWithoutAPartOfItsEngineIsRefused(t *testing.T) {
	lacking := func(part, version string) func(*world) {
		return func(w *world) { w.without = part; w.usePackage(version) }
	}
	play(t, threeBare, plan.Apply, []scenario{{name: "a new cluster", change: lacking("kubeadm", "1.33.4"), refusal: "gives an amd64 worker no kubeadm"}})
	play(t, fiveOnK3s, plan.Apply, []scenario{
		{name: "the same version", change: lacking("k3s-server.service", "1.33.4"), refusal: "controller no k3s-server.service"},
		{name: "an upgrade", change: lacking("k3s", "1.33.5"), refusal: "worker no k3s."},
	})
}

func TestANewHostMustHaveItsPortsAndPlaces(t *testing.T) {
	const created = "stage c1 c2 w1; configure c1 c2 w1; initialise c1; join c2; join w1; record w1; record c1 c2"
	listening := func(key, at string) func(*world) {
		return func(w *world) { w.machine(key).Listeners = []netip.AddrPort{netip.MustParseAddrPort(at)} }
	}
	having := func(file string) func(*world) {
		return func(w *world) { w.machine("w1").Files[file] = survey.File{SHA256: "theirs", Examined: true} }
	}
	play(t, threeBare, plan.Apply, []scenario{
		{name: "the API's port", change: listening("c2", "[::]:6443"), refusal: "Host c2: the engine needs TCP port 6443"},
		{name: "that port on a worker", change: listening("w1", "0.0.0.0:6443"), steps: created},
		{name: "that port on another address", change: listening("c1", "127.0.9.9:6443"), steps: created},
		{name: "read-only", change: func(w *world) { w.machine("w1").ReadOnly = map[string]string{"/usr/bin/kubelet": "/usr/bin"} },
			refusal: "Host w1: /usr/bin/kubelet cannot be written"},
		{name: "a static pod", change: having("/etc/kubernetes/manifests/etcd.yaml"), refusal: "leftovers of an earlier install"},
		{name: "a file of its own", change: having("/etc/crictl.yaml"), steps: created, warning: "Host w1: it has its own /etc/crictl.yaml"},
	})
}

func TestAPodThatWouldStopADrainIsNamed(t *testing.T) {
	with := func(drain cluster.Drain, pod survey.Pod) func(*world) {
		drain.Enabled, pod.Name, pod.Node = true, "apps/one", "w2"
		return func(w *world) { w.spec.Drain, w.cluster.Pods = drain, []survey.Pod{pod} }
	}
	bare, next := survey.Pod{Bare: true}, version("1.34.3")
	play(t, fiveRunning, plan.Apply, []scenario{
		{name: "an upgrade", change: all(next, with(cluster.Drain{}, bare)), refusal: "Host w2: no controller would make apps/one again"},
		{name: "a removal", change: all(absent("w2"), with(cluster.Drain{}, bare)), refusal: "apps/one"},
		{name: "another host's removal", change: all(absent("w1"), with(cluster.Drain{}, bare)), steps: "remove w1"},
		{name: "forced", change: all(next, with(cluster.Drain{Force: true}, bare)), steps: wholeUpgrade},
		{name: "an emptyDir to be kept", change: all(next, with(cluster.Drain{}, survey.Pod{HasEmptyDir: true})), refusal: "would lose an emptyDir"},
	})
}

func TestARejectionIsFinalUnlessTheApplyCanChangeIt(t *testing.T) {
	const thing = "{apiVersion: example.test/v1, kind: Thing, metadata: {name: one}}"
	const chart = "{apiVersion: helm.cattle.io/v1, kind: HelmChart, metadata: {name: one}}"
	rejected := func(ground survey.Ground, objects ...string) func(*world) {
		return all(declared("m", objects...), func(w *world) {
			first, _ := cluster.Objects([]byte(objects[0]))
			w.cluster.Rejections = []survey.Rejection{{Manifest: "m", Object: first[0], Ground: ground, Reasons: []string{"no"}}}
		})
	}
	const applied = "stage c1; manifests c1"
	play(t, func(t testing.TB) *world { return running(t, "c1") }, plan.Apply, []scenario{
		{name: "a field", change: rejected(survey.ByRules, settings, chart), refusal: `ConfigMap apps/settings, in manifests["m"]: no.`},
		{name: "a custom kind alone", change: rejected(survey.UnknownKind, thing), refusal: "Thing one"},
		{name: "a custom kind with an operator", change: rejected(survey.UnknownKind, thing, settings), steps: applied, warning: "Thing one"},
		{name: "a built-in kind", change: rejected(survey.UnknownKind, settings, chart), refusal: "ConfigMap"},
		{name: "a namespace that a chart may make", change: rejected(survey.NoNamespace, settings, chart), steps: applied, warning: "ConfigMap"},
		{name: "a namespace that is declared", change: rejected(survey.NoNamespace, settings, namespace), steps: applied},
		{name: "too large for etcd", change: declared("m", strings.Replace(thing, "{", "{spec: "+strings.Repeat("x", 1600<<10)+", ", 1)), refusal: "limit of 1.5 MiB"},
	})

	w := running(t, "c1")
	declared("m", crd, thing, "{apiVersion: v1, kind: List, items: ["+namespace+", "+strings.Replace(settings, "{", "{immutable: yes, ", 1)+"]}")(w)
	drafts := w.plan().Questions().Drafts
	if len(drafts) != 3 || !strings.Contains(drafts[2].Text, "immutable: yes") || !strings.Contains(drafts[2].Text, "namespace: kube-node-lease") {
		t.Errorf("want all but the Thing, as they were spelled, and in a namespace that exists: %+v", drafts)
	}
}

func TestADeletedObjectIsPutBackButNoJob(t *testing.T) {
	w := bare(t, "c1")
	declared("m", namespace, settings, "{apiVersion: batch/v1, kind: Job, metadata: {name: once}}")(w)
	for range 2 {
		p := w.plan()
		says(t, "the run", w.run(p, len(p.Steps())), "")
	}
	w.cluster.Objects = survey.Presence{Files: []string{w.machine("c1").Record.Manifests[0].File}, Found: []cluster.Object{{APIVersion: "v1", Kind: "Namespace", Name: "apps"}}}
	if got := w.plan().Changes()["c1"]; got != "restore ConfigMap apps/settings" {
		t.Error(got)
	}
}

func TestOnlyWarningsThatTheApplyWillHaveTooAreStored(t *testing.T) {
	w := threeRunning(t)
	w.add("w2")
	newSAN(w)
	w.host("w2").Cancelled, w.machine("w1").Skew = []string{"node_taints"}, time.Hour
	w.machine("w2").Files["/etc/crictl.yaml"] = survey.File{SHA256: "theirs"}
	seen := w.plan().Lasting()
	w.silence("w2")
	if unseen := w.plan().Lasting(); seen.Error() != unseen.Error() || len(seen) != 2 {
		t.Errorf("want the interruption and the profile, both times:\n%v\n%v", seen, unseen)
	}
}

func TestAPlanWithoutHostsNamesTheKeysThatChange(t *testing.T) {
	w := runningOf(t, rancher.K3s(), "c1")
	applied := w.applied()
	engineConfig("{debug: true, kubelet-arg: [max-pods=9]}")(w)
	if got := plan.Apply(plan.InManifestMode(w.input(), applied)).Changes()["c1"]; !strings.Contains(got, "config.yaml (debug, kubelet-arg)") {
		t.Error(got)
	}
}
