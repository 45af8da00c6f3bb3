package bundle

import (
	"encoding/json"
	"errors"
	"fmt"
	"path"

	v1 "github.com/google/go-containerregistry/pkg/v1"

	"terraform-provider-cargoship/internal/bundle/internal/tarfile"
	"terraform-provider-cargoship/internal/record"
)

// The places in a package of its OCI image layout, and the annotations that name an image there.
const (
	LayoutMarkerPath = "images/oci-layout"
	LayoutIndexPath  = "images/index.json"
	LayoutBlobDir    = "images/blobs/sha256/"
	LayoutMarker     = `{"imageLayoutVersion":"1.0.0"}`

	RefNameAnnotation  = "org.opencontainers.image.ref.name"
	BaseNameAnnotation = "org.opencontainers.image.base.name"
)

// addImages resolves every image for every architecture, so that Select need not.
func (p *Package) addImages() error {
	p.imageFiles, p.archives = map[string][]File{}, map[string]imageArchive{}
	if len(p.Images) == 0 {
		return nil
	}
	var index v1.IndexManifest
	if err := p.entries.decode(LayoutIndexPath, &index); err != nil {
		return err
	}
	compression := p.Definition.ImageCompression()
	for _, reference := range p.Images {
		name, err := parseImageName(reference)
		if err != nil {
			return err
		}
		for _, arch := range p.Architectures {
			image, err := p.entries.resolve(named(index, reference, name), arch)
			if err != nil {
				return fmt.Errorf("image %s for %s: %w", reference, arch, err)
			}
			archive := newImageArchive(name, image, compression)
			file := File{
				Target: path.Join(p.imageDir(), FileName(reference)+imageExtensions[compression]),
				Mode:   0o644, Size: archive.size(), Digest: archive.id, Kind: record.KindImage,
			}
			p.archives[file.Digest] = archive
			p.imageFiles[arch] = append(p.imageFiles[arch], file)
		}
	}
	return nil
}

// ImageCompression is none for kubeadm, whose images go in through ctr: that of
// containerd 1.6 reads only plain archives, and a host need not have zstd.
func (d Definition) ImageCompression() string {
	if d.Spec.Type == "upstream" {
		return "none"
	}
	return d.Spec.Config.ImageConfig.Compression
}

func (p *Package) imageDir() string {
	switch dir := p.Definition.Spec.Config.ImageConfig.Path; {
	case dir != "":
		return dir
	case p.Distro == "upstream":
		return "/etc/kubernetes/images"
	}
	return "/var/lib/rancher/" + p.Distro + "/agent/images"
}

// named lists the index entries for a reference: as written, then in full.
func named(index v1.IndexManifest, reference string, name imageName) []v1.Descriptor {
	var found []v1.Descriptor
	for _, spelling := range []string{reference, name.String()} {
		for _, d := range index.Manifests {
			if d.Annotations[RefNameAnnotation] == spelling || d.Annotations[BaseNameAnnotation] == spelling {
				found = append(found, d)
			}
		}
	}
	return found
}

func (l layout) hasImage(reference string) bool {
	var index v1.IndexManifest
	name, err := parseImageName(reference)
	return err == nil && l.decode(LayoutIndexPath, &index) == nil && len(named(index, reference, name)) > 0
}

// resolvedImage is one image for one platform, with all its blobs present.
type resolvedImage struct {
	descriptor v1.Descriptor
	manifest   v1.Manifest
}

func (l layout) resolve(candidates []v1.Descriptor, arch string) (resolvedImage, error) {
	visited := map[v1.Hash]bool{}
	for i := 0; i < len(candidates); i++ {
		d := candidates[i]
		if visited[d.Digest] || (d.Platform != nil && !RunsOn(d.Platform.OS, d.Platform.Architecture, arch)) {
			continue
		}
		visited[d.Digest] = true
		if err := l.check(d); err != nil {
			return resolvedImage{}, err
		}
		if d.MediaType.IsIndex() {
			var nested v1.IndexManifest
			if err := l.decode(BlobPath(d), &nested); err != nil {
				return resolvedImage{}, err
			}
			candidates = append(candidates, nested.Manifests...)
			continue
		}
		if image, ok, err := l.image(d, arch); ok || err != nil {
			return image, err
		}
	}
	return resolvedImage{}, errors.New("it is missing from the package")
}

// image reads a manifest, and reports whether it is for arch.
func (l layout) image(d v1.Descriptor, arch string) (resolvedImage, bool, error) {
	image := resolvedImage{descriptor: v1.Descriptor{MediaType: d.MediaType, Digest: d.Digest, Size: d.Size}}
	if err := l.decode(BlobPath(d), &image.manifest); err != nil {
		return image, false, err
	}
	if d.Platform == nil {
		var config v1.Platform
		if err := l.decode(BlobPath(image.manifest.Config), &config); err != nil || !RunsOn(config.OS, config.Architecture, arch) {
			return image, false, err
		}
	}
	for _, part := range image.blobs() {
		if err := l.check(part); err != nil {
			return image, false, err
		}
	}
	return image, true, nil
}

func (i resolvedImage) blobs() []v1.Descriptor {
	return append([]v1.Descriptor{i.descriptor, i.manifest.Config}, i.manifest.Layers...)
}

// RunsOn takes an image that names no platform to run anywhere, as runtimes do.
func RunsOn(imageOS, imageArch, arch string) bool {
	return (imageOS == "" || imageOS == "linux") && (imageArch == "" || imageArch == arch)
}

// BlobPath is the place in a package of a part of an image.
func BlobPath(d v1.Descriptor) string { return LayoutBlobDir + d.Digest.Hex }

func (l layout) check(d v1.Descriptor) error {
	e, err := l.find(BlobPath(d))
	if err == nil && (e.Digest != d.Digest.Hex || e.Size != d.Size) {
		return tarfile.Damaged("%s does not have the digest and size that its image gives", e.Path)
	}
	return err
}

func (l layout) decode(name string, into any) error {
	e, err := l.find(name)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(e.Data, into); err != nil {
		return fmt.Errorf("%s is not image metadata of up to %d MiB: %w", name, maxImageJSON>>20, err)
	}
	return nil
}
