package provider

import (
	"cmp"
	"context"
	"os"
	"os/user"
	"sync"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-log/tflog"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/engine"
	"terraform-provider-cargoship/internal/plan"
	"terraform-provider-cargoship/internal/problem"
	"terraform-provider-cargoship/internal/report/receipt"
)

const (
	receiptVariable = "CARGOSHIP_RECEIPT_PATH"
	receiptEvery    = 2 * time.Second
)

// receiptPathOf falls back on the environment, which no validator has seen.
func receiptPathOf(attribute types.String, diags *diag.Diagnostics) string {
	if !attribute.IsNull() {
		return attribute.ValueString()
	}
	pattern := os.Getenv(receiptVariable)
	if err := receipt.CheckPattern(pattern); pattern != "" && err != nil {
		report(diags, problem.InvalidValue.New("%s: %v.", receiptVariable, err))
	}
	return pattern
}

// recording is a create, update or destroy under way.
type recording struct {
	receipt.Run
	// to is nil when no receipt is wanted.
	to *receipt.Destination
}

// record begins a run. It adds an error if the run's receipt could not be written.
func (s *settings) record(command receipt.Command, spec *cluster.Spec, diags *diag.Diagnostics) *recording {
	ssh := s.engine.SSH
	rec := &recording{Run: receipt.Run{
		Command: command, Version: s.version, Started: time.Now(), Spec: spec,
		Secrets: append(s.packages.credentials.Secrets(), ssh.Secrets()...),
	}}
	if s.receiptPath == "" {
		return rec
	}
	to, err := receipt.Prepare(s.receiptPath, command, rec.Started)
	if err != nil {
		report(diags, problem.ReceiptUnwritable.New("%v.\n\n%s", err, untouched))
		return rec
	}
	rec.to = &to
	rec.Machine, _ = os.Hostname() // a receipt does without
	if operator, err := user.Current(); err == nil {
		rec.Operator = operator.Username
	}
	return rec
}

// conclude writes the receipt, and then does as fail does. A receipt that is
// lost is only a warning: an error would cost a finished run its state.
func (rec *recording) conclude(ctx context.Context, result engine.Result, err error, diags *diag.Diagnostics) bool {
	warn(diags, result.Warnings)
	hint := ""
	if result.After == nil {
		hint = "\n\n" + untouched
	}
	if rec.to == nil {
		return fail(diags, err, problem.RunFailed, hint)
	}
	rec.Finished, rec.Plan, rec.Warnings, rec.Err = time.Now(), result.Plan.Plan, result.Warnings, err
	if f := cmp.Or(result.After, result.Fleet); f != nil {
		rec.Hosts = f.Hosts
	}
	if path, lost := rec.to.Write(rec.Receipt()); lost != nil {
		report(diags, problem.ReceiptLost.New("The %s of %q has no receipt: %v.", rec.Command, rec.Spec.Name, lost))
	} else {
		tflog.Info(ctx, "receipt written", map[string]any{"cluster": rec.Spec.Name, "path": path})
		hint += "\n\nThe receipt of this run:\n  " + path // the CLI does not wrap an indented line
	}
	return fail(diags, err, problem.RunFailed, hint)
}

// underWay keeps the receipt up to date from now on, so that a provider that is killed leaves one. stop ends that.
func (rec *recording) underWay(p plan.Plan) (stop func()) {
	if rec.to == nil {
		return func() {}
	}
	rec.Plan, rec.Err = p.Plan, problem.Interrupted.New("The run had not ended when this was written. Unless it is still under way, the provider was killed.")
	write := func() {
		rec.Finished = time.Now()
		_, _ = rec.to.Write(rec.Receipt()) // conclude reports a place that fails
	}
	write()
	var writing sync.WaitGroup
	ended := make(chan struct{})
	writing.Go(func() {
		for {
			select {
			case <-ended:
				return
			case <-time.After(receiptEvery):
				write()
			}
		}
	})
	return func() { close(ended); writing.Wait() }
}
