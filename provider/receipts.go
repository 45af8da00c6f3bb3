package provider

import (
	"context"
	"fmt"
	"os"
	"os/user"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-log/tflog"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/engine"
	"terraform-provider-cargoship/internal/receipt"
)

const receiptVariable = "CARGOSHIP_RECEIPT_PATH"

// receiptPathOf falls back on the environment, which no validator has seen.
func receiptPathOf(attribute types.String, diags *diag.Diagnostics) string {
	if !attribute.IsNull() {
		return attribute.ValueString()
	}
	pattern := os.Getenv(receiptVariable)
	if err := receipt.CheckPattern(pattern); pattern != "" && err != nil {
		diags.AddError("Invalid receipt path", fmt.Sprintf("%s: %v.", receiptVariable, err))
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
		Secrets: append(s.packages.credentials.Secrets(), ssh.PrivateKey, ssh.Passphrase, ssh.SudoPassword),
	}}
	if s.receiptPath == "" {
		return rec
	}
	to, err := receipt.Prepare(s.receiptPath, command, rec.Started)
	if err != nil {
		diags.AddError("Receipt cannot be written", fmt.Sprintf("%v.\n\nNo host was changed. Correct the provider's receipt_path, or %s.", err, receiptVariable))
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
func (rec *recording) conclude(ctx context.Context, result engine.Result, summary string, err error, diags *diag.Diagnostics) bool {
	if rec.to == nil {
		return fail(diags, summary, err, "")
	}
	rec.Finished, rec.Plan, rec.After, rec.Warnings, rec.Err = time.Now(), result.Plan, result.View, result.Warnings, err
	path, lost := rec.to.Write(rec.Receipt())
	if lost != nil {
		diags.AddWarning("Receipt was not written", fmt.Sprintf("The %s of %q has no receipt: %v. The run and its state are not affected.", rec.Command, rec.Spec.Name, lost))
		return fail(diags, summary, err, "")
	}
	tflog.Info(ctx, "receipt written", map[string]any{"cluster": rec.Spec.Name, "path": path})
	// The CLI does not wrap an indented line.
	return fail(diags, summary, err, "\n\nThe receipt of this run:\n  "+path)
}
