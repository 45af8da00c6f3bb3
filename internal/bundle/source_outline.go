package bundle

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"slices"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"golang.org/x/sync/errgroup"

	"terraform-provider-cargoship/internal/yamldoc"
)

// outlineRequests bounds the requests to a registry at once.
const outlineRequests = 8

// outline is what scanForRender would find in the artifact. The registry's manifest
// gives each file's size and SHA-256, so only those that are read are fetched.
func (o registryOrigin) outline(ctx context.Context, layers []v1.Descriptor) ([]Entry, error) {
	entries, at := make([]Entry, len(layers)), map[string]int{}
	for i, layer := range layers {
		title := layer.Annotations[titleAnnotation]
		if _, twice := at[title]; twice {
			return nil, damaged("the artifact holds %s twice", title)
		}
		entries[i], at[title] = Entry{Path: title, Size: layer.Size, Digest: layer.Digest.Hex}, i
	}
	hold := func(indexes []int) error {
		group, ctx := errgroup.WithContext(ctx)
		group.SetLimit(outlineRequests)
		for _, i := range indexes {
			group.Go(func() error {
				var data bytes.Buffer
				if err := o.copyLayer(ctx, &data, layers[i]); err != nil {
					return fmt.Errorf("%s: %w", entries[i].Path, withoutURL(err))
				}
				entries[i] = NewEntry(entries[i].Path, data.Bytes())
				return nil
			})
		}
		return group.Wait()
	}

	var held int64
	for names := []string{definitionName, checksumsName, signatureName, layoutIndexPath}; len(names) > 0; {
		var round []int
		for _, name := range names {
			if i, ok := at[name]; ok && entries[i].Data == nil && !slices.Contains(round, i) {
				if held += entries[i].Size; entries[i].Size > yamldoc.MaxSize || held > maxHeld {
					return nil, fmt.Errorf("%s takes the package over its limits on metadata: %d MiB a file, and %d MiB in all", name, yamldoc.MaxSize>>20, maxHeld>>20)
				}
				round = append(round, i)
			}
		}
		if err := hold(round); err != nil {
			return nil, err
		}
		names = nil
		for _, i := range round {
			names = append(names, describingBlobs(entries[i].Data)...)
		}
	}

	def, err := parseBuilt(entries[at[definitionName]].Data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", definitionName, err)
	}
	inputs, err := def.renderInputs(entries)
	if err != nil {
		return nil, err
	}
	return entries, hold(inputs)
}

// describingBlobs are the manifests that an image index names, or a manifest's
// configuration. Any other text names none.
func describingBlobs(data []byte) (paths []string) {
	var doc struct {
		Manifests []v1.Descriptor
		Config    v1.Descriptor
	}
	if json.Unmarshal(data, &doc) != nil {
		return nil
	}
	for _, d := range append(doc.Manifests, doc.Config) {
		paths = append(paths, blobPath(d))
	}
	return paths
}
