package bundle

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/record"
)

// Family groups operating systems by their package manager.
type Family string

// The families.
const (
	FamilyOther  Family = ""
	FamilyDebian Family = "debian"
	FamilyEL     Family = "el"
)

// Method is how a host gets the engine.
type Method string

// The install methods, spelled as in selector.package.
const (
	MethodBinary Method = "binary"
	MethodApt    Method = "apt"
	MethodRPM    Method = "rpm"
)

// Target is what selectors know about a host.
type Target struct {
	// Arch is in Go's spelling, such as amd64.
	Arch string
	// Role is a base role: controller or worker.
	Role   cluster.Role
	Family Family
}

// Selection is what one host gets.
type Selection struct {
	Method Method
	// Files are in the definition's order: files, os.files, then images.
	Files []File
}

// File is one file for a host.
type File struct {
	Target string
	Mode   fs.FileMode
	// Size is exact, except for a compressed image, where it is an upper bound.
	Size int64
	// Digest is the SHA-256 of the content, in hex. For an image it identifies
	// the content, and is not the hash of the archive.
	Digest string
	// Kind is KindFile for spec.config.files, KindEngine for an os.files entry that is only
	// copied, KindPackage for a .deb under apt or an .rpm under rpm, or KindImage.
	Kind    record.Kind
	Program Program
	// Rendered is set when it was made from a template, and so may hold any value.
	Rendered bool
}

var errTargetClash = errors.New("two different files have the same target")

// Select returns the install method and the files for a host. It does no I/O.
func (p *Package) Select(t Target) (Selection, error) {
	if !slices.Contains(p.Architectures, t.Arch) {
		return Selection{}, fmt.Errorf("the host is %s, but package %s is built for %s; use a package that includes %[1]s",
			t.Arch, p.Name, strings.Join(p.Architectures, ", "))
	}
	if t.Role != t.Role.Base() {
		return Selection{}, fmt.Errorf("selecting files: role %q is neither controller nor worker", t.Role)
	}
	method, err := p.method(t)
	if err != nil {
		return Selection{}, err
	}
	files := make([]File, 0, len(p.files)+len(p.Images))
	for _, f := range p.files {
		if f.selector.allows(t) && (f.Kind == record.KindFile || f.selector.Package == method) {
			files = append(files, f.File)
		}
	}
	files = append(files, p.imageFiles[t.Arch]...)

	unique, at := files[:0], make(map[string]int, len(files))
	for _, f := range files {
		if i, ok := at[f.Target]; !ok {
			at[f.Target] = len(unique)
			unique = append(unique, f)
		} else if unique[i] != f {
			return Selection{}, fmt.Errorf("%w, %s, on an %s %s; give them different targets or selectors", errTargetClash, f.Target, t.Arch, t.Role)
		}
	}
	return Selection{Method: method, Files: unique}, nil
}

func (p *Package) method(t Target) (Method, error) {
	offers := func(m Method) bool {
		return slices.ContainsFunc(p.files, func(f packagedFile) bool {
			return f.Kind != record.KindFile && f.selector.Package == m && f.selector.allows(t)
		})
	}
	switch {
	case t.Family == FamilyDebian && offers(MethodApt):
		return MethodApt, nil
	case t.Family == FamilyEL && offers(MethodRPM):
		return MethodRPM, nil
	case !offers(MethodBinary) && (offers(MethodApt) || offers(MethodRPM)):
		return "", fmt.Errorf("package %s has the engine only for a package manager that this host does not use; "+
			"add os.files with selector.package binary", p.Name)
	}
	return MethodBinary, nil
}

// Executables lists the targets of the executable files that a controller or a
// worker may get, on any architecture and by any install method.
func (p *Package) Executables(role cluster.Role) []string {
	var targets []string
	for _, f := range p.files {
		if f.Mode&0o111 != 0 && slices.ContainsFunc(p.Architectures, func(arch string) bool { return f.selector.allows(Target{Arch: arch, Role: role}) }) {
			targets = append(targets, f.Target)
		}
	}
	slices.Sort(targets)
	return slices.Compact(targets)
}
