package run

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/problem"
	"terraform-provider-cargoship/internal/record"
	"terraform-provider-cargoship/internal/remote"
	"terraform-provider-cargoship/internal/step"
)

func snapshotOn(key string) step.Step {
	t := target()
	t.Host = key
	return step.Snapshot{Target: t}
}

func TestAFailedBatchStopsTheRun(t *testing.T) {
	w, singly := newWorld(t), batchOf(snapshotOn("a"), snapshotOn("b"), snapshotOn("c"))
	w.answers["b:snapshot"], singly.Pace = exits(7, "full"), step.OneAtATime
	result, err := Run(t.Context(), planOf(singly, batchOf(step.Record{Target: target()})), w.options())
	equal(t, w.trace, []string{"a:snapshot", "b:snapshot"})
	equal(t, result.Done, singly.Steps[:1])
	var events []string
	for _, e := range w.events {
		events = append(events, fmt.Sprint(e.Phase, " ", e.Step.On().Host, " ", e.Status))
	}
	equal(t, events, []string{"phase a started", "phase a done", "phase b started", "phase b failed"})
	p := problem.Of(err, problem.RunFailed)[0]
	equal(t, []string{string(p.Code), p.Title, p.Hosts[0]}, []string{"step_failed", `Step "Do it" failed`, "b"})
	equal(t, errors.As(p.Cause, new(*remote.ExitError)), true)
}

func TestRecordsAreWrittenOnlyOnceTheKubeconfigIsInHand(t *testing.T) {
	p := planOf(batchOf(snapshotOn(subject)), batchOf(step.Record{Target: target()}))
	w := newWorld(t)
	_, err := Run(t.Context(), p, w.options())
	equal(t, err, nil)
	equal(t, w.trace, []string{"snapshot", "c1:admin_kubeconfig", "save(joined)"})
	equal(t, p.Batches[0].Steps[0].On().Record.Created, false) // the plan's own is left as it was

	w = newWorld(t)
	w.answers["admin_kubeconfig"] = exits(1, "")
	_, err = Run(t.Context(), p, w.options())
	equal(t, err != nil && len(w.records) == 0, true)

	w = newWorld(t)
	unparsed := w.options()
	unparsed.Kubeconfig = func([]byte) error { return io.ErrUnexpectedEOF }
	_, err = Run(t.Context(), p, unparsed)
	equal(t, errors.Is(err, io.ErrUnexpectedEOF) && len(w.records) == 0, true)
}

func TestAHostJoinsWithItsOwnRecordAfterALeftoverIsWiped(t *testing.T) {
	w, on := newWorld(t), target(fresh)
	wipe := step.Remove{Uninstall: step.Uninstall{Target: on}, Leftover: target(func(r *record.Record) { r.Directories = []string{"/old"} }).Record}
	_, err := Run(t.Context(), planOf(batchOf(wipe), batchOf(step.Join{Target: on, Version: version(running), Start: action("join")})), w.options())
	equal(t, err, nil)
	equal(t, w.records[subject].Directories, nil)
}

func TestSecretsAreMaskedInErrorsAndJournals(t *testing.T) {
	w := newWorld(t)
	w.answers["join"], w.answers["diagnose"] = exits(1, "refused "+secret), says("tried "+secret)
	_, err := Run(t.Context(), planOf(batchOf(step.Join{Target: target(fresh), Start: action("join")})), w.options())
	if text := fmt.Sprint(err); strings.Contains(text, secret) || strings.Count(text, "<redacted>") != 2 {
		t.Errorf("got %s", text)
	}
}

// silent is a host that never answers.
type silent struct {
	*world
	conn
}

func (s silent) Open(string) remote.Conn { return s }

func (silent) Run(ctx context.Context, _ remote.Command) error {
	<-ctx.Done()
	return ctx.Err()
}

func TestAMachineThatNeverProvesItselfTimesOut(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newWorld(t)
		o := w.options()
		o.Connections = silent{world: w}
		_, err := Run(t.Context(), planOf(batchOf(step.Uninstall{Target: target()})), o)
		equal(t, strings.Contains(fmt.Sprint(err), "timed out after 1m0s"), true)
		equal(t, w.events[1].Status, step.Running)
	})
}

func TestPaceAndConcurrencyBoundTheStepsAtOnce(t *testing.T) {
	for want, b := range map[int]step.Batch{
		4: {Pace: step.Together}, 1: {Pace: step.OneAtATime}, 6: {Pace: step.AllAtOnce}, 2: {Pace: step.Sliding, Window: step.Window{All: 2}},
	} {
		synctest.Test(t, func(t *testing.T) {
			for i := range 6 {
				b.Steps = append(b.Steps, step.Await{Target: step.Target{Host: fmt.Sprint(i)}})
			}
			var begun atomic.Int64
			schedule([]*lane{newLane(b)}, "", 4, func(step.Phase, step.Step, func()) error {
				begun.Add(1)
				time.Sleep(time.Second)
				return io.EOF
			})
			equal(t, int(begun.Load()), want)
		})
	}
}

func TestOnlyAPassingFailureOfTheAPIIsTriedAgain(t *testing.T) {
	for said, want := range map[string]int{
		`Error from server (InternalError): an error on the server ("") has prevented the request from succeeding`: 3,
		`Error from server: error when deleting "STDIN": etcdserver: leader changed`:                               3,
		`Error from server (Forbidden): configmaps "a" is forbidden`:                                               1,
		`The connection to the server 127.0.0.1:6443 was refused`:                                                  1,
	} {
		synctest.Test(t, func(t *testing.T) {
			w, tries := newWorld(t), 0
			w.answers["delete_object"] = func(c call) (string, error) {
				if tries++; tries < 3 {
					return exits(1, said)(c)
				}
				return "", nil
			}
			_, err := Run(t.Context(), planOf(batchOf(step.Manifests{Target: target(), Delete: []cluster.Object{{Kind: "ConfigMap", Name: "a"}}})), w.options())
			if tries != want || (err == nil) != (want > 1) {
				t.Errorf("%s: %d tries, and then %v", said, tries, err)
			}
		})
	}
}

func TestAFailureNamesWhatTheOperatorCanChange(t *testing.T) {
	big := step.Manifests{Target: target(), Added: []string{"/big"}, Wanted: []record.Manifest{{File: "/big"}}}
	restore := step.Prepare{Target: target(), Tasks: []step.Task{{Name: "hosts", Task: task("hosts"), Change: action("name"), Restores: true}}}
	for want, c := range map[string]struct {
		step     step.Step
		function string
		answer   answer
	}{
		"request is too large":                       {big, "apply_manifest", exits(1, "Error from server: etcdserver: request is too large")},
		"set drain.force to override":                {step.Restart{Sync: step.Sync{Target: target()}, Drain: &cluster.Drain{}}, "drain", exits(1, "no controller (use --force to override)")},
		"/etc/hosts was restored, and differs again": {restore, "probe_host", says("#machine\nhostname=x\narch=x\ntime=1\n#task hosts\ndrifted /etc/hosts")},
	} {
		synctest.Test(t, func(t *testing.T) {
			w, began := newWorld(t), time.Now()
			w.answers[c.function] = c.answer
			if _, err := Run(t.Context(), planOf(batchOf(c.step)), w.options()); !strings.Contains(fmt.Sprint(err), want) || time.Since(began) > 0 {
				t.Errorf("after %s: %v, want %q at once", time.Since(began), err, want)
			}
		})
	}
}
