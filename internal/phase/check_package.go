package phase

import (
	"fmt"
	"strings"

	"terraform-provider-cargoship/internal/redact"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/distro"
	"terraform-provider-cargoship/internal/drift"
	"terraform-provider-cargoship/internal/facts"
	"terraform-provider-cargoship/internal/record"
)

func list(items []string) string { return strings.Join(items, ", ") }

func (v *View) refusePackage(summary, format string, args ...any) {
	v.refusals.Add(cluster.Problem{Summary: summary, Detail: fmt.Sprintf(format, args...), Attribute: "package"})
}

// checkPackage makes sure that there is a package where one is needed, and
// that it suits the cluster.
func checkPackage(v *View) {
	if v.Package == nil {
		// A new entry that cannot be seen yet may turn out to be a member.
		if hosts := v.Hosts.Where(joining, func(h *Host) bool { return h.Facts != nil || h.Replaced || v.Creating() }); len(hosts) > 0 {
			v.refusePackage("No package to install from", "The engine must be installed on %s. Set package.", list(hosts.Keys()))
		}
		return
	}
	var err error
	if v.Version, err = cluster.ParseVersion(v.Package.EngineVersion); err != nil {
		v.refusePackage("Package cannot be used", "Its spec.version: %v.", err)
	}
	renderPackage(v)
	running := v.Memory.Distro
	for _, h := range v.Hosts.Where(observed, holdsCluster) {
		if running == "" {
			running = h.Facts.Engine.Distro
		}
	}
	if running != "" && running != v.Package.Distro {
		v.refusePackage("Package is for another engine",
			"The cluster runs %s and the package holds %s. One cannot be turned into the other: use a %[1]s package, or build a new cluster.", running, v.Package.Distro)
	}
}

// renderPackage puts the package, with its values filled in, in its own place.
func renderPackage(v *View) {
	if v.Package.Stale != "" {
		v.warnings.Add(cluster.Problem{Summary: "Package taken from the cache", Detail: v.Package.Stale, Attribute: "package"})
	}
	rendered, err := v.Package.Render(v.inputs())
	if err != nil {
		v.refusals.Add(cluster.Problem{Summary: "Package cannot be rendered", Detail: redact.Text(err.Error(), v.Spec.Secrets()...), Attribute: "values"})
		return
	}
	for _, text := range rendered.Warnings {
		v.warnings.Add(cluster.Problem{Summary: "Package values", Detail: text, Attribute: "values"})
	}
	v.Package = rendered
}

// checkEngineConfig lets the engine judge each host's configuration.
func checkEngineConfig(v *View) {
	v.forEach(v.Hosts.Where(present), func(v *View, h *Host) {
		refusals, warnings := v.Distro.Check(v.NodeOf(h))
		v.refusals.Add(refusals...)
		v.warnings.Add(warnings...)
	})
}

// compare works out the files each observed host should have, and which differ.
func compare(v *View) {
	v.forEach(v.Hosts.Where(present, observed), func(v *View, h *Host) {
		var err error
		if h.Want, err = distro.Desire(v.Distro, v.NodeOf(h)); err != nil {
			v.refusals.Addf(h.Key, "Package does not suit the host", "%v.", err)
			return
		}
		var prunable []record.Kind
		if v.Package != nil && (!h.Joined || v.Follows(h)) {
			prunable = []record.Kind{record.KindFile, record.KindEngine, record.KindPackage, record.KindImage, record.KindConfig}
		}
		h.Files = drift.Files(h.Want.Files, h.Facts, prunable...)
	})
}

// Declared digests the settings of h that only a package can turn into files.
func (v *View) Declared(h *Host) string {
	return facts.Digest(fmt.Append(nil, v.Spec.EngineConfig, h.EngineConfig, v.Spec.TLSSAN, v.Spec.APIHost(),
		v.Spec.Values, v.Spec.SecretValues, v.Spec.SecretEngineConfig, v.Spec.Registries, h.Environment))
}
