package plan_test

import (
	"slices"
	"strings"
	"testing"

	"terraform-provider-cargoship/internal/bundle"
	"terraform-provider-cargoship/internal/distro"
	"terraform-provider-cargoship/internal/distro/kubeadm"
	"terraform-provider-cargoship/internal/distro/rancher"
	"terraform-provider-cargoship/internal/plan"
	"terraform-provider-cargoship/internal/record"
	"terraform-provider-cargoship/internal/yamldoc"
)

const (
	encrypted   = "secrets-encryption: true\n"
	serverPod   = "/etc/kubernetes/manifests/kube-apiserver.yaml"
	syncC1      = "stage c1; sync c1"
	withoutAPI  = "API will be interrupted"
	turnedOff   = `secrets-encryption would change from "true" to "false"`
	turnedOn    = `secrets-encryption would change from "false" to "true"`
	keysChanged = "kube-apiserver --encryption-provider-config would change, which would make Secrets unreadable"
)

func engineConfig(text string) func(*world) {
	return func(w *world) {
		var err error
		if w.spec.EngineConfig, err = yamldoc.Parse([]byte(text)); err != nil {
			w.t.Fatal(err)
		}
	}
}

// madeWith is a cluster that was created with an engine_config.
func madeWith(d distro.Distro, config string) func(testing.TB) *world {
	return func(t testing.TB) *world {
		w := runningOf(t, d, "c1", "w1")
		engineConfig(config)(w)
		v := plan.Identify(w.input())
		v.Version = w.machine("c1").Engine.Version
		for _, h := range v.Hosts {
			want, err := distro.Desire(d, v.NodeOf(h))
			if err != nil {
				t.Fatal(err)
			}
			place(h.Facts, v, h, want)
		}
		return w
	}
}

func withoutMovable(fixed []record.Setting) []record.Setting {
	return slices.DeleteFunc(slices.Clone(fixed), func(s record.Setting) bool { return s.Movable })
}

// unlisted gives the hosts records that have no movable settings.
func unlisted(w *world) {
	for _, m := range w.machines {
		m.Record.Fixed = withoutMovable(m.Record.Fixed)
	}
}

func edited(file string, edit func(string) string) func(*world) {
	return func(w *world) {
		files := w.machine("c1").Files
		f := text(edit(string(files[file].Content)))
		f.Mode = files[file].Mode
		files[file] = f
	}
}

func appended(file, line string) func(*world) {
	return edited(file, func(s string) string { return s + line })
}

func packagedDropIn(content string) func(*world) {
	return func(w *world) {
		def := w.pkg.Definition
		def.Spec.Config.Files = []bundle.FileSpec{{Target: k3sConfig + ".d/site.yaml"}}
		var err error
		w.pkg, err = bundle.New(def, append(slices.Clone(w.entries), bundle.NewEntry("files/0/site.yaml", []byte(content)))...)
		if err != nil {
			w.t.Fatal(err)
		}
	}
}

