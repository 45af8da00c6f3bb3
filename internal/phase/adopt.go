package phase

import (
	"slices"
	"strings"

	"terraform-provider-cargoship/internal/bundle"
	"terraform-provider-cargoship/internal/distro"
	"terraform-provider-cargoship/internal/drift"
	"terraform-provider-cargoship/internal/facts"
	"terraform-provider-cargoship/internal/record"
)

// Unseen lists, by host key, the files that a package would place on adopted
// hosts for the first time, and that their probes did not look for.
func Unseen(in Input) map[string][]facts.Wanted {
	if in.Package == nil {
		return nil
	}
	v, unseen := Survey(in), map[string][]facts.Wanted{}
	hosts := v.Hosts.Where(managed, v.Owns, func(h *Host) bool { return h.Facts.Adopted() })
	if len(hosts) == 0 || !v.passes([]func(*View){checkPackage}) {
		return nil
	}
	for _, h := range hosts {
		// The plan reports a package that does not suit the host.
		if want, err := distro.Desire(v.Distro, v.NodeOf(h)); err == nil {
			unseen[h.Key] = want.Unseen(h.Facts)
		}
	}
	return unseen
}

// takeOver lets the package decide a host's files from now on.
func (v *View) takeOver(h *Host) {
	h.Work.Install, h.Work.Reasons = true, append([]string{"take over its files"}, h.Work.Reasons...)
	var kept []string
	for _, f := range h.Want.Kept {
		kept = append(kept, f.Path)
	}
	if len(kept) > 0 {
		v.warnings.Addf(h.Key, "Host keeps how its engine is started", "its own units and runtime settings stay, so the package's %s is not installed there.", list(kept))
	}
}

// explainUnapplied says so when a host that runs as it was found has settings declared for it.
func (v *View) explainUnapplied(h *Host) {
	s := v.Spec
	switch {
	case v.Package != nil: // it holds its version
	case len(s.EngineConfig)+len(s.SecretEngineConfig)+len(h.EngineConfig)+len(h.Environment) > 0:
		v.refusePackage("No package to configure from", "engine_config and environment are rendered into files together with the package. Set package, to the version that runs if nothing else is to change.")
	case len(s.TLSSAN)+len(s.Values)+len(s.SecretValues)+len(s.Registries) > 0:
		v.warnings.Addf("", "Settings wait for a package", "tls_san, values and registries are neither compared nor applied until package is set.")
	}
}

// checkBinary refuses a package that would put a second engine beside an adopted host's own.
func checkBinary(v *View) {
	for _, h := range v.Hosts.Where(managed, v.Follows, func(h *Host) bool { return h.Facts.Adopted() && h.Facts.Engine.Binary != "" && h.Want.Method != "" }) {
		have := strings.Replace(h.Facts.Engine.Binary, "/usr/bin/", "/bin/", 1)
		replaced := slices.ContainsFunc(h.Want.Files, func(f distro.File) bool { return strings.Replace(f.Path, "/usr/bin/", "/bin/", 1) == have })
		if !replaced && (h.Want.Method == bundle.MethodBinary || !strings.HasPrefix(have, "/bin/")) {
			v.refusals.Add(distro.Unmanageable(v.NodeOf(h), "its engine is %s, and the package, which installs by %s, would not replace that. "+
				"Build one that installs the same way as the host was.", h.Facts.Engine.Binary, h.Want.Method))
		}
	}
}

// checkOverrides refuses to replace the chart values that a site has written for itself.
func checkOverrides(v *View) {
	for _, h := range v.Hosts.Where(managed, func(h *Host) bool { return h.Facts.Adopted() }) {
		for _, f := range h.Files {
			if f.Want.Kind == record.KindManifest && f.Reason == drift.OutOfSync && h.Record().File(f.Want.Path) == nil {
				v.refusals.Add(distro.Unmanageable(v.NodeOf(h), "it has its own %s, which differs from the package's. "+
					"Set values so that they agree, or move the file out of that directory to have it replaced.", f.Want.Path))
			}
		}
	}
}

// spared reports whether a manifest stays although nothing declares it. With no
// package to say otherwise, those of a package do, and those that an import found.
func (v *View) spared(m record.Manifest) bool {
	return v.Package == nil && (m.Packaged || v.Memory.Imported != nil && slices.Contains(v.Memory.Imported.Manifests, m.File))
}

// Dropped lists the manifests in a host's record that are to be deleted.
func (v *View) Dropped(h *Host) []record.Manifest {
	return slices.DeleteFunc(drift.DroppedManifests(h.Want, h.Record()), v.spared)
}
