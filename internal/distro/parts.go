package distro

import (
	"path"
	"slices"
	"strings"

	"terraform-provider-cargoship/internal/bundle"
	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/problem"
	"terraform-provider-cargoship/internal/record"
)

// Part is a program or a systemd unit without which an engine does not start.
type Part struct {
	// Name is the usual name of its file.
	Name string
	// Also is a glob for other names that will do, but for Never.
	Also, Never string
}

// IsUnit tells a unit from a program.
func (p Part) IsUnit() bool { return path.Ext(p.Name) == ".service" }

// Is reports whether a packaged file is this part.
func (p Part) Is(f bundle.File) bool {
	dir, name := path.Split(f.Target)
	also, _ := path.Match(p.Also, name) // the engine's own glob
	if name != p.Name && (!also || name == p.Never) {
		return false
	}
	return p.IsUnit() && strings.HasSuffix(dir, "/systemd/system/") || !p.IsUnit() && strings.HasSuffix(dir, "bin/")
}

// CheckParts finds what the files for a host lack, and those that it could not run. has says which parts it has of its own.
func CheckParts(parts []Part, files []bundle.File, arch string, role cluster.Role, has func(Part) bool) (problems problem.List) {
	incomplete := problem.EngineIncomplete
	for _, f := range files {
		if f.Kind == record.KindEngine && f.Mode&0o111 != 0 && f.Program.Foreign(arch) {
			problems.Add(incomplete.New("%s is a program for %s, and goes to %s hosts.", f.Target, f.Program, arch))
		}
	}
	systemPackages := slices.ContainsFunc(files, func(f bundle.File) bool { return f.Kind == record.KindPackage })
	for _, part := range parts {
		switch i := slices.IndexFunc(files, part.Is); {
		case i < 0 && !systemPackages && !has(part):
			problems.Add(incomplete.New("It gives an %s %s no %s.", arch, role, part.Name))
		case i < 0:
		case files[i].Size == 0:
			problems.Add(incomplete.New("%s is empty.", files[i].Target))
		case part.IsUnit():
		case files[i].Program == bundle.NoProgram:
			problems.Add(incomplete.New("%s is not a Linux program. If its source is an archive, name the program in extractPath.", files[i].Target))
		case files[i].Mode&0o111 == 0:
			problems.Add(incomplete.New("%s lacks executable: true.", files[i].Target))
		}
	}
	return problems
}

// CheckEngine is CheckParts for an observed host that is to get the package's files.
func CheckEngine(d Layout, n Node) problem.List {
	role, e := n.Host.Role.Base(), n.Facts.Engine
	selected, err := n.selection()
	if err != nil {
		return nil // the comparison reports it
	}
	// What we placed goes with the package that brought it.
	return CheckParts(d.Parts(role), selected.Files, n.Facts.Arch, role, func(p Part) bool {
		switch {
		case e.Joined && n.Facts.Record != nil:
			return !slices.ContainsFunc(n.Facts.Record.Files, func(f record.File) bool { return !f.Original && p.Is(bundle.File{Target: f.Path}) })
		case e.Joined:
			return true
		case p.IsUnit():
			return len(e.UnitFiles) > 0 && n.Facts.Record.File(e.UnitFiles[0]) == nil
		}
		return e.Binary != "" && n.Facts.Record.File(e.Binary) == nil
	})
}
