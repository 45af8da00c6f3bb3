package distro

import (
	"bytes"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"terraform-provider-cargoship/internal/bundle"
	"terraform-provider-cargoship/internal/collection"
	"terraform-provider-cargoship/internal/digest"
	"terraform-provider-cargoship/internal/host"
	"terraform-provider-cargoship/internal/record"
	"terraform-provider-cargoship/internal/survey"
)

// File is a file that a host should have.
type File struct {
	Path string
	Kind record.Kind
	Mode fs.FileMode
	Size int64
	// Source identifies the content, and except for an image is its SHA-256.
	Source string
	// Content is that of a rendered file; Packaged names any other.
	Content  []byte
	Packaged *bundle.File
	// Keys are ours in a file that others may add keys to, and Inert those that
	// can change without a restart.
	Keys, Inert []string
	// Secret is set when the content may hold a write-only value.
	Secret bool
	// Before, on an adopted host, is what the file would say if it only restated
	// what is in effect. It stands in for the file until we have first written it.
	Before []byte
	// Plain, on a host that no package has taken over, is the same file as the cargoship CLI writes it.
	Plain []byte
	// Why says what the file is for, where a plan could not show that otherwise.
	Why string
	// Backup is set when the datastore must be saved before the file takes effect.
	Backup bool
	// Shown stands for the path where that holds a value from the configuration.
	Shown string
	// Watched is set on a manifest that the engine would apply by itself, deleting
	// whatever an earlier text held and this one lacks.
	Watched bool
}

// Rendered makes a file from its content.
func Rendered(path string, kind record.Kind, mode fs.FileMode, content []byte) File {
	return File{Path: path, Kind: kind, Mode: mode, Size: int64(len(content)), Source: digest.Sum(content), Content: content}
}

// Staged names the file once it has been sent.
func (f File) Staged() host.Staged { return host.Staged{Path: f.Path, Source: f.Source} }

// Desired is what one host should have.
type Desired struct {
	Method bundle.Method
	Files  []File
	// Manifests are in the order of applying.
	Manifests []record.Manifest
	// Kept are the files that an adopted host does without, since its own set up its engine.
	Kept []File
}

// Paths lists the files of one kind.
func (d Desired) Paths(kind record.Kind) []string {
	var paths []string
	for _, f := range d.Files {
		if f.Kind == kind {
			paths = append(paths, f.Path)
		}
	}
	return paths
}

// Desire works out what the observed host n should have. With no package, that
// is its manifests alone.
func Desire(d Renderer, n Node) (Desired, error) {
	var want Desired
	if n.Package != nil {
		if err := want.addPackage(d, n); err != nil {
			return Desired{}, err
		}
	}
	if n.Host.Role.IsController() {
		if err := want.addManifests(d, n); err != nil {
			return Desired{}, err
		}
	}
	if n.Facts.Adopted() {
		want.yieldTo(n.Facts)
	}
	for _, f := range want.Files {
		// The probe finds paths in the record by their JSON spelling.
		if strings.ContainsFunc(f.Path, func(r rune) bool { return r < ' ' || r > '~' || strings.ContainsRune(`"\<>`, r) }) {
			return Desired{}, fmt.Errorf(`cannot place a file at %q: use printable ASCII without ", \, < or >`, f.Path)
		}
	}
	return want, nil
}

func (n Node) selection() (bundle.Selection, error) {
	return n.Shared.selection(n.Package, bundle.Target{Arch: n.Facts.Arch, Role: n.Host.Role.Base(), Family: family(n.Facts)})
}

// Packaged are the package's files for an observed host. There are none if it has no package that suits it.
func (n Node) Packaged() []bundle.File {
	if n.Package == nil {
		return nil
	}
	selection, _ := n.selection()
	return selection.Files
}

func (d *Desired) addPackage(distro Renderer, n Node) error {
	selection, err := n.selection()
	if err != nil {
		return err
	}
	rendered, err := distro.Render(n)
	if err != nil {
		return err
	}
	rendered = append(append(rendered, registryCAs(n)...), environmentFiles(distro, n)...)
	d.Method, d.Files = selection.Method, make([]File, 0, len(selection.Files)+len(rendered))
	for i, f := range selection.Files {
		d.Files = append(d.Files, File{
			Path: distro.Relocate(n, f.Target), Kind: f.Kind, Mode: f.Mode, Size: f.Size, Source: f.Digest, Packaged: &selection.Files[i],
		})
	}
	type secretsOfSpec struct{}
	secrets := ForCluster(n, secretsOfSpec{}, n.Spec.Secrets)
	for _, f := range rendered {
		f.Secret = f.Secret || len(n.Spec.SecretValues)+len(n.Spec.SecretEngineConfig) > 0 ||
			slices.ContainsFunc(secrets, func(s string) bool { return bytes.Contains(f.Content, []byte(s)) })
		if d.File(f.Path) == nil { // a packaged file wins over a generated one
			d.Files = append(d.Files, f)
		}
	}
	return nil
}

// File returns the file at a path, or nil.
func (d *Desired) File(path string) *File {
	for i := range d.Files { // by index, since they are large
		if d.Files[i].Path == path {
			return &d.Files[i]
		}
	}
	return nil
}

// Part returns the packaged file that is a part of the engine, or nil.
func (d *Desired) Part(p Part) *File {
	return collection.Find(d.Files, func(f File) bool { return f.Packaged != nil && p.Is(*f.Packaged) })
}

func family(h *survey.Host) bundle.Family {
	for _, id := range strings.Fields(h.OS + " " + h.OSLike) {
		switch id {
		case "debian", "ubuntu":
			return bundle.FamilyDebian
		case "rhel", "centos", "fedora", "rocky", "almalinux", "ol":
			return bundle.FamilyEL
		}
	}
	return bundle.FamilyOther
}
