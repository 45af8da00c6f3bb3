package bundle

import (
	"archive/tar"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"strings"
	"time"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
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

func newImageArchive(name imageName, image resolvedImage, compression string) (imageArchive, error) {
	member := func(d v1.Descriptor) string { return strings.TrimPrefix(blobPath(d), "images/") }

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
		d.Annotations = map[string]string{"io.containerd.image.name": lookup, refNameAnnotation: lookup}
		index.Manifests = append(index.Manifests, d)
	}
	dockerJSON, errDocker := json.Marshal([]dockerManifest{docker})
	indexJSON, errIndex := json.Marshal(index)
	if err := errors.Join(errDocker, errIndex); err != nil {
		return imageArchive{}, err
	}

	extension, _ := imageExtension(compression)
	a := imageArchive{
		// Hosts record the id, so it rests on nothing that a library may format anew.
		id:          hexSum([]byte(strings.Join([]string{"image archive v1", name.String(), image.descriptor.Digest.Hex, extension}, "\n"))),
		compression: compression,
		members:     []Entry{NewEntry("oci-layout", []byte(layoutMarker)), NewEntry("index.json", indexJSON), NewEntry("manifest.json", dockerJSON)},
	}
	added := map[v1.Hash]bool{}
	for _, blob := range image.blobs() {
		if !added[blob.Digest] {
			added[blob.Digest] = true
			a.members = append(a.members, Entry{Path: member(blob), Size: blob.Size, Digest: blob.Digest.Hex})
		}
	}
	return a, nil
}

func (a imageArchive) size() int64 {
	size := int64(2 * tarBlock)
	for _, m := range a.members {
		size += tarBlock + (m.Size+tarBlock-1)/tarBlock*tarBlock
	}
	if a.compression == "gz" || a.compression == "zstd" {
		// Layers are compressed already, so the second pass may add its framing.
		size += size/100 + 1024
	}
	return size
}

func (a imageArchive) write(ctx context.Context, w io.Writer, blob func(digest string) (io.ReadCloser, error)) error {
	return writeTar(w, a.compression, func(archive *tar.Writer) error {
		for _, m := range a.members {
			content := io.NopCloser(bytes.NewReader(m.Data))
			if m.Data == nil {
				var err error
				if content, err = blob(m.Digest); err != nil {
					return err
				}
			}
			err := archive.WriteHeader(fixedHeader(m.Path, tar.TypeReg, 0o644, m.Size))
			if err == nil {
				_, err = io.Copy(archive, &meteredReader{ctx: ctx, r: content})
			}
			if err := errors.Join(err, content.Close()); err != nil {
				return err
			}
		}
		return nil
	})
}

// writeTar compresses for speed: most of the bytes are compressed already.
func writeTar(w io.Writer, compression string, fill func(*tar.Writer) error) (err error) {
	var compressor io.WriteCloser
	switch compression {
	case "gz":
		compressor, err = gzip.NewWriterLevel(w, gzip.BestSpeed)
	case "zstd":
		compressor, err = zstd.NewWriter(w, zstd.WithEncoderLevel(zstd.SpeedFastest))
	}
	if err != nil {
		return err
	}
	if compressor != nil {
		w = compressor
		defer func() {
			if closeErr := compressor.Close(); err == nil {
				err = closeErr
			}
		}()
	}
	archive := tar.NewWriter(w)
	if err := fill(archive); err != nil {
		return err
	}
	return archive.Close()
}

// fixedHeader holds nothing of this machine or this moment.
func fixedHeader(name string, kind byte, mode, size int64) *tar.Header {
	return &tar.Header{Typeflag: kind, Name: name, Mode: mode, Size: size, ModTime: time.Unix(0, 0), Format: tar.FormatGNU}
}
