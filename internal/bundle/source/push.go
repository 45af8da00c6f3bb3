package source

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"path"
	"slices"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/partial"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/remote/transport"
	"github.com/google/go-containerregistry/pkg/v1/types"
	"golang.org/x/sync/errgroup"

	"terraform-provider-cargoship/internal/bundle"
	"terraform-provider-cargoship/internal/digest"
	"terraform-provider-cargoship/internal/yamldoc"
)

const (
	configType types.MediaType = "application/vnd.cargoship.config.v1+json"
	layerType  types.MediaType = "application/vnd.cargoship.layer.v1.blob"
	// anySystem is what the format has for the system of a package's platform.
	anySystem     = "multi"
	uploadsAtOnce = 4
)

// Pushed is where a package has gone.
type Pushed struct {
	// Tagged follows the tag, and Pinned is this package for ever.
	Tagged, Pinned string
}

// Push publishes a package under a tag, by default its version. Packages of other architectures keep their place under that tag.
func (c Client) Push(ctx context.Context, p *bundle.Package, to string) (Pushed, error) {
	pushed, err := c.push(ctx, p, strings.TrimSpace(to))
	if err != nil {
		return pushed, discreetError{fmt.Errorf("pushing to %s: %w", bundle.WithoutCredentials(to), err)}
	}
	return pushed, nil
}

func (c Client) push(ctx context.Context, p *bundle.Package, to string) (Pushed, error) {
	if !strings.HasPrefix(to, "oci://") || strings.ContainsAny(to, "?#") || strings.Contains(to, "@sha256:") {
		return Pushed{}, errors.New("write it as oci://REGISTRY/NAME or oci://REGISTRY/NAME:TAG")
	}
	if !strings.Contains(path.Base(to), ":") {
		to += ":" + strings.ReplaceAll(cmp.Or(p.Version, p.EngineVersion), "+", "-")
	}
	found, err := c.origin(to)
	if err != nil {
		return Pushed{}, err
	}
	o := found.(registryOrigin)
	pusher, err := remote.NewPusher(o.options...)
	if err != nil {
		return Pushed{}, err
	}
	manifest, err := o.upload(ctx, pusher, p)
	if err != nil {
		return Pushed{}, o.explain(err)
	}
	index, err := o.indexWith(ctx, manifest.Descriptor, p.Architectures)
	if err == nil {
		err = pusher.Put(ctx, o.reference, index)
	}
	return Pushed{Tagged: "oci://" + o.reference.Name(), Pinned: "oci://" + o.at(manifest.Descriptor.Digest).Name()}, o.explain(err)
}

// upload sends each file that the registry lacks, and then the manifest that lists them.
func (o registryOrigin) upload(ctx context.Context, pusher *remote.Pusher, p *bundle.Package) (document, error) {
	config, err := configOf(p.Definition)
	if err != nil {
		return document{}, err
	}
	manifest := v1.Manifest{SchemaVersion: 2, MediaType: types.OCIManifestSchema1, Config: config.Descriptor, Annotations: annotationsOf(p.Definition)}
	blobs := []upload{{config.Descriptor, func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(config.raw)), nil }}}
	group, sending := errgroup.WithContext(ctx)
	for _, e := range p.Entries() {
		d := v1.Descriptor{
			MediaType: layerType, Size: e.Size, Digest: v1.Hash{Algorithm: "sha256", Hex: e.Digest},
			Annotations: map[string]string{titleAnnotation: e.Path},
		}
		manifest.Layers, blobs = append(manifest.Layers, d), append(blobs, upload{d, func() (io.ReadCloser, error) { return p.Open(sending, e) }})
	}
	group.SetLimit(uploadsAtOnce)
	for _, blob := range blobs {
		group.Go(func() error {
			layer, err := partial.CompressedToLayer(blob)
			if err != nil {
				return err
			}
			return pusher.Upload(sending, o.reference.Context(), layer)
		})
	}
	if err := group.Wait(); err != nil {
		return document{}, err
	}
	slices.SortStableFunc(manifest.Layers, func(a, b v1.Descriptor) int { return strings.Compare(a.Digest.Hex, b.Digest.Hex) })
	doc, err := documentOf(manifest.MediaType, manifest)
	if err != nil {
		return doc, err
	}
	return doc, pusher.Put(ctx, o.at(doc.Descriptor.Digest), doc)
}

