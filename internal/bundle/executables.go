package bundle

import "slices"

// Executables lists the targets of the executable files that a controller or a
// worker may get, on any architecture and by any install method.
func (p *Package) Executables(role string) []string {
	var targets []string
	for _, f := range p.files {
		if f.Mode&0o111 != 0 && slices.ContainsFunc(p.Architectures, func(arch string) bool { return f.selector.allows(Target{Arch: arch, Role: role}) }) {
			targets = append(targets, f.Target)
		}
	}
	slices.Sort(targets)
	return slices.Compact(targets)
}
