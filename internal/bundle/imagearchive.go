package bundle

import (
	"context"
	"encoding/json"
	"io"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"

	"terraform-provider-cargoship/internal/bundle/internal/tarfile"
	"terraform-provider-cargoship/internal/digest"
)

// imageArchive is the recipe for the file that a host imports an image from.
// Like the output of docker save, it is both a Docker archive and an OCI
// layout: only the second keeps the image's digest and can name it by one.
type imageArchive struct {
	id          string
	members     []Entry
	compression string
}

type dockerManifest struct {
	Config   string
	RepoTags []string
	Layers   []string
}

func newImageArchive(name imageName, image resolvedImage, compression string) imageArchive {
	member := func(d v1.Descriptor) string { return strings.TrimPrefix(BlobPath(d), "images/") }

	docker := dockerManifest{Config: member(image.manifest.Config)}
	if name.tag != "" {
		docker.RepoTags = []string{name.repository + ":" + name.tag}
	}
	for _, layer := range image.manifest.Layers {
		docker.Layers = append(docker.Layers, member(layer))
	}
	index := v1.IndexManifest{SchemaVersion: 2}
	for _, lookup := range name.lookups() {
		d := image.descriptor
		d.Annotations = map[string]string{"io.containerd.image.name": lookup, RefNameAnnotation: lookup}
		index.Manifests = append(index.Manifests, d)
	}
	// What was read from JSON can be written as JSON.
	dockerJSON, _ := json.Marshal([]dockerManifest{docker})
	indexJSON, _ := json.Marshal(index)

	// Hosts record the id, so it rests on nothing that a library may format anew.
	identity := []string{"image archive v1", name.String(), image.descriptor.Digest.Hex, imageExtensions[compression]}
	a := imageArchive{
		id:          digest.Sum(strings.Join(identity, "\n")),
		compression: compression,
		members:     []Entry{NewEntry("oci-layout", []byte(LayoutMarker)), NewEntry("index.json", indexJSON), NewEntry("manifest.json", dockerJSON)},
	}
	added := map[v1.Hash]bool{}
	for _, d := range image.blobs() {
		if !added[d.Digest] {
			added[d.Digest] = true
			a.members = append(a.members, Entry{Path: member(d), Size: d.Size, Digest: d.Digest.Hex})
		}
	}
	return a
}

func (a imageArchive) size() int64 {
	size := int64(2 * tarfile.Block)
	for _, m := range a.members {
		size += tarfile.Block + (m.Size+tarfile.Block-1)/tarfile.Block*tarfile.Block
	}
	if a.compression == "gz" || a.compression == "zstd" {
		// Layers are compressed already, so the second pass may add its framing.
		size += size/100 + 1024
	}
	return size
}

func (a imageArchive) write(ctx context.Context, w io.Writer, s *store) error {
	members := make([]tarfile.Member, len(a.members))
	for i, m := range a.members {
		members[i] = tarfile.Member{Name: m.Path, Mode: 0o644, Size: m.Size, Data: m.Data}
		if m.Data == nil {
			members[i].Copy = func(w io.Writer) error { return s.copy(ctx, w, m.Digest) }
		}
	}
	return tarfile.Write(w, a.compression, members)
}
