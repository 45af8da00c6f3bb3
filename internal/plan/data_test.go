package plan_test

import (
	"strings"
	"testing"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/plan"
	"terraform-provider-cargoship/internal/survey"
)

const (
	claim    = "{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: db, namespace: apps}}"
	volume   = "{apiVersion: v1, kind: PersistentVolume, metadata: {name: disk}}"
	crd      = "{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: things.example.test}}"
	settings = "{apiVersion: v1, kind: ConfigMap, metadata: {name: settings, namespace: apps}}"
	chart    = "{apiVersion: helm.cattle.io/v1, kind: HelmChart, metadata: {name: shop, namespace: kube-system}}"
	database = "{apiVersion: example.test/v1, kind: Database, metadata: {name: main, namespace: apps}}"
)

func declared(name string, objects ...string) func(*world) {
	return func(w *world) { w.spec.Manifests = map[string]string{name: strings.Join(objects, "\n---\n")} }
}

func withData(data survey.Data) func(*world) { return func(w *world) { w.cluster.Data = &data } }

func TestThePlanNamesWhatIsDeletedAndKeepsWhatHoldsData(t *testing.T) {
	const kept = "keep Namespace apps, PersistentVolumeClaim apps/db, PersistentVolume disk, CustomResourceDefinition things.example.test"
	for want, change := range map[string]func(*world){
		"manifests -all; delete ConfigMap apps/settings; " + kept: func(w *world) { w.spec.Manifests = nil },
		"manifests ~all; " + kept:                                 declared("all", settings),
		"manifests ~all; create ConfigMap apps/more; update ConfigMap apps/settings": declared("all", namespace, claim, volume, crd,
			strings.Replace(settings, "{", "{data: {a: b}, ", 1), strings.Replace(settings, "settings", "more", 1)),
		"manifests +moved, -all": declared("moved", namespace, claim, volume, crd, settings),
	} {
		w := running(t, "c1")
		declared("all", namespace, claim, volume, crd, settings)(w)
		applied := w.applied()
		w.memory.Manifests = w.spec.Manifests
		change(w)
		remembered, err := attempt(plan.InManifestMode(w.input(), applied))
		says(t, "without the hosts", err, "")
		for _, p := range []plan.Plan{w.plan(), remembered} {
			if got := p.Changes()["c1"]; !strings.HasSuffix(got, want) {
				t.Errorf("%q, want %q", got, want)
			}
		}
	}
}

func TestAnObjectThatWouldTakeDataAlongIsNotDeleted(t *testing.T) {
	held := func(release string, owners ...cluster.Object) []survey.Holder {
		return []survey.Holder{{Object: cluster.Object{APIVersion: "v1", Kind: "PersistentVolumeClaim", Namespace: "apps", Name: "db"}, Release: release, Owners: owners}}
	}
	start := func(t testing.TB) *world {
		w := running(t, "c1")
		declared("all", chart, database, settings)(w)
		w.applied()
		declared("all", settings)(w)
		return w
	}
	const dropped = "stage c1; manifests c1"
	play(t, start, plan.Apply, []scenario{
		{name: "neither has data", change: withData(survey.Data{Holders: held("other")}), steps: dropped},
		{name: "a chart's claim", change: withData(survey.Data{Holders: held("shop"), Charts: []string{"shop"}}),
			refusal: "HelmChart kube-system/shop any more, and deleting it would take PersistentVolumeClaim apps/db along"},
		{name: "a chart that was uninstalled by hand", change: withData(survey.Data{Holders: held("shop"), Charts: []string{"other"}}), steps: dropped},
		{name: "an owned claim", change: withData(survey.Data{Holders: held("", cluster.Object{APIVersion: "example.test/v2", Kind: "Database", Name: "main"})}),
			refusal: "Database apps/main any more"},
	})

	in := start(t).input()
	if !plan.Apply(in).Questions().Data || threeRunning(t).plan().Questions().Any() {
		t.Error("only a plan that deletes something asks where the data is")
	}
	for _, o := range in.Seen {
		o.Cluster.Data = nil
	}
	_, err := attempt(in)
	says(t, "with no answer", err, "data could not be listed")
}

func TestAHostWithTheOnlyCopyOfAVolumeStays(t *testing.T) {
	on := func(key string, values ...string) []survey.NodeTerm {
		return []survey.NodeTerm{{MatchExpressions: []survey.Requirement{{Key: key, Operator: "In", Values: values}}}}
	}
	volumes := func(list ...survey.Volume) func(*world) {
		return all(withData(survey.Data{Volumes: list}), func(w *world) {
			for _, name := range []string{"w1", "w2"} {
				w.node(name).Labels["csi.test/node"] = name
			}
			w.node("w1").Labels["zone"] = "a"
		})
	}
	local := survey.Volume{Claim: "apps/db", Path: "/data", Terms: on("kubernetes.io/hostname", "w1")}
	const refused = `Host w1: the data of the bound claims apps/db is on Node "w1" alone`
	play(t, fiveRunning, plan.Apply, []scenario{
		{name: "a local volume", change: all(volumes(local), absent("w1")), refusal: refused},
		{name: "its Node is gone", change: all(volumes(local), absent("w1"), func(w *world) { w.evict("w1") }), refusal: refused},
		{name: "by another label", change: all(volumes(survey.Volume{Claim: "apps/db", Path: "/data", Terms: on("zone", "a")}), absent("w1")), refusal: refused},
		{name: "a driver's local disk", change: all(volumes(survey.Volume{Claim: "apps/db", Terms: on("csi.test/node", "w1")}), absent("w1")), refusal: refused},
		{name: "a host path in use there", change: all(volumes(survey.Volume{Claim: "apps/db", Path: "/data", UsedOn: []string{"w1"}}), absent("w1")), refusal: refused},
		{name: "both replicas leave", change: all(volumes(survey.Volume{Claim: "apps/db", Terms: on("csi.test/node", "w1", "w2")}), absent("w1", "w2")), refusal: refused},
		{name: "a replica stays", change: all(volumes(survey.Volume{Claim: "apps/db", Terms: on("csi.test/node", "w1", "w2")}), absent("w1")), steps: "remove w1"},
		{name: "a disk in its zone", change: all(volumes(survey.Volume{Claim: "apps/db", Terms: on("zone", "a")}), absent("w1")), steps: "remove w1"},
		{name: "another host's", change: all(volumes(local), absent("w2")), steps: "remove w2"},
		{name: "released", change: all(volumes(survey.Volume{Path: local.Path, Terms: local.Terms}), absent("w1")), steps: "remove w1"},
		{name: "a removal that has begun", change: all(volumes(local), halfRemoved("w1"), absent("w1")), steps: "remove w1"},
		{name: "lost", change: all(volumes(local), off("w1"), lost("w1")), steps: "forget w1", warning: "claims apps/db was on"},
	})
}