// indexWith is the tag's index with a package in the place of its architectures.
func (o registryOrigin) indexWith(ctx context.Context, manifest v1.Descriptor, architectures []string) (document, error) {
	index := v1.IndexManifest{SchemaVersion: 2, MediaType: types.OCIImageIndex}
	present, err := o.puller.Get(ctx, o.reference)
	if answer, ok := errors.AsType[*transport.Error](err); err != nil && (!ok || answer.StatusCode != http.StatusNotFound) {
		return document{}, err
	}
	if err == nil && present.MediaType.IsIndex() {
		was, err := v1.ParseIndexManifest(bytes.NewReader(present.Manifest))
		if err != nil {
			return document{}, fmt.Errorf("reading the tag's index: %w", err)
		}
		index.Manifests = slices.DeleteFunc(was.Manifests, func(d v1.Descriptor) bool {
			return d.Platform == nil || d.Platform.OS != anySystem || slices.Contains(architectures, d.Platform.Architecture)
		})
	}
	for _, arch := range architectures {
		manifest.Platform = &v1.Platform{OS: anySystem, Architecture: arch}
		index.Manifests = append(index.Manifests, manifest)
	}
	slices.SortFunc(index.Manifests, func(a, b v1.Descriptor) int { return strings.Compare(a.Platform.Architecture, b.Platform.Architecture) })
	return documentOf(index.MediaType, index)
}

// configOf is distro.yaml as JSON.
func configOf(def bundle.Definition) (document, error) {
	text, err := yamldoc.Marshal(def)
	if err != nil {
		return document{}, err
	}
	values, err := yamldoc.Parse(text)
	if err != nil {
		return document{}, err
	}
	return documentOf(configType, values)
}

func annotationsOf(def bundle.Definition) map[string]string {
	m, annotations := def.Metadata, map[string]string{}
	for key, value := range map[string]string{
		"title": m.Name, "description": m.Description, "url": m.URL, "authors": m.Authors, "documentation": m.Documentation, "source": m.Source, "vendor": m.Vendor,
	} {
		if value != "" {
			annotations["org.opencontainers.image."+key] = value
		}
	}
	maps.Copy(annotations, m.Annotations)
	return annotations
}

// document is JSON that a registry keeps.
type document struct {
	Descriptor v1.Descriptor
	raw        []byte
}

func documentOf[T v1.Manifest | v1.IndexManifest | yamldoc.Map](kind types.MediaType, value T) (document, error) {
	raw, err := json.Marshal(value)
	return document{v1.Descriptor{MediaType: kind, Size: int64(len(raw)), Digest: v1.Hash{Algorithm: "sha256", Hex: digest.Sum(raw)}}, raw}, err
}

func (d document) RawManifest() ([]byte, error)        { return d.raw, nil }
func (d document) MediaType() (types.MediaType, error) { return d.Descriptor.MediaType, nil }

// upload is a blob whose content is opened only if the registry lacks it.
type upload struct {
	descriptor v1.Descriptor
	open       func() (io.ReadCloser, error)
}

func (u upload) Digest() (v1.Hash, error)            { return u.descriptor.Digest, nil }
func (u upload) Size() (int64, error)                { return u.descriptor.Size, nil }
func (u upload) MediaType() (types.MediaType, error) { return u.descriptor.MediaType, nil }
func (u upload) Compressed() (io.ReadCloser, error)  { return u.open() }
