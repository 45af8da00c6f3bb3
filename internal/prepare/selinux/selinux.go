// Package selinux puts a package's policy modules, booleans and file contexts
// in a host's policy store, and takes them out again.
//
// What the store had before is written to a ledger on the host ahead of each
// change, and stays there until it has been put back.
package selinux

import (
	"context"
	_ "embed"
	"fmt"
	"maps"
	"slices"
	"strings"

	"terraform-provider-cargoship/internal/bundle"
	"terraform-provider-cargoship/internal/prepare"
)

var (
	//go:embed probe.sh
	probe string
	//go:embed actions.sh
	actions string
)

// Task carries out a package's os.selinux.
type Task struct{}

var _ prepare.Task = Task{}

// Name implements prepare.Task.
func (Task) Name() string { return "selinux" }

// Probe implements prepare.Task.
func (Task) Probe() string { return probe }

// Actions implements prepare.Task.
func (Task) Actions() string { return actions }

// Plan implements prepare.Task.
func (task Task) Plan(t prepare.Target) prepare.Need {
	need := prepare.Need{Title: "SELinux policy", Unknown: t.Package == nil}
	if need.Unknown {
		return need
	}
	want := t.OS().SELinux
	if parts := slices.Concat(count(len(want.Modules), "module"), count(len(want.Booleans), "boolean"), count(len(want.FileContexts), "file context")); len(parts) > 0 {
		need.Note = "set " + strings.Join(parts, ", ") + " if it has SELinux"
		need.Digest = prepare.Digest(fmt.Sprintf("%#v", want.Modules), want.Booleans, want.FileContexts)
	}
	report := strings.Split(t.Report(task).Text, "\n")
	needed := map[string]bool{"semodule": len(want.Modules) > 0, "semanage": len(want.Booleans)+len(want.FileContexts) > 0}
	packages := map[string]string{"semodule": "policycoreutils", "semanage": "policycoreutils-python-utils"}
	for _, tool := range slices.Sorted(maps.Keys(needed)) {
		if slices.Contains(report, "lacks "+tool) && (needed[tool] || slices.Contains(report, "uses "+tool)) {
			need.Refusals.Addf(t.Host.Key, "SELinux tool is missing", "it has an SELinux policy but no %s, which os.selinux is set and withdrawn with. Install the OS package %s there.", tool, packages[tool])
		}
	}
	return need
}

func count(n int, noun string) []string {
	switch n {
	case 0:
		return nil
	case 1:
		return []string{"1 " + noun}
	}
	return []string{fmt.Sprintf("%d %ss", n, noun)}
}

// Apply implements prepare.Task.
func (Task) Apply(ctx context.Context, s prepare.Session, t prepare.Target) error {
	return converge(ctx, s, t.OS().SELinux)
}

// Undo implements prepare.Task.
func (Task) Undo(ctx context.Context, s prepare.Session) error {
	if err := converge(ctx, s, bundle.SELinux{}); err != nil {
		return err
	}
	return s.Do(ctx, "drop_selinux")
}
