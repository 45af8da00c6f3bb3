package bundle

import (
	"encoding/json"
	"fmt"

	"github.com/dustin/go-humanize"
	v1 "github.com/google/go-containerregistry/pkg/v1"

	"terraform-provider-cargoship/internal/bundle/internal/tarfile"
	"terraform-provider-cargoship/internal/yamldoc"
)

// Outline is Scan for a package whose files can be had one by one. Given each one's
// size and SHA-256, it calls hold to set the Data of only those that are read.
func Outline(entries []Entry, hold func([]*Entry) error) error {
	unread := map[string]*Entry{}
	for i, e := range entries {
		if unread[e.Path] != nil {
			return tarfile.Damaged("the artifact holds %s twice", e.Path)
		}
		unread[e.Path] = &entries[i]
	}
	var held int64
	for names := []string{DefinitionName, checksumsName, signatureName, LayoutIndexPath}; len(names) > 0; {
		var round []*Entry
		for _, name := range names {
			if e := unread[name]; e != nil {
				if held += e.Size; e.Size > yamldoc.MaxSize || held > maxHeld {
					return fmt.Errorf("%s takes the package over its limits on metadata: %s a file, and %s in all",
						name, humanize.IBytes(yamldoc.MaxSize), humanize.IBytes(maxHeld))
				}
				round, unread[name] = append(round, e), nil
			}
		}
		if err := hold(round); err != nil {
			return err
		}
		names = nil
		for _, e := range round {
			names = append(names, describingBlobs(e.Data)...)
		}
	}
	inputs, err := renderInputs(entries)
	if err != nil {
		return err
	}
	return hold(inputs)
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
		paths = append(paths, BlobPath(d))
	}
	return paths
}
