package plan

import (
	"terraform-provider-cargoship/internal/distro"
	"terraform-provider-cargoship/internal/problem"
	"terraform-provider-cargoship/internal/redact"
)

// checkPackage makes sure that there is a package where one is needed, and that it suits the cluster.
func checkPackage(f *Fleet) (found problem.List) {
	if f.Package == nil {
		// A new entry that cannot be seen yet may turn out to be a member.
		if hosts := f.Hosts.Where(joining, func(h *Host) bool { return h.Facts != nil || h.Replaced || f.Creating() }); len(hosts) > 0 {
			found.Add(problem.NoPackageToInstall.New("The engine must be installed on %s.", list(hosts.Keys())))
		}
		return found
	}
	if f.badVersion != nil {
		found.Add(problem.BadPackage.New("Its spec.version: %v.", f.badVersion))
	}
	if f.Package.Stale != "" {
		found.Add(problem.CachedPackage.New("%s", f.Package.Stale))
	}
	if f.unrendered != nil {
		found.Add(problem.Unrendered.New("%s\n\n", redact.Text(f.unrendered.Error(), f.Spec.Secrets()...)))
	}
	for _, text := range f.Package.Warnings {
		found.Add(problem.PackageValues.New("%s\n\n", text))
	}
	running := f.Memory.Distro
	if h := f.Hosts.Where(observed, holdsCluster).First(); running == "" && h != nil {
		running = h.Facts.Engine.Distro
	}
	if running != "" && running != f.Package.Distro {
		found.Add(problem.OtherEngine.New("The cluster runs %s and the package holds %s. One cannot be turned into the other.", running, f.Package.Distro))
	}
	return found
}

// checkEngineConfig lets the engine judge each host's configuration.
func checkEngineConfig(f *Fleet) problem.List {
	return checkEach(f.Hosts.Where((*Host).IsPresent), func(h *Host) problem.List { return f.Distro.Check(f.NodeOf(h)) })
}

func checkSuited(f *Fleet) (found problem.List) {
	for _, h := range f.Hosts.Where(func(h *Host) bool { return h.unsuited != nil }) {
		found.Add(problem.Unsuited.On(h.Key, "%v.", h.unsuited))
	}
	return found
}

// checkEngineWhole refuses a package that would leave a host without a part of its engine.
func checkEngineWhole(f *Fleet) problem.List {
	return checkEach(f.Hosts.Where(observed, func(h *Host) bool { return joining(h) || h.Work.Install }), func(h *Host) problem.List {
		return distro.CheckEngine(f.Distro, f.NodeOf(h))
	})
}

// checkUnfollowed says so when settings cannot reach a host's files.
func checkUnfollowed(f *Fleet) (found problem.List) {
	s := f.Spec
	for _, h := range f.Hosts.Where(f.compared, not(f.follows)) {
		switch asOriginal := h.Facts.Unpackaged() || f.Memory.Imported != nil && f.Package == nil; {
		case asOriginal && f.Package != nil, !asOriginal && f.hasDeclared(h):
		case f.Package != nil:
			found.Add(problem.HeldConfiguration.On(h.Key, "its files are those of its own version."))
		case !asOriginal:
			found.Add(problem.NoPackageToConfigure.New("A setting of the engine changed, and its files are rendered from the package."))
		case len(s.EngineConfig)+len(s.SecretEngineConfig)+len(h.EngineConfig)+len(h.Environment) > 0:
			found.Add(problem.NoPackageToConfigure.New("engine_config and environment are rendered into files together with the package."))
		case len(s.TLSSAN)+len(s.Values)+len(s.SecretValues)+len(s.Registries) > 0:
			found.Add(problem.SettingsWait.New("tls_san, values and registries are neither compared nor applied without one."))
		}
	}
	return found
}

// hasDeclared reports whether h's files were made from today's settings. Its record is not told of a
// setting that changed none of them. State is, but knows nothing of secrets.
func (f *Fleet) hasDeclared(h *Host) bool {
	return h.Record().Declared == f.Spec.Declared(h.Host) ||
		len(f.Spec.Secrets()) == 0 && f.LastApplied[h.NodeName].Declared == f.Spec.Public().Declared(h.Host)
}
