package engine

import (
	"path"
	"slices"

	"terraform-provider-cargoship/internal/bundle"
	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/distro"
	"terraform-provider-cargoship/internal/problem"
)

// CheckPackage finds what would keep a package's engine from running on any bare host.
func CheckPackage(p *bundle.Package) (problems problem.List) {
	d := distroNamed(p.Distro)
	if d == nil {
		return problem.List{unknownEngine(p.Distro)}
	}
	for _, arch := range p.Architectures {
		for _, role := range []cluster.Role{cluster.Controller, cluster.Worker} {
			// It has an error if it is for a package manager only, whose packages are not looked into.
			if selected, err := p.Select(bundle.Target{Arch: arch, Role: role}); err == nil {
				if file, below := nested(selected.Files); file != "" {
					return problem.List{problem.BadPackage.New("%s is a file, and %s would need it to be a directory.", file, below).Advising("Correct one of the targets.")}
				}
				parts := d.Parts(role)
				lacks := distro.CheckParts(parts, selected.Files, arch, role, func(distro.Part) bool { return false })
				// Without the engine's program, it is for hosts that have their own.
				bringsNone := !slices.ContainsFunc(selected.Files, parts[0].Is)
				for _, lack := range lacks {
					problems.Add(lack.WarningIf(bringsNone))
				}
			}
		}
	}
	return problems
}

// nested finds a file whose target is below another's.
func nested(files []bundle.File) (file, below string) {
	targets := map[string]bool{}
	for _, f := range files {
		targets[f.Target] = true
	}
	for _, f := range files {
		for dir := path.Dir(f.Target); len(dir) > 1; dir = path.Dir(dir) {
			if targets[dir] {
				return dir, f.Target
			}
		}
	}
	return "", ""
}
