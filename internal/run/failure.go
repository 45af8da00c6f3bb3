package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"terraform-provider-cargoship/internal/problem"
	"terraform-provider-cargoship/internal/record"
	"terraform-provider-cargoship/internal/redact"
	"terraform-provider-cargoship/internal/step"
)

// failures words the errors of a batch. Hosts that failed alike share one, with
// the details of the first of them.
func (r *runner) failures(ctx context.Context, batch step.Batch, failed map[string]error) problem.List {
	var problems problem.List
	byCause := map[string]int{}
	for _, s := range batch.Steps {
		t, err := s.On(), failed[s.On().Host]
		if err == nil {
			continue
		}
		cause := ""
		if !onlyStopped(ctx, err) {
			cause = causeOf(err, t.Node, cmp.Or(t.Record, &record.Record{}).PrivateAddress, r.Dialled[t.Host])
		}
		i, seen := byCause[cause]
		if !seen {
			p := problem.StepFailed.On(t.Host, "%s\n\n", r.explain(ctx, s, err))
			p.Title, p.Cause = problem.FailureOf(batch.Title), err
			byCause[cause], problems = len(problems), append(problems, p)
			continue
		}
		if p := &problems[i]; len(p.Hosts) == 1 && cause != "" {
			p.Remedy += fmt.Sprintf(" The details are those of %s.", p.Hosts[0])
		}
		problems[i].Hosts = append(problems[i].Hosts, t.Host)
	}
	return problems
}

// logStamp is the time and process that Kubernetes' programs begin a line with.
var logStamp = regexp.MustCompile(`\b[IWEF]\d{4} [\d:.]+ +\d+`)

// causeOf is an error's text without what only tells one host from another.
func causeOf(err error, names ...string) string {
	if explained, ok := errors.AsType[step.Explained](err); ok {
		err = explained.Failure
	}
	text := logStamp.ReplaceAllString(err.Error(), "")
	for _, name := range names {
		if name != "" {
			text = strings.ReplaceAll(text, name, "")
		}
	}
	return text
}

// onlyStopped reports whether a step failed for no reason but the end of the run.
func onlyStopped(ctx context.Context, err error) bool {
	return ctx.Err() != nil && (errors.Is(err, ctx.Err()) || errors.Is(err, context.Cause(ctx)))
}

// explain words a failure, with the engine's journal where that may hold the cause.
func (r *runner) explain(ctx context.Context, s step.Step, err error) string {
	if onlyStopped(ctx, err) {
		return fmt.Sprintf("stopped: %v.", context.Cause(ctx))
	}
	text := indentTail(err.Error())
	if ctx.Err() != nil { // the failure may be why, as when a firewall cuts off the lock's renewal
		text += fmt.Sprintf("\n\nThe run was also stopped: %v.", context.Cause(ctx))
	} else if !errors.As(err, new(step.Explained)) && (s.Traits().Waits || s.Effects().Has(step.EffectStart, step.EffectJoin)) {
		e := step.Explained{Failure: err}
		if e.Cause, e.Journal = r.machines[s.On().Host].Diagnose(ctx); s.Traits().Waits {
			e.Cause = "" // the engine runs, whatever it has complained of on the way
		}
		text = indentTail(e.Error())
	}
	return redact.Text(text, r.Secrets.Masked...)
}

// indentTail indents all lines but the first, which keeps the CLI from re-wrapping them.
func indentTail(text string) string {
	return strings.ReplaceAll(strings.TrimSpace(text), "\n", "\n  ")
}
