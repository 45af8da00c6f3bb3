package receipt

import (
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"
)

// Every field of a receipt is in one of these lists, by its path in JSON.
const (
	droppedFields = `invocation.args invocation.operator invocation.host package.path cluster.name cluster.loadBalancer cluster.configPath
		phases.hosts.details.diff hosts.hostname hosts.privateAddress hosts.privateInterface`
	keptFields = `redacted invocation.dryRun invocation.startedAt invocation.finishedAt package.signed cluster.hostCount
		phases.declared phases.changed phases.hostsDeclared phases.hosts.changed hosts.changed hosts.phasesNamed hosts.phasesReporting
		outcome.succeeded outcome.changed`
	screenedFields = `schemaVersion invocation.command invocation.version invocation.commit invocation.platform invocation.duration
		package.name package.version package.sha256 package.digest package.architecture package.engine package.verification
		phases.title phases.explanation phases.disposition phases.dryRun phases.duration
		phases.hosts.host phases.hosts.details.path phases.hosts.details.reason
		hosts.address hosts.role hosts.profile hosts.arch hosts.os hosts.osVersion hosts.engineVersion
		outcome.error outcome.changedSignal outcome.changedUndeclared outcome.hostsUndeclared
		outcome.warnings.phase outcome.warnings.host outcome.warnings.path outcome.warnings.reason`
)

// leaves visits every field, and gives each empty list and pointer one element.
func leaves(v reflect.Value, path string, visit func(string, reflect.Value)) {
	switch {
	case v.Kind() == reflect.Pointer:
		if v.IsNil() {
			v.Set(reflect.New(v.Type().Elem()))
		}
		leaves(v.Elem(), path, visit)
	case v.Kind() == reflect.Slice:
		if v.Len() == 0 {
			v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		}
		leaves(v.Index(0), path, visit)
	case v.Kind() == reflect.Struct && v.Type() != reflect.TypeFor[time.Time]():
		for field, value := range v.Fields() {
			name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			leaves(value, strings.TrimPrefix(path+"."+name, "."), visit)
		}
	default:
		visit(path, v)
	}
}

func TestEveryFieldIsClassified(t *testing.T) {
	var full Receipt
	leaves(reflect.ValueOf(&full), "", func(path string, v reflect.Value) {
		switch v.Kind() {
		case reflect.String:
			v.SetString("marker." + path)
		case reflect.Bool:
			v.SetBool(true)
		case reflect.Int:
			v.SetInt(7)
		case reflect.Struct:
			v.Set(reflect.ValueOf(time.Now()))
		default:
			t.Fatalf("%s is of a kind that this test cannot fill", path)
		}
	})
	public := full.Redact()
	holdsNone(t, encoded(t, public), "marker")
	leaves(reflect.ValueOf(&public), "", func(path string, v reflect.Value) {
		in := func(list string) bool { return slices.Contains(strings.Fields(list), path) }
		switch {
		case in(droppedFields) && !v.IsZero():
			t.Errorf("%s is not dropped", path)
		case in(keptFields) && (v.IsZero() || v.Kind() == reflect.String):
			t.Errorf("%s is not kept, or is text and must be screened", path)
		case !in(droppedFields) && !in(keptFields) && !in(screenedFields):
			t.Errorf("%s is not classified: decide in Redact whether it may be published, and list it here", path)
		}
	})
}

func TestMessageKeepsOnlyKnownPhrasesAndAliases(t *testing.T) {
	n := namesIn(Receipt{Hosts: []Host{
		{Address: "192.0.2.1", Hostname: "Zeus", PrivateAddress: "10.0.0.1"},
		{Address: "192.0.2.11", Hostname: "clone"},
		{Address: "gate.example:2203", Hostname: "clone"},
		{Address: "gate.example:2204"},
		{Address: "2001:db8::5"},
	}})
	for text, want := range map[string]string{
		`Step "Join workers" failed. Host 192.0.2.11 (w1): exit status 1: bad ops`: `Step "Join workers" failed. Host host-02: exit status 1: <removed>`,
		"Cluster is locked. Hosts 192.0.2.1 (c1), gate.example:2204 (w3): by ann":  "Cluster is locked. Hosts host-01, host-04: <removed>",
		"dial tcp 192.0.2.1:22: connection refused":                                "<removed> host-01: connection refused",
		`delete Node "zeus" at 10.0.0.1:6443`:                                      `delete Node "host-01" <removed> host-01:<removed>`,
		"2001:db8::5: [2001:db8::5]:22":                                            "host-05: host-05",
		"192.0.2.111 clone gate.example zeus.corp Hostile restart-db é\xff":        "<removed>",
		journalHeading + ":\n  Jan 1 zeus k3s: exit status 2\n\nHost zeus":         journalHeading + ":\n<removed>\nHost host-01",
		"v1.34.1+k3s1 -> v1.35.3+k3s1; drain, restart":                             "v1.34.1+k3s1 -> v1.35.3+k3s1; drain, restart",
		"upload 3 files (1.2 GB)":                                                  "upload 3 files (1.2 GB)",
	} {
		equal(t, n.message(text), want)
	}
}

