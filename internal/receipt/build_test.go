package receipt

import (
	"errors"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/distro"
	"terraform-provider-cargoship/internal/drift"
	"terraform-provider-cargoship/internal/facts"
	"terraform-provider-cargoship/internal/phase"
	"terraform-provider-cargoship/internal/record"
	"terraform-provider-cargoship/internal/remote"
	"terraform-provider-cargoship/internal/step"
	"terraform-provider-cargoship/internal/yamldoc"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func encoded(t testing.TB, r Receipt) string {
	t.Helper()
	var text strings.Builder
	must(t, r.Encode(&text))
	return text.String()
}

func holdsNone(t *testing.T, text string, words ...string) {
	t.Helper()
	for _, word := range words {
		if strings.Contains(text, word) {
			t.Errorf("%q is in:\n%s", word, text)
		}
	}
}

func hostAt(key, address string) cluster.Host {
	return cluster.Host{Key: key, Role: cluster.Worker, Target: remote.Target{Endpoint: remote.Endpoint{Address: address}}}
}

// rollout is an update of three workers: one is done, one failed and one was not reached.
func rollout() *Run {
	spec := &cluster.Spec{Name: "prod", Hosts: []cluster.Host{hostAt("a", "192.0.2.1"), hostAt("b", "192.0.2.2"), hostAt("c", "192.0.2.3")}}
	run := &Run{Command: Update, Spec: spec, Plan: &phase.Plan{View: &phase.View{}, Batches: []step.Batch{{Title: "Update workers"}, {Title: "Label and taint"}}}}
	for i, h := range spec.Hosts {
		file := drift.File{Reason: drift.OutOfSync, Have: []byte("debug: old-value\n"),
			Want: distro.Rendered("/etc/rancher/k3s/config.yaml", record.KindConfig, 0o600, []byte("debug: true\n"))}
		run.Plan.View.Hosts = append(run.Plan.View.Hosts, &phase.Host{Host: h, Files: []drift.File{file}, Work: phase.Work{Install: true}})
		s := step.Step{Kind: step.Sync, Host: h.Key, Note: "restart"}
		run.Plan.Batches[0].Steps = append(run.Plan.Batches[0].Steps, s)
		if i < 2 {
			run.Timeline.Note(step.Event{Step: s, Status: []step.Status{step.Done, step.Failed}[i], Elapsed: time.Second}, false)
		}
	}
	run.Plan.Batches[1].Steps = []step.Step{{Kind: step.Label, Host: "a", Note: "+tier=web"}}
	run.Err = cluster.Problems{{Summary: `Step "Update workers" failed`, Detail: "exit status 1", Hosts: []string{"b"}}}
	return run
}

func TestFailedRolloutSaysHowFarEachHostCame(t *testing.T) {
	r := rollout().Receipt()
	note, file := Detail{Reason: "restart"}, Detail{Path: "/etc/rancher/k3s/config.yaml", Reason: "out of sync", Diff: "-debug: old-value\n+debug: true"}
	equal(t, r.Phases[0].Hosts, []PhaseHost{
		{"192.0.2.1", true, []Detail{note, file}},
		{"192.0.2.2", true, []Detail{{Reason: "failed"}, note, file}},
		{"192.0.2.3", false, []Detail{{Reason: "not started"}, note, file}},
	})
	equal(t, each(r.Phases, func(p Phase) Disposition { return p.Disposition }), []Disposition{Ran, Planned})
	equal(t, r.Hosts[0], Host{Address: "192.0.2.1", Role: "worker", Changed: true, PhasesNamed: 1, PhasesReporting: 1})
	equal(t, r.Outcome, Outcome{Error: `Step "Update workers" failed. Host 192.0.2.2 (b): exit status 1`, Changed: true, ChangedSignal: Complete})
}

func TestRunWithoutAPlanListsEveryHostApart(t *testing.T) {
	gone, lost := hostAt("gone", "192.0.2.1"), hostAt("lost", "")
	gone.State, gone.Removed, lost.State = cluster.Absent, true, cluster.Lost
	r := (&Run{Spec: &cluster.Spec{Hosts: []cluster.Host{gone, lost, hostAt("new", "192.0.2.1")}}, Err: errors.New("locked")}).Receipt()
	equal(t, each(r.Hosts, func(h Host) string { return h.Address }), []string{"gone", "lost", "192.0.2.1"})
	equal(t, r.Outcome, Outcome{Error: "locked", ChangedSignal: Unknown})
	holdsNone(t, encoded(t, r), "null")
}

func TestSecretsAreMaskedInTheFullReceipt(t *testing.T) {
	run := rollout()
	run.Spec.SecretValues = yamldoc.Map{"one": "old-value", "two": "first-line\nsecond-line"}
	run.Secrets = []string{"sudo-word", "-----BEGIN PRIVATE KEY-----\nour-own-key\n-----END PRIVATE KEY-----"}
	run.Source = "https://me:url-word@example.com/p.tar.zst?signature=query-word"
	secrets := []string{"old-value", "first-line\n  second-line", "sudo-word", "url-word", "query-word", "abcdef.0123456789abcdef",
		"our-own-key", "-----BEGIN PRIVATE KEY-----\nanother-key\n-----END PRIVATE KEY-----"}
	text := strings.Join(secrets, " ")
	run.Err, run.Warnings = errors.New(text), cluster.Problems{{Detail: text}}
	r := run.Receipt()
	holdsNone(t, encoded(t, r), strings.Fields(text)...)
	equal(t, r.Package.Path, "https://example.com/p.tar.zst")
}

func TestSourceLosesItsCredentialsAndNoMore(t *testing.T) {
	for source, want := range map[string]string{
		"oci://me:word@example.com/p@sha256:ab": "oci://example.com/p@sha256:ab",
		"https://only-a-token@example.com/p":    "https://example.com/p",
		"https://me:wo/rd@example.com/p":        "https://<redacted>",
		"dist/p@1.tar.zst":                      "dist/p@1.tar.zst",
	} {
		got, _ := splitSource(source)
		equal(t, got, want)
	}
}

// A field added here publishes a fact about a machine to whoever reads receipts.
func TestHostHoldsTheNamedFactsAndNoOthers(t *testing.T) {
	equal(t, each(reflect.VisibleFields(reflect.TypeFor[Host]()), func(f reflect.StructField) string { return f.Name }), strings.Fields(
		"Address Hostname PrivateAddress PrivateInterface Role Profile Arch OS OSVersion EngineVersion Changed PhasesNamed PhasesReporting"))

	run := rollout()
	h := run.Plan.View.Hosts[0]
	version, err := cluster.ParseVersion("v1.35.3+k3s1")
	must(t, err)
	h.NodeName, h.Address, h.PrivateInterface, h.Profile = "node", "10.0.0.1", "eth1", "web"
	h.Target.User, h.Target.KeyPath = "private", "private"
	h.Facts = &facts.Host{OS: "debian", OSVersion: "12", Arch: "amd64", HostKey: "private", Engine: facts.Engine{Version: version, CA: "private"}}
	r := run.Receipt()
	equal(t, r.Hosts[0], Host{"192.0.2.1", "node", "10.0.0.1", "eth1", "worker", "web", "amd64", "debian", "12", "v1.35.3+k3s1", true, 1, 1})
	equal(t, slices.Contains(strings.Split(encoded(t, r), `"`), "private"), false)
}
