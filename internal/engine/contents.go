package engine

import (
	"bytes"
	"context"
	"fmt"
	"io"

	"terraform-provider-cargoship/internal/bundle"
	"terraform-provider-cargoship/internal/collection"
	"terraform-provider-cargoship/internal/distro"
)

// contents gives a run the content of the hosts' files.
type contents struct {
	files map[string][]distro.File
	pkg   *bundle.Package
}

func (c contents) open(ctx context.Context, host, path string) (io.ReadCloser, error) {
	switch f := collection.Find(c.files[host], func(f distro.File) bool { return f.Path == path }); {
	case f == nil:
		return nil, fmt.Errorf("%s is none of its files", path)
	case f.Packaged != nil:
		return c.pkg.Content(ctx, *f.Packaged)
	default:
		return io.NopCloser(bytes.NewReader(f.Content)), nil
	}
}
