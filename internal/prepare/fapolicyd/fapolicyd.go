// Package fapolicyd gives a host's fapolicyd a package's rules, and lets the
// package's programs and the engine's run.
package fapolicyd

import (
	"context"
	_ "embed"
	"slices"
	"strings"

	"terraform-provider-cargoship/internal/prepare"
)

var (
	//go:embed probe.sh
	probe string
	//go:embed actions.sh
	actions string
)

// Task carries out a package's os.fapolicyd and its executable files' rules.
type Task struct{}

var _ prepare.Task = Task{}

// Name implements prepare.Task.
func (Task) Name() string { return "fapolicyd" }

// Probe implements prepare.Task.
func (Task) Probe() string { return probe }

// Actions implements prepare.Task.
func (Task) Actions() string { return actions }

// Plan implements prepare.Task. Every package has programs and few hosts have
// fapolicyd, so a package without rules asks nothing until a host is seen to have it.
func (task Task) Plan(t prepare.Target) prepare.Need {
	need := prepare.Need{Title: "fapolicyd rules", Unknown: true}
	if t.Package == nil {
		return need
	}
	rules, found := packageRules(t), strings.TrimSpace(t.Report(task).Text)
	need.Digest = prepare.Digest(rules, t.Package.Definition.Spec.Type, executables(t))
	need.Note, need.Unknown = "add rules if it has fapolicyd", false
	problems := &need.Refusals
	if rules == "" {
		need.Note, need.Unsaid, need.Unknown = "allow the engine in fapolicyd", true, found != "installed"
		problems = &need.Warnings
	}
	if found == "unusable" {
		problems.Addf(t.Host.Key, "fapolicyd cannot take rules", "its fapolicyd does not keep its rules in /etc/fapolicyd/rules.d, so none can be added for the package and the engine. "+
			"Install version 1.1 or later of the OS package fapolicyd, move the host's rules there, and remove /etc/fapolicyd/fapolicyd.rules.")
	}
	return need
}

// packageRules ends in a newline, or fagenrules would join its last rule to the next file's first.
func packageRules(t prepare.Target) string {
	if strings.TrimSpace(t.OS().Fapolicyd) == "" {
		return ""
	}
	return strings.TrimSuffix(t.OS().Fapolicyd, "\n") + "\n"
}

func executables(t prepare.Target) []string { return t.Package.Executables(string(t.Host.Role.Base())) }

// allowRules lets programs run, and those in dirs. It also returns the paths
// that a rule cannot name: a space ends a value, and a comma makes it a list.
func allowRules(programs, dirs []string) (rules string, unnamed []string) {
	var objects []string
	add := func(attribute, path string) {
		if !strings.HasPrefix(path, "/") || path == "/" || strings.ContainsFunc(path, func(r rune) bool { return r <= ' ' || r == ',' }) {
			unnamed = append(unnamed, path)
		} else {
			objects = append(objects, "allow perm=any all : "+attribute+"="+path+"\n")
		}
	}
	for _, program := range programs {
		add("path", program)
	}
	for _, dir := range dirs {
		if !slices.ContainsFunc(dirs, func(parent string) bool { return strings.HasPrefix(dir, parent+"/") }) {
			add("dir", strings.TrimSuffix(dir, "/")+"/")
		}
	}
	slices.Sort(objects)
	return strings.Join(slices.Compact(objects), ""), unnamed
}

// Apply implements prepare.Task.
func (task Task) Apply(ctx context.Context, s prepare.Session, t prepare.Target) error {
	programs := executables(t)
	// An adopted engine is upgraded where it was found.
	if t.Facts.Adopted() && t.Facts.Engine.Binary != "" {
		programs = append(programs, t.Facts.Engine.Binary)
	}
	allowed, unnamed := allowRules(programs, t.Needs.ProgramDirs)
	if len(unnamed) > 0 && t.Report(task).Text != "" {
		for i, path := range unnamed {
			if !slices.Contains(programs, path) {
				unnamed[i] = "the engine's data directory" // a value of the configuration, which may be sensitive
			}
		}
		s.Warn("fapolicyd may block a program", "a rule cannot name a path with a space or a comma, so there is none for: "+strings.Join(unnamed, "; ")+". Allow it by dir or sha256hash in os.fapolicyd.")
	}
	return s.Do(ctx, "apply_fapolicyd", packageRules(t), allowed)
}

// Undo implements prepare.Task.
func (Task) Undo(ctx context.Context, s prepare.Session) error { return s.Do(ctx, "undo_fapolicyd") }
