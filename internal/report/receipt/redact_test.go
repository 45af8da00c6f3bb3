package receipt

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"terraform-provider-cargoship/internal/problem"
	"terraform-provider-cargoship/internal/remote"
	"terraform-provider-cargoship/internal/step"
)

var titles = map[step.Phase]string{"update_workers": "Update workers", "label": "Label and taint", "join": "Join workers", "manifests": "Apply manifests"}

// Every field of a receipt is in one of these lists, by its path in JSON.
const (
	droppedFields = `invocation.args invocation.operator invocation.host package.path cluster.name cluster.loadBalancer
		phases.hosts.details.diff hosts.hostname hosts.privateAddress hosts.privateInterface`
	keptFields = `redacted invocation.dryRun invocation.startedAt invocation.finishedAt package.signed cluster.hostCount
		phases.declared phases.changed phases.hostsDeclared phases.hosts.changed hosts.changed hosts.phasesNamed hosts.phasesReporting
		outcome.succeeded outcome.problems.exitStatus outcome.changed`
	screenedFields = `schemaVersion invocation.command invocation.version invocation.commit invocation.platform invocation.duration
		package.name package.version package.sha256 package.digest package.architecture package.engine package.verification
		phases.code phases.title phases.disposition phases.dryRun phases.duration
		phases.hosts.host phases.hosts.step phases.hosts.effects phases.hosts.details.path phases.hosts.details.reason
		hosts.address hosts.role hosts.profile hosts.arch hosts.os hosts.osVersion hosts.engineVersion
		outcome.error outcome.changedSignal outcome.changedUndeclared outcome.hostsUndeclared
		outcome.problems.code outcome.problems.phase outcome.problems.hosts outcome.problems.cause
		outcome.warnings.code outcome.warnings.phase outcome.warnings.host outcome.warnings.path outcome.warnings.reason`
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
	full.Phases = append(full.Phases, Phase{Code: "join", Hosts: full.Phases[0].Hosts})
	public := full.Redact(titles)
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

func TestErrorIsRebuiltFromCodes(t *testing.T) {
	for want, err := range map[string]error{
		`Step "Update workers" failed. Host host-02: exit status 1: <removed>`: rollout().Err,
		"Cluster is locked. Hosts host-01, host-03: <removed>":                 problem.Problem{Kind: *problem.ClusterLocked, Hosts: []string{"a", "c"}},
		"Cluster could not be changed. host unreachable: <removed>":            fmt.Errorf("ann: %w", remote.ErrUnreachable),
		"Cluster could not be changed. context canceled: <removed>":            fmt.Errorf("ann: %w", context.Canceled),
		"Cluster could not be changed. <removed>":                              errors.New("ann: exit status 3: host unreachable"),
		"<removed>. Host host-04: <removed>":                                   (&problem.Kind{Code: "ann", Title: "Ann"}).On("ann", "ann"),
	} {
		run := rollout()
		run.Err = err
		r := run.Receipt().Redact(titles)
		equal(t, r.Outcome.Error, want)
		holdsNone(t, encoded(t, r), `ann"`, "192.0.2")
		equal(t, encoded(t, r.Redact(titles)), encoded(t, r))
	}
}

func TestRewordingChangesNothingThatIsPublished(t *testing.T) {
	run := rollout()
	run.Warnings = problem.List{problem.VolumeDataStays.On("a", "its removal leaves /data.")}
	run.Plan.Batches = append(run.Plan.Batches, step.Batch{Phase: "join", Steps: []step.Step{step.Join{Target: step.Target{Host: "c"}}}})
	full, want := encoded(t, run.Receipt()), run.Receipt().Redact(titles)
	equal(t, want.Phases[2].Hosts[0].Details, []Detail{{Reason: "not started"}, {Reason: "join as worker"}})
	equal(t, want.Outcome.Warnings, []Warning{{Code: "volume_data_stays", Phase: planning, Host: "host-01", Reason: problem.VolumeDataStays.Title}})

	for i := range run.Plan.Batches {
		run.Plan.Batches[i].Title = "Label and taint"
	}
	for _, p := range []*problem.Problem{&run.Warnings[0], &problem.Of(run.Err, nil)[0]} {
		p.Title, p.Detail, p.Remedy = "Brillig", "host unreachable", "Gyre and gimble."
	}
	r := run.Receipt()
	for _, p := range r.Phases {
		for _, h := range p.Hosts {
			for i, d := range h.Details {
				if d.Path == "" && !slices.Contains(shortfalls, d.Reason) {
					h.Details[i].Reason = "slithy toves"
				}
			}
		}
	}
	equal(t, encoded(t, r) == full, false)
	equal(t, encoded(t, r.Redact(titles)), encoded(t, want))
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
	r := full.Redact(titles)
	holdsNone(t, encoded(t, r), "ann\"", "/home", "acme", "laptop", "192.0.2", "zeus", "registry.corp", "diff")
	equal(t, r.Invocation.Command, "apply")
	equal(t, *r.Package, Package{Name: removed, Version: "1.35.3-k3s1", Engine: "k3s", Verification: "if-possible"})
	equal(t, r.Hosts, []Host{{Address: "host-01", Profile: "profile-01", OS: "ubuntu", OSVersion: "24.04"}})
	equal(t, r.Phases, []Phase{{
		Title: removed, Disposition: Planned, DryRun: "own-path",
		Hosts: []PhaseHost{{Host: "host-02", Details: []Detail{{Path: "/etc/cargoship/tls/<removed>", Reason: "kept, unmanaged"}}}},
	}})
	equal(t, r.Outcome.Error, removed)
	equal(t, r.Outcome.Warnings, []Warning{{Phase: removed, Host: "host-03", Reason: "unreadable"}})
}

func TestRealReceiptNamesNothingOnceRedacted(t *testing.T) {
	full, err := Read(strings.NewReader(sample(t)))
	must(t, err)
	r := full.Redact(titles)
	holdsNone(t, encoded(t, r), "192.0.2", `"c1"`, `"w1"`, "zeus", "atlantis", "alice", "laptop", "payroll", "Not_A_Name", "cargoship.test", "diff")
	equal(t, r.Outcome.Error, removed)
	equal(t, r.Phases[3].Title, "Apply manifests")
	equal(t, r.Phases[3].Hosts[0].Details, []Detail{{Reason: "failed"}, {Reason: removed}})
	equal(t, encoded(t, r.Redact(titles)), encoded(t, r))
}
