package build

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/types"
	"golang.org/x/sync/errgroup"

	"terraform-provider-cargoship/internal/bundle"
	"terraform-provider-cargoship/internal/bundle/internal/blob"
	"terraform-provider-cargoship/internal/digest"
)

const parallelLayers = 4

// stageImages pulls every image into one OCI layout.
func (b *builder) stageImages(ctx context.Context, def bundle.Definition) error {
	references, err := def.PackedImages()
	if err != nil || len(references) == 0 {
		return err
	}
	index := v1.IndexManifest{SchemaVersion: 2, MediaType: types.OCIImageIndex}
	for _, reference := range references {
		b.say("image %s", reference)
		d, err := b.stageImage(ctx, reference, def.Architectures())
		if err != nil {
			return fmt.Errorf("pulling image %s: %w", reference, err)
		}
		d.Annotations = map[string]string{bundle.RefNameAnnotation: reference, bundle.BaseNameAnnotation: reference}
		index.Manifests = append(index.Manifests, d)
	}
	data, err := json.Marshal(index)
	if err != nil {
		return err
	}
	b.hold(bundle.LayoutIndexPath, data)
	b.hold(bundle.LayoutMarkerPath, []byte(bundle.LayoutMarker))
	return nil
}

// stageImage returns a manifest for one architecture, and an index for several.
func (b *builder) stageImage(ctx context.Context, reference string, architectures []string) (v1.Descriptor, error) {
	from, err := pullReference(reference, b.opts.RegistryOverrides)
	if err != nil {
		return v1.Descriptor{}, err
	}
	index := v1.IndexManifest{SchemaVersion: 2, MediaType: types.OCIImageIndex}
	for _, arch := range architectures {
		platform := v1.Platform{OS: "linux", Architecture: arch}
		image, err := b.opts.Client.Image(ctx, from, platform)
		if err != nil {
			return v1.Descriptor{}, err
		}
		d, err := b.stageManifest(ctx, image, arch)
		if err != nil {
			return v1.Descriptor{}, err
		}
		d.Platform = &platform
		index.Manifests = append(index.Manifests, d)
	}
	if len(index.Manifests) == 1 {
		return index.Manifests[0], nil
	}
	data, err := json.Marshal(index)
	return b.holdBlob(types.OCIImageIndex, data), err
}

func (b *builder) stageManifest(ctx context.Context, image v1.Image, arch string) (v1.Descriptor, error) {
	config, err := image.ConfigFile()
	if err != nil {
		return v1.Descriptor{}, err
	}
	if !bundle.RunsOn(config.OS, config.Architecture, arch) {
		return v1.Descriptor{}, fmt.Errorf("it is for %s/%s, and the package needs linux/%s", config.OS, config.Architecture, arch)
	}
	rawConfig, errConfig := image.RawConfigFile()
	rawManifest, errManifest := image.RawManifest()
	mediaType, errType := image.MediaType()
	layers, errLayers := image.Layers()
	if err := errors.Join(errConfig, errManifest, errType, errLayers); err != nil {
		return v1.Descriptor{}, err
	}
	b.holdBlob("", rawConfig)
	return b.holdBlob(mediaType, rawManifest), b.stageLayers(ctx, layers)
}

func (b *builder) holdBlob(mediaType types.MediaType, data []byte) v1.Descriptor {
	d := v1.Descriptor{MediaType: mediaType, Size: int64(len(data)), Digest: v1.Hash{Algorithm: "sha256", Hex: digest.Sum(data)}}
	b.hold(bundle.BlobPath(d), data)
	return d
}

func (b *builder) stageLayers(ctx context.Context, layers []v1.Layer) error {
	missing := map[string]v1.Layer{}
	for _, layer := range layers {
		digest, err := layer.Digest()
		if err != nil {
			return err
		}
		if _, ok := b.staged[bundle.LayoutBlobDir+digest.Hex]; !ok {
			missing[digest.Hex] = layer
		}
	}
	pulled := make(chan stagedEntry, len(missing))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(parallelLayers)
	for hex, layer := range missing {
		group.Go(func() error {
			content, err := layer.Compressed()
			if err != nil {
				return err
			}
			e := stagedEntry{Entry: bundle.Entry{Path: bundle.LayoutBlobDir + hex}, file: b.scratch.Path("layer-" + hex)}
			e.Size, e.Digest, err = blob.Save(ctx, e.file, content)
			pulled <- e
			return errors.Join(err, content.Close())
		})
	}
	err := group.Wait()
	close(pulled)
	for e := range pulled {
		b.staged[e.Path] = e
	}
	return err
}

// pullReference applies the longest override that matches whole path elements,
// so that one for example.com does not catch example.company.
func pullReference(reference string, overrides map[string]string) (name.Reference, error) {
	full, err := bundle.FullImageName(reference)
	if err != nil {
		return nil, err
	}
	from, shortestRest := reference, len(full)+len(reference)
	for _, spelling := range []string{full, reference} {
		for prefix, replacement := range overrides {
			trimmed := strings.TrimSuffix(prefix, "/")
			rest, ok := strings.CutPrefix(spelling, trimmed)
			// After a bare host, a colon starts a port: that is another registry.
			atBoundary := rest == "" || rest[0] == '/' || (strings.ContainsAny(rest[:1], ":@") && !strings.Contains(rest, "/"))
			if ok && atBoundary && len(rest) < shortestRest {
				from, shortestRest = strings.TrimSuffix(replacement, "/")+rest, len(rest)
			}
		}
	}
	parsed, err := name.ParseReference(from)
	if err != nil {
		return nil, fmt.Errorf("the registry override gives %q, which is not an image reference", from)
	}
	return parsed, nil
}
