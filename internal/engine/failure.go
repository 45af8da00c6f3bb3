package engine

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/redact"
	"terraform-provider-cargoship/internal/step"
)

const journalTimeout = 5 * time.Second

// failures words the errors of a batch. Hosts that failed alike share one, with
// the details of the first of them.
func (r *run) failures(ctx context.Context, batch step.Batch, failed map[string]error) cluster.Problems {
	var problems cluster.Problems
	byCause := map[string]int{}
	for _, s := range batch.Steps {
		err, m := failed[s.Host], r.machines[s.Host]
		if err == nil {
			continue
		}
		cause := causeOf(err, m.NodeName, m.Address, m.Target.Address)
		if onlyStopped(ctx, err) {
			cause = ""
		}
		if i, seen := byCause[cause]; seen {
			problems[i].Hosts = append(problems[i].Hosts, s.Host)
			continue
		}
		byCause[cause] = len(problems)
		problems = append(problems, cluster.Problem{Summary: fmt.Sprintf("Step %q failed", batch.Title), Detail: r.explain(ctx, s, err), Hosts: []string{s.Host}})
	}
	for i, p := range problems {
		if len(p.Hosts) > 1 && !onlyStopped(ctx, failed[p.Hosts[0]]) {
			problems[i].Detail += fmt.Sprintf(" The details are those of %s.", p.Hosts[0])
		}
	}
	return problems
}

// logStamp is the time and process that Kubernetes' programs begin a line with.
var logStamp = regexp.MustCompile(`\b[IWEF]\d{4} [\d:.]+ +\d+`)

// causeOf is an error's text without what only tells one host from another.
func causeOf(err error, names ...string) string {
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
func (r *run) explain(ctx context.Context, s step.Step, err error) string {
	const next = "\n\nWhat was done so far is kept. Fix the cause and run again to go on from here."
	if onlyStopped(ctx, err) {
		return fmt.Sprintf("stopped: %v.%s", context.Cause(ctx), next)
	}
	text := indentTail(err.Error())
	if ctx.Err() != nil { // the failure may be why, as when a firewall cuts off the lock's renewal
		text += fmt.Sprintf("\n\nThe run was also stopped: %v.", context.Cause(ctx))
	} else if s.Kind.StartsEngine() {
		ctx, cancel := context.WithTimeout(ctx, journalTimeout)
		defer cancel()
		if tail, err := r.machines[s.Host].sh.Output(ctx, "journal"); err == nil && len(tail) > 0 {
			text += "\n\n" + indentTail("The end of its engine's journal:\n"+string(tail))
		}
	}
	return redact.Text(text, append(r.Spec.Secrets(), r.engine.SSH.SudoPassword, r.engine.SSH.Passphrase)...) + next
}

// indentTail indents all lines but the first, which keeps the CLI from re-wrapping them.
func indentTail(text string) string {
	return strings.ReplaceAll(strings.TrimSpace(text), "\n", "\n  ")
}
