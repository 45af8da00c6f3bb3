// Package bundle reads, verifies and renders distro packages: the archives that
// carry an engine, its configuration and its images to hosts with no network.
// Package source fetches them, and package build makes them.
package bundle

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/digest"
	"terraform-provider-cargoship/internal/record"
	"terraform-provider-cargoship/internal/values"
	"terraform-provider-cargoship/internal/yamldoc"
)

// Package is a verified package. Its methods are safe for concurrent use, and
// its fields must not be changed.
type Package struct {
	Name    string
	Version string
	// Distro is spec.type: k3s, rke2 or upstream.
	Distro string
	// EngineVersion is spec.version as written.
	EngineVersion string
	// Digest is "sha256:" and the hash of distro.yaml, which holds the hash of
	// every other file. Recompressing the archive does not change it.
	Digest        string
	Architectures []string
	Definition    Definition
	Engine        Engine
	// Manifests are host paths of packaged files, to be applied in order.
	Manifests []string
	// Images are the references as written.
	Images []string
	// AddOns are set by Render: overrides by name, then charts as declared.
	AddOns []AddOn
	// Warnings are set by Render.
	Warnings []string
	// Stale is a warning if the source could not be reached and the cached copy
	// stands in for it, and otherwise empty.
	Stale string

	origin   *Package // what Render was called on
	entries  layout
	defaults yamldoc.Map
	schema   *values.Schema
	tarballs [][]byte          // of each chart
	rendered map[string][]byte // by File.Digest

	files      []packagedFile
	imageFiles map[string][]File       // by architecture
	archives   map[string]imageArchive // by File.Digest
	store      *store
	// archived are all the entries of its archive, with those that no checksum covers.
	archived layout
}

type packagedFile struct {
	File
	selector Selector
	template string // the content, if it is to be rendered
}

// New makes a package from a definition and the entries it needs, with no I/O.
// Content serves those entries that hold their data.
func New(def Definition, entries ...Entry) (*Package, error) {
	if err := def.Validate(); err != nil {
		return nil, err
	}
	text, err := yamldoc.Marshal(def)
	if err != nil {
		return nil, err
	}
	config := def.Spec.Config
	p := &Package{
		Name:          def.Metadata.Name,
		Version:       def.Metadata.Version,
		Distro:        def.Spec.Type,
		EngineVersion: def.Spec.Version,
		Digest:        "sha256:" + digest.Sum(append(text, formatChecksums(entries)...)),
		Architectures: def.Architectures(),
		Definition:    def,
		Engine:        config.Engine,
		Manifests:     config.Manifests,
		Images:        def.images(def.enabledImages()),
		entries:       layoutOf(entries),
		store:         newStore(entries),
	}
	if len(p.Architectures) == 0 {
		return nil, errors.New("the package names no architecture; set metadata.architecture")
	}
	sorted := p.entries.sorted()
	for _, declared := range def.PackedFiles() {
		if err := p.addFile(declared, sorted); err != nil {
			return nil, fmt.Errorf("%s (%s): %w", declared.Field, declared.Target, err)
		}
	}
	for i, manifest := range p.Manifests {
		if !p.suppliesControllers(path.Clean(manifest)) {
			return nil, fmt.Errorf("spec.config.manifests[%d] is %q, which is not the target of a file that controllers get", i, manifest)
		}
	}
	if err := errors.Join(p.addValues(), p.addCharts(sorted), p.addImages()); err != nil {
		return nil, err
	}
	return p, nil
}

// addFile adds the entry of a declared file, or all entries below it if the
// source was a directory.
func (p *Package) addFile(declared DeclaredFile, sorted []Entry) error {
	add := func(target string, e Entry) (err error) {
		var template []byte
		if declared.Template {
			template, err = p.entries.held(e.Path)
		}
		file := File{Target: target, Mode: declared.mode(), Size: e.Size, Digest: e.Digest, Kind: declared.kind(target)}
		if !declared.Template {
			file.Program = e.Program
		}
		p.files = append(p.files, packagedFile{file, declared.Selector, string(template)})
		return err
	}
	if e, ok := p.entries[declared.Entry]; ok {
		return errors.Join(add(declared.hostPath(), e), declared.CheckDigest(e.Digest))
	}
	found := below(sorted, declared.Entry)
	if len(found) == 0 {
		return fmt.Errorf("%s is missing from the package", declared.Entry)
	}
	for _, e := range found {
		if err := add(path.Join(declared.Target, strings.TrimPrefix(e.Path, declared.Entry)), e); err != nil {
			return err
		}
	}
	return nil
}

func (p *Package) suppliesControllers(target string) bool {
	return slices.ContainsFunc(p.files, func(f packagedFile) bool {
		return f.selector.Profile != cluster.Worker && (f.Target == target || path.Dir(f.Target) == target)
	})
}

func (f DeclaredFile) mode() fs.FileMode {
	if f.Executable {
		return 0o755
	}
	return 0o644
}

func (f DeclaredFile) kind(target string) record.Kind {
	switch method, ext := f.Selector.Package, path.Ext(target); {
	case !f.Engine:
		return record.KindFile
	case method == MethodApt && ext == ".deb", method == MethodRPM && ext == ".rpm":
		return record.KindPackage
	}
	return record.KindEngine
}
