package receipt

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"terraform-provider-cargoship/internal/collection"
	"terraform-provider-cargoship/internal/problem"
	"terraform-provider-cargoship/internal/step"
)

type redactor struct {
	titles          map[step.Phase]string
	hosts, profiles aliases
	// roles are by alias.
	roles map[string]string
}

// Redact returns a receipt that can be published. It is built anew, field by field, so
// whatever is not named here is left out. Its sentences are made from codes, with these
// titles of phases, and no text is copied unless it is a value that is the same everywhere.
func (r Receipt) Redact(titles map[step.Phase]string) Receipt {
	x, in := redactor{titles, aliases{}, aliases{}, map[string]string{}}, r.Invocation
	hosts := collection.Map(r.Hosts, x.host) // first, since aliases follow their order
	return Receipt{
		SchemaVersion: SchemaVersion,
		Redacted:      true,
		Invocation: Invocation{
			Command: oneOf(in.Command, Create, Update, Destroy, "apply", "prepare", "reset"),
			Version: shaped(versionShape, in.Version), Commit: shaped(hashShape, in.Commit), Platform: shaped(platformShape, in.Platform), DryRun: in.DryRun,
			StartedAt: in.StartedAt.UTC(), FinishedAt: in.FinishedAt.UTC(), Duration: shaped(durationShape, in.Duration),
		},
		Package: redactPackage(r.Package),
		Cluster: Cluster{HostCount: r.Cluster.HostCount},
		Phases:  collection.Map(r.Phases, x.phase),
		Hosts:   hosts,
		Outcome: x.outcome(r.Outcome),
	}
}

// aliases stand for names, and are numbered as they are first asked for.
type aliases map[string]string

func (a aliases) of(kind, name string) string {
	if name != "" && a[name] == "" {
		a[name] = fmt.Sprintf("%s-%02d", kind, len(a)+1)
	}
	return a[name]
}

func (x redactor) alias(address string) string { return x.hosts.of("host", address) }

func redactPackage(p *Package) *Package {
	if p == nil {
		return nil
	}
	return &Package{
		Name: shaped(engineShape, p.Name), Version: shaped(versionShape, p.Version),
		SHA256: shaped(hashShape, p.SHA256), Digest: shaped(hashShape, p.Digest),
		Architecture: shaped(archShape, p.Architecture), Engine: shaped(engineShape, p.Engine),
		Signed: p.Signed, Verification: oneOf(p.Verification, "never", "if-possible", "always"),
	}
}

func (x redactor) host(h Host) Host {
	alias := x.alias(h.Address)
	x.roles[alias] = oneOf(h.Role, "controller", "worker", "controller+worker")
	return Host{
		Address: alias, Role: x.roles[alias], Profile: x.profiles.of("profile", h.Profile),
		Arch: shaped(archShape, h.Arch), OS: shaped(osShape, h.OS), OSVersion: shaped(versionShape, h.OSVersion),
		EngineVersion: shaped(versionShape, h.EngineVersion),
		Changed:       h.Changed, PhasesNamed: h.PhasesNamed, PhasesReporting: h.PhasesReporting,
	}
}

func (x redactor) phaseCode(code step.Phase) step.Phase {
	return oneOf(code, slices.Collect(maps.Keys(x.titles))...)
}

// title is for a phase that comes without its code.
func (x redactor) title(text string) string {
	return oneOf(text, append(slices.Collect(maps.Values(x.titles)), planning)...)
}

func (x redactor) phase(p Phase) Phase {
	return Phase{
		Code: x.phaseCode(p.Code), Title: cmp.Or(x.titles[p.Code], x.title(p.Title)),
		Disposition: oneOf(p.Disposition, Ran, Planned, Skipped), DryRun: oneOf(p.DryRun, "skip", "read-only", "own-path"),
		Declared: p.Declared, Changed: p.Changed, HostsDeclared: p.HostsDeclared, Duration: shaped(durationShape, p.Duration),
		Hosts: collection.Map(p.Hosts, func(h PhaseHost) PhaseHost { return x.step(h, x.titles[p.Code] != "") }),
	}
}

// step keeps codes only in a phase of ours, since another program may mean anything by them.
func (x redactor) step(h PhaseHost, ours bool) PhaseHost {
	out := PhaseHost{Host: x.alias(h.Host), Changed: h.Changed}
	if ours {
		out.Step = shaped(codeShape, h.Step)
		out.Effects = collection.Map(h.Effects, func(e step.Effect) step.Effect { return shaped(codeShape, e) })
	}
	note := string(out.Step)
	if out.Step == (step.Join{}).Kind() {
		note += " as " + cmp.Or(x.roles[out.Host], removed)
	}
	out.Details = collection.Map(h.Details, func(d Detail) Detail {
		if d.Path == "" && note != "" && !slices.Contains(shortfalls, d.Reason) {
			return Detail{Reason: note}
		}
		return Detail{Path: publicPath(d.Path), Reason: publicReason(d.Reason)}
	})
	return out
}

func (x redactor) outcome(o Outcome) Outcome {
	out := Outcome{
		Succeeded: o.Succeeded, Changed: o.Changed, ChangedSignal: oneOf(o.ChangedSignal, Complete, Partial, Unknown),
		ChangedUndeclared: collection.Map(o.ChangedUndeclared, x.title), HostsUndeclared: collection.Map(o.HostsUndeclared, x.title),
		Warnings: collection.Map(o.Warnings, x.warning),
	}
	var lines []string
	for _, p := range o.Problems {
		public, line := x.problem(p)
		out.Problems, lines = append(out.Problems, public), append(lines, line)
	}
	out.Error = cmp.Or(strings.Join(lines, "\n"), oneOf(o.Error))
	return out
}

func (x redactor) warning(w Warning) Warning {
	kind := kindOf(w.Code)
	reason := cmp.Or(kind.Title, publicReason(w.Reason))
	return Warning{Code: kind.Code, Phase: x.title(w.Phase), Host: x.alias(w.Host), Path: publicPath(w.Path), Reason: reason}
}

// problem returns what may be known of a problem, and that in words.
func (x redactor) problem(p Problem) (Problem, string) {
	kind := kindOf(p.Code)
	out := Problem{Code: kind.Code, Phase: x.phaseCode(p.Phase), Hosts: collection.Map(p.Hosts, x.alias), ExitStatus: p.ExitStatus}
	said := problem.Problem{Kind: problem.Kind{Title: cmp.Or(kind.Title, removed)}, Hosts: out.Hosts, Detail: removed}
	if title := x.titles[p.Phase]; title != "" {
		said.Title = problem.FailureOf(title)
	}
	if p.ExitStatus != 0 {
		said.Detail = fmt.Sprintf("exit status %d: %s", p.ExitStatus, removed)
	}
	for _, c := range causes {
		if c.code == p.Cause {
			out.Cause, said.Detail = c.code, c.err.Error()+": "+said.Detail
		}
	}
	return out, said.Error()
}

// kindOf is zero for a code that the catalogue lacks.
func kindOf(code problem.Code) problem.Kind {
	if kind := collection.Find(problem.Catalogue(), func(k *problem.Kind) bool { return k.Code == code }); kind != nil {
		return **kind
	}
	return problem.Kind{}
}
