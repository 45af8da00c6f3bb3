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
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"terraform-provider-cargoship/internal/bundle"
	"terraform-provider-cargoship/internal/digest"
	"terraform-provider-cargoship/internal/host"
	"terraform-provider-cargoship/internal/prepare"
	"terraform-provider-cargoship/internal/problem"
)

var (
	//go:embed probe.sh
	probe string
	//go:embed actions.sh
	actions string
)

const taskName = "selinux"

// Task carries out a package's os.selinux.
func Task() prepare.Task { return prepare.NewTask(taskName, probe, actions, plan).UndoneBy(undo) }

func plan(t prepare.Target) prepare.Need {
	need := prepare.Need{Title: "SELinux policy", Unknown: t.Package == nil}
	if need.Unknown {
		return need
	}
	want := t.OS().SELinux
	parts := slices.Concat(count(len(want.Modules), "module"), count(len(want.Booleans), "boolean"), count(len(want.FileContexts), "file context"))
	if len(parts) > 0 {
		need.Note, need.Change, need.Digest = "set "+strings.Join(parts, ", ")+" if it has SELinux", policy(want), digestOf(want)
	}
	report := strings.Split(t.Report(taskName).Text, "\n")
	for _, tool := range []struct {
		name, osPackage string
		needed          bool
	}{
		{"semanage", "policycoreutils-python-utils", len(want.Booleans)+len(want.FileContexts) > 0},
		{"semodule", "policycoreutils", len(want.Modules) > 0},
	} {
		if slices.Contains(report, "lacks "+tool.name) && (tool.needed || slices.Contains(report, "uses "+tool.name)) {
			need.Problems.Add(problem.SELinuxToolMissing.On(t.Host.Key,
				"it has an SELinux policy but no %s, which os.selinux is set and withdrawn with.", tool.name).
				Advising("Install the OS package %s there.", tool.osPackage))
		}
	}
	return need
}

func count(n int, noun string) []string {
	if n == 0 {
		return nil
	}
	return []string{english.Plural(n, noun, "")}
}

// digestOf spells modules as hosts have them recorded. The names in it are part of that format, and follow no type.
func digestOf(want bundle.SELinux) string {
	var modules, contexts []string
	for _, m := range want.Modules {
		modules = append(modules, fmt.Sprintf("bundle.SELinuxModule{Name:%q, CIL:%q, Priority:%d}", m.Name, m.CIL, m.Priority))
	}
	for _, c := range want.FileContexts {
		contexts = append(contexts, digest.Fields(c.Path, c.Type, c.FileType))
	}
	list := "{" + strings.Join(modules, ", ") + "}"
	if want.Modules == nil {
		list = "(nil)"
	}
	return digest.Of("[]bundle.SELinuxModule"+list, want.Booleans, contexts)
}

func undo(ctx context.Context, s host.Session) error {
	if err := (policy{}).Apply(ctx, s); err != nil {
		return err
	}
	return s.Do(ctx, "drop_selinux")
}