func TestSettingsWithDataBehindThemChangeOnlyByHand(t *testing.T) {
	keyLost := edited(k3sConfig, func(s string) string { return strings.Replace(s, encrypted, "", 1) })
	fileLost := func(w *world) { delete(w.machine("c1").Files, k3sConfig) }
	serverFlag := func(flag string) func(*world) {
		return edited(serverPod, func(string) string { return "spec: {containers: [{command: [run, '" + flag + "']}]}" })
	}
	const keys = "apiServer: {extraArgs: [{name: encryption-provider-config, value: /etc/keys}]}"
	for name, records := range map[string]func(*world){"listed": func(*world) {}, "unlisted": unlisted} {
		from := func(d distro.Distro, config string) func(testing.TB) *world {
			return func(t testing.TB) *world { w := madeWith(d, config)(t); records(w); return w }
		}
		t.Run(name, func(t *testing.T) {
			play(t, from(rancher.K3s(), encrypted), plan.Apply, []scenario{
				{name: "unchanged"},
				{name: "dropped", change: engineConfig(""), refusal: turnedOff},
				{name: "off", change: engineConfig("secrets-encryption: false"), refusal: turnedOff},
				{name: "another provider", change: engineConfig(encrypted + "secrets-encryption-provider: secretbox"), refusal: `from "aescbc" to "secretbox"`},
				{name: "another key", change: engineConfig(encrypted + "etcd-expose-metrics: true"), steps: syncC1, warning: withoutAPI},
				{name: "lost key is restored", change: keyLost, steps: syncC1, warning: withoutAPI},
				{name: "lost file is restored", change: fileLost, steps: syncC1, warning: withoutAPI},
				{name: "off by hand, and stated", change: all(keyLost, engineConfig(""))},
			})
			play(t, from(rancher.K3s(), ""), plan.Apply, []scenario{
				{name: "on", change: engineConfig(encrypted), refusal: turnedOn},
				{name: "on, write-only", change: func(w *world) { w.spec.SecretEngineConfig = yamldoc.Map{"secrets-encryption": true} }, refusal: turnedOn},
				{name: "on by hand, and stated", change: all(appended(k3sConfig, encrypted), engineConfig(encrypted))},
				{name: "on by hand stays", change: all(appended(k3sConfig, encrypted), newSAN), steps: syncC1, warning: withoutAPI},
				{name: "on in a drop-in, and overruled", change: all(appended(k3sConfig+".d/site.yaml", encrypted), engineConfig("secrets-encryption: false")), refusal: turnedOff},
				{name: "on in a package's drop-in", change: packagedDropIn(encrypted), refusal: turnedOn},
				{name: "the default spelled out", change: engineConfig("secrets-encryption: false"), steps: syncC1, warning: withoutAPI},
				{name: "snapshotter", change: engineConfig("snapshotter: native"), refusal: "Hosts c1, w1: snapshotter would change"},
				{name: "kubelet's directory", change: engineConfig("kubelet-arg: [root-dir=/data]"), refusal: "kubelet --root-dir would change, which"},
				{name: "prefix", change: engineConfig("kube-apiserver-arg: [--etcd-prefix=/other]"), refusal: "--etcd-prefix would change, which"},
				{name: "mask", change: engineConfig("kube-controller-manager-arg: [node-cidr-mask-size=22]"), refusal: `from "24" to "22"`},
				{name: "dual stack", change: engineConfig("cluster-cidr: 10.42.0.0/16,fd00::/56"), refusal: "cluster-cidr would change"},
			})
			play(t, from(kubeadm.Distro{}, ""), plan.Apply, []scenario{
				{name: "keys added", change: engineConfig(keys), refusal: keysChanged},
				{name: "keys edited in wait", change: serverFlag("--encryption-provider-config=/etc/keys")},
				{name: "keys edited in, and an upgrade", change: all(serverFlag("--encryption-provider-config=/etc/keys"), version("1.34.3")), refusal: keysChanged},
				{name: "keys edited in, and stated", change: all(serverFlag("--encryption-provider-config=/etc/keys"), engineConfig(keys)), steps: syncC1, warning: withoutAPI},
				{name: "kubeadm's own flag", change: all(serverFlag("--etcd-servers=https://[::1]:2379"), newSAN), steps: syncC1, warning: withoutAPI},
				{name: "etcd's directory", change: engineConfig("etcd: {local: {extraArgs: [{name: data-dir, value: /data}]}}"), refusal: "etcd --data-dir would change"},
			})
			play(t, from(kubeadm.Distro{}, keys), plan.Apply, []scenario{
				{name: "keys dropped", change: all(serverFlag("--encryption-provider-config=/etc/keys"), engineConfig("")), refusal: keysChanged},
				{name: "lost flag is restored", steps: "sync c1", warning: withoutAPI},
			})
		})
	}
	play(t, imported, plan.Apply, []scenario{
		{name: "imported", change: engineConfig(encrypted), refusal: turnedOn},
		{name: "imported, and on by hand", change: all(appended(k3sConfig, encrypted), engineConfig(encrypted)), steps: "sync c1 w1"},
	})
}

func TestAPlanWithoutHostsJudgesMovableSettingsByState(t *testing.T) {
	var applied map[string]plan.Applied
	start := func(t testing.TB) *world {
		w := madeWith(rancher.K3s(), encrypted)(t)
		w.spec.SecretEngineConfig = yamldoc.Map{"container-runtime-endpoint": "/run/other.sock"}
		for _, key := range w.keys() {
			w.machine(key).Files[k3sConfig+".d/site.yaml"] = text("container-runtime-endpoint: /run/other.sock")
		}
		applied = w.applied()
		return w
	}
	unlistedInState := func(*world) {
		for name, a := range applied {
			a.Fixed = withoutMovable(a.Fixed)
			applied[name] = a
		}
	}
	play(t, start, func(in plan.Input) plan.Plan { return plan.Apply(plan.InManifestMode(in, applied)) }, []scenario{
		{name: "unchanged"},
		{name: "unchanged and unlisted", change: unlistedInState},
		{name: "dropped", change: engineConfig(""), refusal: turnedOff},
		{name: "new stand-ins", change: func(w *world) { w.spec.SecretsVersion = "2" }, steps: "stage c1 w1; sync c1; sync w1", warning: withoutAPI},
	})
}

func TestRefusalShowsOnlyHarmlessValues(t *testing.T) {
	for config, d := range map[string]distro.Distro{
		"kube-apiserver-arg: [etcd-servers=https://user:hunter2@etcd.test]":     rancher.K3s(),
		"apiServer: {extraArgs: [{name: etcd-prefix, value: /hunter2/prefix}]}": kubeadm.Distro{},
	} {
		w := madeWith(d, "")(t)
		engineConfig(config)(w)
		if _, err := attempt(w.input()); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: %v", config, err)
		}
	}
}

func TestControllersRemovalSaysThatItsSnapshotsMove(t *testing.T) {
	for _, change := range []func(*world){absent("c3", "w1"), all(halfRemoved("c3"), halfRemoved("w1"))} {
		w := fiveRunning(t)
		change(w)
		changes := w.plan().Changes()
		if !strings.Contains(changes["c3"], "move its snapshots") || strings.Contains(changes["w1"], "snapshots") {
			t.Errorf("%q", changes)
		}
	}
}
