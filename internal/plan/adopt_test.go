package plan_test

import (
	"testing"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/digest"
	"terraform-provider-cargoship/internal/distro/rancher"
	"terraform-provider-cargoship/internal/plan"
	"terraform-provider-cargoship/internal/record"
	"terraform-provider-cargoship/internal/survey"
	"terraform-provider-cargoship/internal/yamldoc"
)

const (
	k3sConfig = "/etc/rancher/k3s/config.yaml"
	k3sUnit   = "/etc/systemd/system/k3s.service"
)

func text(content string) survey.File {
	return survey.File{Mode: 0o644, SHA256: digest.Sum(content), Content: []byte(content)}
}

// imported is a k3s cluster on SQLite that someone else has made, of the package's version.
func imported(t testing.TB) *world {
	w := runningOf(t, rancher.K3s(), "c1", "w1")
	w.memory.Imported, w.cluster.Members = &cluster.Imported{}, nil
	for key, command := range map[string]string{
		"c1": "server --tls-san localhost --service-cidr=10.77.0.0/16 --kubelet-arg max-pods=50", "w1": "agent --server https://localhost:6443",
	} {
		m := w.machine(key)
		delete(m.Files, k3sConfig)
		m.Record, m.Engine.UnitFiles, m.Files[k3sUnit] = nil, []string{k3sUnit}, text("[Service]\nExecStart=/usr/bin/kubelet "+command+"\n")
	}
	e := &w.machine("c1").Engine
	e.Datastore, e.EtcdHealthy = survey.SQLite, false
	return w
}

func TestFirstPackageKeepsWhatItFinds(t *testing.T) {
	declare := func(key string, value any) func(*world) {
		return func(w *world) { w.spec.EngineConfig = yamldoc.Map{key: value} }
	}
	const restartC1, interrupted = "stage c1; sync w1; sync c1", "API will be interrupted"
	play(t, imported, plan.Apply, []scenario{
		{name: "no package", change: func(w *world) { w.pkg = nil }},
		{name: "engine_config needs one", change: func(w *world) { w.pkg = nil; declare("debug", true)(w) }, refusal: "Set package"},
		{name: "tls_san waits for one", change: func(w *world) { w.pkg, w.spec.TLSSAN = nil, []string{"a"} }, warning: "Set package to have them applied"},
		{name: "a package that agrees", steps: "sync c1 w1"},
		{name: "a key that is in effect", change: declare("service-cidr", "10.77.0.0/16"), steps: "sync c1 w1"},
		{name: "a key that is not", change: declare("etcd-snapshot-retention", 9), steps: restartC1, warning: interrupted},
		{name: "another CIDR", change: declare("service-cidr", "10.43.0.0/16"), refusal: `from "10.77.0.0/16" to "10.43.0.0/16"`},
		{name: "another CNI", change: declare("flannel-backend", "none"), refusal: "flannel-backend would change"},
		{name: "an upgrade", change: func(w *world) { w.usePackage("1.34.0") }, steps: "stage c1 w1; snapshot c1; upgrade c1; upgrade w1", warning: interrupted},
		{name: "a second controller on SQLite", change: func(w *world) { w.add("c2") }, refusal: "cluster-init: true"},
		{name: "cluster-init backs up first", change: declare("cluster-init", true), steps: "stage c1; snapshot c1; sync w1; sync c1", warning: interrupted},
		{name: "an external datastore", change: func(w *world) { w.machine("c1").Files[k3sConfig] = text("datastore-endpoint: x") }, refusal: "datastore-endpoint, which is not supported"},
		{name: "an engine at another path", change: func(w *world) { w.machine("w1").Engine.Binary = "/usr/bin/k3s" }, refusal: "would not replace that"},
	})
}

func TestTakingOverRestartsNothing(t *testing.T) {
	if disrupted := imported(t).plan().Disrupted(); len(disrupted) > 0 {
		t.Errorf("disrupts %v", disrupted)
	}
}

func TestManifestsStayUntilAPackageSaysOtherwise(t *testing.T) {
	applied := func(m record.Manifest, imported *cluster.Imported, packaged bool) func(*world) {
		return func(w *world) {
			if w.machine("c1").Record.Manifests, w.memory.Imported = []record.Manifest{m}, imported; !packaged {
				w.pkg = nil
			}
		}
	}
	found := &cluster.Imported{Manifests: []string{"cni"}}
	play(t, threeRunning, plan.Apply, []scenario{
		{name: "a package's", change: applied(record.Manifest{File: "cni", Packaged: true}, nil, false)},
		{name: "a package's, with another", change: applied(record.Manifest{File: "cni", Packaged: true}, nil, true), steps: "manifests c1"},
		{name: "found by an import", change: applied(record.Manifest{File: "cni"}, found, false)},
		{name: "found by an import, with a package", change: applied(record.Manifest{File: "cni"}, found, true), steps: "manifests c1"},
		{name: "added since the import", change: applied(record.Manifest{File: "app"}, found, false), steps: "manifests c1"},
	})
}
