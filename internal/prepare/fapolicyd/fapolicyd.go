// Package fapolicyd gives a host's fapolicyd a package's rules, and lets the
// package's programs and the engine's run.
package fapolicyd

import (
	"context"
	_ "embed"
	"slices"
	"strings"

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

const taskName = "fapolicyd"

// Task carries out a package's os.fapolicyd and its executable files' rules.
func Task() prepare.Task { return prepare.NewTask(taskName, probe, actions, plan) }

// Every package has programs and few hosts have fapolicyd, so a package
// without rules asks nothing until a host is seen to have it.
func plan(t prepare.Target) prepare.Need {
	need := prepare.Need{Title: "fapolicyd rules", Unknown: true}
	if t.Package == nil {
		return need
	}
	report := strings.TrimSpace(t.Report(taskName).Text)
	c := change{Rules: packageRules(t), Programs: t.Package.Executables(t.Host.Role.Base()), Dirs: t.Needs.ProgramDirs, Present: report != ""}
	need.Digest = digest.Of(c.Rules, t.Package.Definition.Spec.Type, c.Programs)
	// An adopted engine is upgraded where it is.
	if t.Facts.Adopted() && t.Facts.Engine.Binary != "" {
		c.Programs = append(c.Programs, t.Facts.Engine.Binary)
	}
	need.Change, need.Note, need.Unknown = c, "add rules if it has fapolicyd", false
	if c.Rules == "" {
		need.Note, need.Observed, need.Unknown = "allow the engine in fapolicyd", true, report != "installed"
	}
	if report == "unusable" {
		need.Problems.Add(problem.FapolicydUnusable.On(t.Host.Key,
			"its fapolicyd does not keep its rules in /etc/fapolicyd/rules.d, so none can be added for the package and the engine.").WarningIf(c.Rules == ""))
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

type change struct {
	// Rules are the package's. Programs, and all that are in Dirs, are let run.
	Rules          string
	Programs, Dirs []string
	// Present is set when the host was seen to have fapolicyd.
	Present bool
}

func (c change) Apply(ctx context.Context, s host.Session) error {
	allowed, unnamed := allowRules(c.Programs, c.Dirs)
	if len(unnamed) > 0 && c.Present {
		for i, path := range unnamed {
			if !slices.Contains(c.Programs, path) {
				unnamed[i] = "the engine's data directory" // a value of the configuration, which may be sensitive
			}
		}
		s.Warn(problem.FapolicydMayBlock.New("a rule cannot name a path with a space or a comma, so there is none for: %s.", strings.Join(unnamed, "; ")))
	}
	return s.Do(ctx, "apply_fapolicyd", c.Rules, allowed)
}
