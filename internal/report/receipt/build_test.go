package receipt

import (
	"errors"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/collection"
	"terraform-provider-cargoship/internal/plan"
	"terraform-provider-cargoship/internal/problem"
	"terraform-provider-cargoship/internal/record"
	"terraform-provider-cargoship/internal/remote"
	"terraform-provider-cargoship/internal/step"
	"terraform-provider-cargoship/internal/survey"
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
	batches := []step.Batch{
		{Phase: "update_workers", Title: "Update workers"},
		{Phase: "label", Title: "Label and taint", Steps: []step.Step{step.Label{Target: step.Target{Host: "a"}}}},
	}
	run := &Run{Command: Update, Spec: spec, Plan: step.Plan{Batches: batches}}
	file := step.FileChange{Path: "/etc/rancher/k3s/config.yaml", Name: "config.yaml", Reason: record.OutOfSync, Diff: "-debug: old-value\n+debug: true"}
	for i, h := range spec.Hosts {
		s := step.Restart{Sync: step.Sync{Target: step.Target{Host: h.Key}, Install: &step.Install{Changes: []step.FileChange{file}}}}
		if batches[0].Steps = append(batches[0].Steps, s); i < 2 {
			run.Timeline.Note(step.Event{Step: s, Phase: "update_workers", Status: []step.Status{step.Done, step.Failed}[i], Elapsed: time.Second}, false)
		}
	}
	cause := &remote.ExitError{Status: 1, Stderr: "bad ops"}
	failure := problem.StepFailed.Because("b", cause).Advising("")
	failure.Title = problem.FailureOf("Update workers")
	run.Err = problem.List{failure}
	return run
}

func TestFailedRolloutSaysHowFarEachHostCame(t *testing.T) {
	r := rollout().Receipt()
	note, effects := Detail{Reason: "update config.yaml; restart"}, step.Effects{step.EffectRestart, step.EffectConfigure}
	file := Detail{Path: "/etc/rancher/k3s/config.yaml", Reason: "out of sync", Diff: "-debug: old-value\n+debug: true"}
	equal(t, r.Phases[0].Hosts, []PhaseHost{
		{"192.0.2.1", "sync", effects, true, []Detail{note, file}},
		{"192.0.2.2", "sync", effects, true, []Detail{{Reason: "failed"}, note, file}},
		{"192.0.2.3", "sync", effects, false, []Detail{{Reason: "not started"}, note, file}},
	})
	equal(t, collection.Map(r.Phases, func(p Phase) Disposition { return p.Disposition }), []Disposition{Ran, Planned})
	equal(t, r.Hosts[0], Host{Address: "192.0.2.1", Role: "worker", Changed: true, PhasesNamed: 1, PhasesReporting: 1})
	equal(t, r.Outcome, Outcome{
		Error: `Step "Update workers" failed. Host 192.0.2.2 (b): exit status 1: bad ops`, Changed: true, ChangedSignal: Complete,
		Problems: []Problem{{Code: "step_failed", Phase: "update_workers", Hosts: []string{"192.0.2.2"}, ExitStatus: 1}},
	})
}

func TestRunWithoutAPlanListsEveryHostApart(t *testing.T) {
	gone, lost := hostAt("gone", "192.0.2.1"), hostAt("lost", "")
	gone.State, gone.Removed, lost.State = cluster.Absent, true, cluster.Lost
	r := (&Run{Spec: &cluster.Spec{Hosts: []cluster.Host{gone, lost, hostAt("new", "192.0.2.1")}}, Err: errors.New("locked")}).Receipt()
	equal(t, collection.Map(r.Hosts, func(h Host) string { return h.Address }), []string{"gone", "lost", "192.0.2.1"})
	equal(t, r.Outcome.Problems, []Problem{{Code: "run_failed", Hosts: []string{}}})
	equal(t, strings.Contains(r.Outcome.Error, "locked") && r.Outcome.ChangedSignal == Unknown, true)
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
	run.Err, run.Warnings = errors.New(text), problem.List{{Detail: text}}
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
	equal(t, collection.Map(reflect.VisibleFields(reflect.TypeFor[Host]()), func(f reflect.StructField) string { return f.Name }), strings.Fields(
		"Address Hostname PrivateAddress PrivateInterface Role Profile Arch OS OSVersion EngineVersion Changed PhasesNamed PhasesReporting"))

	run := rollout()
	h := run.Spec.Hosts[0]
	version, err := cluster.ParseVersion("v1.35.3+k3s1")
	must(t, err)
	h.PrivateInterface, h.Profile = "eth1", "web"
	h.Target.User, h.Target.KeyPath = "private", "private"
	facts := &survey.Host{OS: "debian", OSVersion: "12", Arch: "amd64", HostKey: "private", Engine: survey.Engine{Version: version, CA: "private"}}
	run.Hosts = plan.Hosts{{Host: h, NodeName: "node", Address: "10.0.0.1", Facts: facts}}
	r := run.Receipt()
	equal(t, r.Hosts[0], Host{"192.0.2.1", "node", "10.0.0.1", "eth1", "worker", "web", "amd64", "debian", "12", "v1.35.3+k3s1", true, 1, 1})
	equal(t, slices.Contains(strings.Split(encoded(t, r), `"`), "private"), false)
}
