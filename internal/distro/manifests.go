package distro

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/record"
)

func (d *Desired) addManifests(distro Renderer, n Node) error {
	if err := d.addPackagedManifests(distro, n); err != nil {
		return err
	}
	packaged, declared := len(d.Files), map[string]string{}
	maps.Copy(declared, n.Spec.Manifests)
	maps.Copy(declared, n.Spec.SecretManifests)
	for _, name := range slices.Sorted(maps.Keys(declared)) {
		f := Rendered(distro.ManifestPath(n, name), record.KindManifest, 0o600, []byte(declared[name]))
		if d.File(f.Path) != nil {
			return fmt.Errorf("the manifest %q and the package both need %s; rename the manifest", name, f.Path)
		}
		_, f.Secret = n.Spec.SecretManifests[name]
		f.Watched = distro.Watches(n, f.Path)
		d.Files = append(d.Files, f)
	}
	for i, f := range d.Files {
		if f.Kind != record.KindManifest {
			continue
		}
		objects, err := cluster.Objects(f.Content)
		if err != nil {
			return fmt.Errorf("%s: %w", f.Path, err)
		}
		d.Manifests = append(d.Manifests, record.Manifest{File: f.Path, Source: f.Source, Objects: objects, Packaged: i < packaged})
	}
	return nil
}

// addPackagedManifests adds the files that the package lists as manifests. One
// that it only leaves for the engine is ours to apply too from its first change on.
func (d *Desired) addPackagedManifests(distro Renderer, n Node) error {
	if n.Package == nil {
		return nil
	}
	paths := slices.Clone(n.Package.Manifests)
	for i, f := range d.Files {
		if d.Files[i].Watched = f.Packaged != nil && distro.Watches(n, f.Path); !d.Files[i].Watched || slices.Contains(paths, f.Path) {
			continue
		}
		if placed := n.Facts.Record.File(f.Path); placed == nil || placed.Source != f.Source || n.Facts.Record.Manifest(f.Path) != nil {
			paths = append(paths, f.Path)
		}
	}
	for _, path := range paths {
		f := d.File(path)
		if f == nil {
			return fmt.Errorf("the package lists the manifest %s, but sends no such file to controllers", path)
		}
		d.Manifests = append(d.Manifests, record.Manifest{File: path, Source: f.Source, Packaged: true})
	}
	return nil
}

// ManifestsWith are those of the configuration whose text has a word, in the order of their names.
func (n Node) ManifestsWith(word string) (texts []string) {
	for _, all := range []map[string]string{n.Spec.Manifests, n.Spec.SecretManifests} {
		for _, name := range slices.Sorted(maps.Keys(all)) {
			if strings.Contains(all[name], word) {
				texts = append(texts, all[name])
			}
		}
	}
	return texts
}
