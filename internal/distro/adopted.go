package distro

import (
	"path"
	"slices"
	"strings"

	"terraform-provider-cargoship/internal/bundle"
	"terraform-provider-cargoship/internal/problem"
	"terraform-provider-cargoship/internal/record"
	"terraform-provider-cargoship/internal/survey"
	"terraform-provider-cargoship/internal/systemd"
)

// OriginalDir holds the original settings of an adopted cluster,
// where the engine's own copy is rewritten or is on other hosts.
const OriginalDir = record.Dir + "/found"

// ClusterAdopted reports whether n is, or will be, part of a cluster made by other means.
func (n Node) ClusterAdopted() bool {
	if n.Facts != nil && (n.Facts.Record != nil || n.Facts.Engine.Joined) {
		return n.Facts.ClusterAdopted()
	}
	return n.Leader.ClusterAdopted()
}

// AsOriginal is n with nothing asked of its engine by a package or the configuration.
func (n Node) AsOriginal() Node {
	spec := *n.Spec
	spec.EngineConfig, spec.SecretEngineConfig, spec.TLSSAN = nil, nil, nil
	n.Spec, n.Host.EngineConfig, n.Package = &spec, nil, &bundle.Package{}
	return n
}

// Service is how a host's engine is started, leaving out the given drop-ins.
func Service(h *survey.Host, without ...string) (systemd.Service, error) {
	files := slices.DeleteFunc(slices.Clone(h.Engine.UnitFiles), func(file string) bool { return slices.Contains(without, file) })
	// Drop-ins apply by name, whichever directory they are in.
	slices.SortStableFunc(files[min(1, len(files)):], func(a, b string) int { return strings.Compare(path.Base(a), path.Base(b)) })
	return systemd.Read(files, func(file string) []byte { return h.Files[file].Content })
}

// setsUp reports whether a file decides how the engine or its runtime is
// started, so that the flags of an adopted host may be in its own version of it.
func setsUp(file string) bool {
	return !strings.Contains(path.Base(file), "cargoship") && (strings.Contains(file, "/systemd/system/") ||
		slices.Contains([]string{"/etc/default", "/etc/sysconfig"}, path.Dir(file)) ||
		slices.Contains([]string{"/etc/containerd/config.toml", "/etc/crictl.yaml"}, file))
}

// yieldTo leaves an adopted host its own units and runtime settings, unless they
// are the package's already, and leaves the files that it had their modes.
func (d *Desired) yieldTo(h *survey.Host) {
	var files []File
	for _, f := range d.Files {
		have, exists := h.Files[f.Path]
		known := h.Record.File(f.Path)
		if known == nil && setsUp(f.Path) && have.SHA256 != f.Source {
			d.Kept = append(d.Kept, f)
			continue
		}
		runs, exposed := have.Mode&0o100 >= f.Mode&0o100, f.Secret && have.Mode&0o004 != 0
		if exists && (known == nil || known.Original) && runs && !exposed {
			f.Mode = have.Mode
		}
		files = append(files, f)
	}
	d.Files = files
}

// Unseen lists the files that the first probe of an adopted or a new host did not look for.
func (d Desired) Unseen(h *survey.Host) []survey.Wanted {
	var files []survey.Wanted
	if !h.Unpackaged() {
		d.Kept = nil // they were compared once, and are the host's for good
	}
	for _, f := range slices.Concat(d.Files, d.Kept) {
		if _, seen := h.Files[f.Path]; seen || h.Record.File(f.Path) != nil {
			continue
		}
		look := survey.AtContent
		if f.Kind == record.KindImage && h.Engine.Joined {
			look = survey.AtStat
		} else if f.Kind == record.KindImage {
			look = survey.AtPlace
		}
		files = append(files, survey.Wanted{Path: f.Path, Look: look})
	}
	return files
}

// Unasked is the refusal of a package that would change a cluster-wide setting by its own keys.
func Unasked(key string) problem.Problem {
	return problem.UnaskedSetting.New("The package sets %s, and the cluster was found without that, "+
		"so pods or requests that work today could be treated differently. Nothing was changed.", key)
}

// Unmanageable is the refusal of a package on a host whose setup could not be kept.
func Unmanageable(n Node, format string, args ...any) problem.Problem {
	return problem.Unmanageable.On(n.Host.Key, format, args...)
}