func TestPathKeepsOnlyWhatIsTheSameEverywhere(t *testing.T) {
	for path, want := range map[string]string{
		"/etc/rancher/rke2/config.yaml":                         "/etc/rancher/rke2/config.yaml",
		"/etc/containerd/certs.d/registry.corp/hosts.toml":      "/etc/containerd/certs.d/<removed>",
		"/etc/cargoship/tls/registry.corp.crt":                  "/etc/cargoship/tls/<removed>",
		"/var/lib/rancher/k3s/server/manifests/pay-config.yaml": "/var/lib/rancher/k3s/server/manifests/<removed>",
		"/home/ann/file": "<removed>",
		`C:\Users\ann`:   "<removed>",
	} {
		equal(t, publicPath(path), want)
	}
}

// cliReceipt is written from the format, with what only the CLI fills in.
const cliReceipt = `{"schemaVersion": "1.1",
 "invocation": {"command": "apply", "args": ["--config", "/home/ann/acme.yaml"], "operator": "ann", "host": "laptop", "dryRun": true},
 "package": {"path": "/home/ann/p.tar.zst", "name": "acme-k3s", "version": "1.35.3-k3s1", "engine": "k3s", "verification": "if-possible"},
 "cluster": {"name": "acme", "configPath": "/home/ann/acme.yaml", "hostCount": 1},
 "phases": [{"title": "Sync engine config", "explanation": "Writes acme to registry.corp for k3s", "disposition": "planned", "dryRun": "own-path",
   "hosts": [{"host": "192.0.2.9", "details": [{"path": "/etc/cargoship/tls/registry.corp.crt", "reason": "kept, unmanaged", "diff": "+x"}]}]}],
 "hosts": [{"address": "192.0.2.1", "hostname": "zeus", "profile": "acme-gpu", "os": "ubuntu", "osVersion": "24.04"}],
 "outcome": {"error": "failed on 1 hosts:\n - [ssh] 192.0.2.9:22: open /home/ann/key: permission denied", "changedSignal": "partial",
   "changedUndeclared": ["Connect to hosts"], "warnings": [{"phase": "Sync engine config", "host": "192.0.2.8", "reason": "unreadable"}]}}`

func TestCLIReceiptIsRedactedToo(t *testing.T) {
	full, err := Read(strings.NewReader(cliReceipt))
	must(t, err)
	r := full.Redact()
	holdsNone(t, encoded(t, r), "ann\"", "/home", "acme", "laptop", "192.0.2", "zeus", "registry.corp", "diff")
	equal(t, r.Invocation.Command, "apply")
	equal(t, *r.Package, Package{Name: removed, Version: "1.35.3-k3s1", Engine: "k3s", Verification: "if-possible"})
	equal(t, r.Hosts, []Host{{Address: "host-01", Profile: "profile-01", OS: "ubuntu", OSVersion: "24.04"}})
	equal(t, r.Phases, []Phase{{
		Title: "Sync engine config", Explanation: "Writes <removed> to <removed> for k3s", Disposition: Planned, DryRun: "own-path",
		Hosts: []PhaseHost{{Host: "host-02", Details: []Detail{{Path: "/etc/cargoship/tls/<removed>", Reason: "kept, unmanaged"}}}},
	}})
	equal(t, r.Outcome.Error, "<removed>:\n<removed> host-02: <removed>: permission denied")
	equal(t, r.Outcome.Warnings, []Warning{{Phase: "Sync engine config", Host: "host-03", Reason: "unreadable"}})
}

func TestRealReceiptNamesNothingOnceRedacted(t *testing.T) {
	full, err := Read(strings.NewReader(sample(t)))
	must(t, err)
	r := full.Redact()
	holdsNone(t, encoded(t, r), "192.0.2", `"c1"`, `"w1"`, "zeus", "atlantis", "alice", "laptop", "payroll", "Not_A_Name", "cargoship.test", "diff")
	equal(t, strings.HasPrefix(r.Outcome.Error, `Step "Apply manifests" failed. Host host-01: `), true)
	equal(t, encoded(t, r.Redact()), encoded(t, r))
}
