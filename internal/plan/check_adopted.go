package plan

import (
	"slices"
	"strings"

	"terraform-provider-cargoship/internal/bundle"
	"terraform-provider-cargoship/internal/digest"
	"terraform-provider-cargoship/internal/distro"
	"terraform-provider-cargoship/internal/problem"
	"terraform-provider-cargoship/internal/record"
	"terraform-provider-cargoship/internal/yamldoc"
)

// checkAdopted judges what a package does to the hosts whose engine was installed by other means.
func checkAdopted(f *Fleet) (found problem.List) {
	for _, h := range f.Hosts.Where(managed) {
		var kept []string
		for _, file := range h.Want.Kept {
			kept = append(kept, file.Path)
		}
		if len(kept) > 0 && h.Work.Install && h.Facts.Unpackaged() {
			found.Add(problem.KeepsUnits.On(h.Key, "its own units and runtime settings stay, so the package's %s is not installed there.", list(kept)))
		}
		if !h.Facts.Adopted() {
			continue
		}
		if f.follows(h) && h.keepsBinary() {
			found.Add(distro.Unmanageable(f.NodeOf(h), "its engine is %s, and the package, which installs by %s, would not replace that. "+
				"Build one that installs the same way as the host was.", h.Facts.Engine.Binary, h.Want.Method))
		}
		// Those are the chart values that a site has written for itself.
		for _, file := range h.Files {
			plain := file.Want.Plain
			agrees := plain != nil && (h.Facts.Files[file.Want.Path].SHA256 == digest.Sum(plain) || yamldoc.Equal(file.Have, plain))
			if file.Want.Kind == record.KindManifest && file.Reason == record.OutOfSync && h.Record().File(file.Want.Path) == nil && !agrees {
				found.Add(distro.Unmanageable(f.NodeOf(h), "it has its own %s, which differs from the package's. "+
					"Set values so that they agree, or move the file out of that directory to have it replaced.", file.Want.Path))
			}
		}
	}
	return found
}

// keepsBinary reports whether the package would put a second engine beside the host's own.
func (h *Host) keepsBinary() bool {
	merged := func(path string) string { return strings.Replace(path, "/usr/bin/", "/bin/", 1) }
	have := merged(h.Facts.Engine.Binary)
	replaced := slices.ContainsFunc(h.Want.Files, func(f distro.File) bool { return merged(f.Path) == have })
	return have != "" && h.Want.Method != "" && !replaced && (h.Want.Method == bundle.MethodBinary || !strings.HasPrefix(have, "/bin/"))
}
