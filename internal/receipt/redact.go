package receipt

import "time"

// Redact returns a receipt that can be published. It is built anew, field by
// field, so whatever is not named here is left out, and no text is copied
// without passing a test of its own.
func (r Receipt) Redact() Receipt {
	n := namesIn(r)
	in, out := r.Invocation, r.Outcome
	return Receipt{
		SchemaVersion: SchemaVersion,
		Redacted:      true,
		Invocation: Invocation{
			Command: Command(n.command(in.Command)), Version: shaped(versionShape, in.Version), Commit: shaped(hashShape, in.Commit),
			Platform: shaped(platformShape, in.Platform), DryRun: in.DryRun,
			StartedAt: in.StartedAt.UTC(), FinishedAt: in.FinishedAt.UTC(), Duration: validDuration(in.Duration),
		},
		Package: redactPackage(r.Package),
		Cluster: Cluster{HostCount: r.Cluster.HostCount},
		Phases:  each(r.Phases, n.phase),
		Hosts:   each(r.Hosts, n.host),
		Outcome: Outcome{
			Succeeded: out.Succeeded, Error: n.message(out.Error), Changed: out.Changed,
			ChangedSignal:     oneOf(out.ChangedSignal, Complete, Partial, Unknown),
			ChangedUndeclared: each(out.ChangedUndeclared, n.title), HostsUndeclared: each(out.HostsUndeclared, n.title),
			Warnings: each(out.Warnings, n.warning),
		},
	}
}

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

func (n *names) phase(p Phase) Phase {
	return Phase{
		Title: n.title(p.Title), Explanation: n.prose(p.Explanation),
		Disposition: oneOf(p.Disposition, Ran, Planned, Skipped), DryRun: oneOf(p.DryRun, "skip", "read-only", "own-path"),
		Declared: p.Declared, Changed: p.Changed, HostsDeclared: p.HostsDeclared, Duration: validDuration(p.Duration),
		Hosts: each(p.Hosts, func(h PhaseHost) PhaseHost {
			return PhaseHost{Host: n.aliases[h.Host], Changed: h.Changed, Details: each(h.Details, n.detail)}
		}),
	}
}

func (n *names) detail(d Detail) Detail {
	return Detail{Path: publicPath(d.Path), Reason: n.reason(d.Reason)}
}

func (n *names) host(h Host) Host {
	return Host{
		Address: n.aliases[h.Address], Role: oneOf(h.Role, "controller", "worker", "controller+worker"), Profile: n.profiles[h.Profile],
		Arch: shaped(archShape, h.Arch), OS: shaped(osShape, h.OS), OSVersion: shaped(versionShape, h.OSVersion),
		EngineVersion: shaped(versionShape, h.EngineVersion),
		Changed:       h.Changed, PhasesNamed: h.PhasesNamed, PhasesReporting: h.PhasesReporting,
	}
}

func (n *names) warning(w Warning) Warning {
	return Warning{Phase: n.title(w.Phase), Host: n.aliases[w.Host], Path: publicPath(w.Path), Reason: n.reason(w.Reason)}
}

func validDuration(text string) string {
	if _, err := time.ParseDuration(text); err != nil {
		return ""
	}
	return text
}
